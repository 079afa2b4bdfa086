"""What ``partwhole compare`` sets beside our method on a network."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import clone

from partwhole.core.specimen import Item
from partwhole.models.methods import METHODS
from partwhole.pretrained.classifier import PretrainedClassifier
from partwhole.pretrained.guided import Design


class OneViewClassifier(PretrainedClassifier):
    """It ignores all annotations."""

    def learns_to_locate(self, X: Sequence[Item]) -> bool:
        return False


def controls(model: PretrainedClassifier, X: Sequence[Any]) -> dict[str, Any]:
    """For one view, the method without a network. For three, one view, and fewer of their parts."""
    if not model.learns_to_locate(X):
        options = {"n_jobs": model.n_jobs, "random_state": model.random_state}
        return {"baseline: no network": METHODS["objects"].classifier(**options)}
    return {
        "baseline: one view of it all": OneViewClassifier(**model.get_params(deep=False)),
        "no close-up": clone(model).set_params(variant=Design(close_weight=0)),
        "no pooling at the parts": clone(model).set_params(variant=Design(parts_weight=0)),
    }
