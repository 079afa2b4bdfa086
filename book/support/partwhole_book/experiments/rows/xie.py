"""The rows of Xie, Tian, Yan and Zhang's paper, and our controls for them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from partwhole.xie.classifier import MatchingVariant, PartMatchingClassifier
from partwhole.xie.outline import Segmenter
from partwhole.xie.structure import PUBLISHED_GROUPS, PUBLISHED_STRUCTURES
from partwhole_book.experiments.refit import Refit
from partwhole_book.experiments.run import Row
from partwhole_book.experiments.splits import (
    fixed_split,
    xie_splits,
)
from partwhole_book.experiments.xie import selection as xie_selection
from partwhole_book.experiments.xie import studies as xie_studies
from partwhole_book.experiments.xie.protocol import OnOriginals, SharedGram, matching_notes
from partwhole_book.experiments.xie.selection import segmented_by

XIE = SharedGram()
# Size 40 takes most of the SVMs' time, and the book quotes our controls at 20.
XIE_CONTROL = SharedGram(partial(xie_splits, at_largest=2))
NAIVE = Segmenter(background_penalty=np.inf, discontinuity_penalty=0.0)
VORONOI = replace(NAIVE, midpoint=np.inf, grabcut=False)


def hpm(structure: int = 3, side_bases: int = 0, **variant: Any) -> PartMatchingClassifier:
    """Pooling over the parts, and over the groups of one of Table 1's structures."""
    _, count = PUBLISHED_STRUCTURES[structure]
    groups = list(PUBLISHED_GROUPS.values())[:count]
    changes = MatchingVariant(**variant)
    return PartMatchingClassifier(groups=groups, side_bases=side_bases, variant=changes)


def pyramid(side_bases: int = 0, regions: str = "pyramid") -> PartMatchingClassifier:
    """Pooling over the spatial pyramid. Training images chose one norm for the whole."""
    return hpm(0, side_bases, regions=regions, per_part=False)


def _xie(name: str, estimator: Any, group: str = "paper", protocol: Any = XIE) -> Row:
    return Row(f"xie.{name}", "cub", protocol, estimator, group)


def _xie_control(name: str, estimator: Any) -> Row:
    return _xie(f"control.{name}", estimator, "controls", XIE_CONTROL)


XIE_ROWS = [
    _xie("baseline", pyramid(), "baseline"),
    _xie("gpp40", hpm(side_bases=40)),
    _xie("foreground", pyramid(regions="foreground")),
    _xie("naive", segmented_by(hpm(0), NAIVE)),
    _xie("gpp5", hpm(side_bases=5)),
    _xie("gpp10", hpm(side_bases=10)),
    _xie("gpp20", hpm(side_bases=20)),
    _xie("pyramid_gpp", pyramid(side_bases=40)),
    _xie("structure", hpm(0), protocol=xie_studies.structure),
    _xie("refined", hpm(0)),
    *(_xie(f"structure{number}", hpm(number)) for number in (1, 2, 3, 4)),
    _xie_control("agglomerated", PartMatchingClassifier(groups=6, side_bases=0)),
    _xie_control("bases40", hpm(bases=40)),
    _xie_control("no_contours", segmented_by(hpm(0), replace(NAIVE, midpoint=np.inf))),
    _xie_control("no_grabcut", segmented_by(hpm(0), replace(NAIVE, grabcut=False))),
    _xie_control("voronoi", segmented_by(hpm(0), VORONOI)),
    _xie_control("cut_voronoi", segmented_by(hpm(0), replace(VORONOI, background_penalty=0.3))),
    _xie_control("whole_norm.refined", hpm(0, per_part=False)),
    *(_xie_control(f"whole_norm.structure{n}", hpm(n, per_part=False)) for n in (1, 2, 3, 4)),
    _xie_control("whole_norm.gpp40", hpm(side_bases=40, per_part=False)),
    _xie("phrases", hpm(0, side_bases=40, per_part=False), "controls", xie_studies.phrases),
    _xie("masks", hpm(0), "controls", xie_studies.masks),
    _xie("default", PartMatchingClassifier(), "controls", Refit(fixed_split, matching_notes)),
    _xie("selection", hpm(), "selection", xie_selection.select),
    _xie("copy.originals.baseline", pyramid(), "copy", OnOriginals(None)),
    _xie("copy.originals.gpp40", hpm(side_bases=40), "copy", OnOriginals(None)),
    _xie("copy.resaved.baseline", pyramid(), "copy", OnOriginals(75)),
    _xie("copy.resaved.gpp40", hpm(side_bases=40), "copy", OnOriginals(75)),
]
