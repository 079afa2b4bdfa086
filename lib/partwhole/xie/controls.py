"""What ``partwhole compare`` sets beside Hierarchical Part Matching."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from partwhole.xie.classifier import MatchingVariant, PartMatchingClassifier

PYRAMID = MatchingVariant(regions="pyramid", per_part=False)
VORONOI = MatchingVariant(midpoint=np.inf, discontinuity_penalty=0.0, grabcut=False)


def controls(model: PartMatchingClassifier, X: Sequence[Any]) -> dict[str, Any]:
    """The paper's baseline, and the method without each of its three contributions."""

    def changed(**parameters: Any) -> PartMatchingClassifier:
        return clone(model).set_params(**parameters)

    found = {
        "baseline: the pyramid": changed(variant=PYRAMID, groups=0, side_bases=0, pooling=None),
        "Voronoi cells for regions": changed(variant=VORONOI, background_penalty=np.inf),
        "no groups of parts": changed(groups=0),
    }
    if model.side_bases and model.pooling is None:
        # Phrases also bring more bases, which help by themselves.
        as_many = MatchingVariant(bases=model.side_bases)
        found["no phrases"] = changed(side_bases=0)
        found["no phrases, but as many bases"] = changed(side_bases=0, variant=as_many)
    return found
