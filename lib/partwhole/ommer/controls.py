"""What ``partwhole compare`` sets beside the compositional model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from partwhole.ommer.baseline import BagClassifier
from partwhole.ommer.classifier import CompositionalClassifier


def controls(model: CompositionalClassifier, X: Sequence[Any]) -> dict[str, Any]:
    """The paper's baseline, and the model without each of its ideas."""
    settings = model.settings
    shared = {name: getattr(model, name) for name in ("side", "words", "n_jobs", "random_state")}
    at_random = replace(settings, grouping=replace(settings.grouping, strategy="random"))
    return {
        "baseline: the bag": BagClassifier(variant=settings, **shared),
        "no tree": clone(model).set_params(variant=replace(settings, nodes="leaves")),
        "a random tree": clone(model).set_params(variant=at_random),
        "no shifts": clone(model).set_params(shift_width=np.inf),
    }
