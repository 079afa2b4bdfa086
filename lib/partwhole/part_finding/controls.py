"""What ``partwhole compare`` sets beside our method with parts."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import clone

from partwhole.models.methods import METHODS
from partwhole.part_finding.classifier import FindingVariant, PartFindingClassifier
from partwhole.part_finding.representation import SHAPE


def controls(model: PartFindingClassifier, X: Sequence[Any]) -> dict[str, Any]:
    """Our method without parts, and this one without each of two ingredients."""
    names = "words", "descriptor", "n_jobs", "random_state"
    on_grid = METHODS["objects"].classifier(**{name: getattr(model, name) for name in names})
    found = {
        "baseline: objects, with no parts": on_grid,
        "no power normalisation": clone(model).set_params(variant=FindingVariant(power=False)),
    }
    if model.descriptor is None:
        found["no colour"] = clone(model).set_params(variant=FindingVariant([SHAPE]))
    return found
