"""What ``partwhole compare`` sets beside our method for labels alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from partwhole.core.arrays import Floats, Ints, Pixels
from partwhole.fisher_grid.classifier import ObjectClassifier, ObjectVariant
from partwhole.fisher_grid.representation import COLOUR, SHAPE, UNSIGNED, GridRepresentation


class _WholeImage(GridRepresentation):
    @property
    def shape(self) -> tuple[int, int]:
        return 1, self.columns[-1].stop

    def encode(self, pixels: Pixels, bins: Callable[[Floats], Floats] | None = None) -> Ints:
        return super().encode(pixels, lambda places: np.ones((1, len(places)), np.float32))


class WholeImageClassifier(ObjectClassifier):
    """It pools over the whole image, with no grid."""

    def fit_representation(self, X: Sequence[ArrayLike], seed: int) -> GridRepresentation:
        return _WholeImage(**vars(super().fit_representation(X, seed)))


def controls(model: ObjectClassifier, X: Sequence[Any]) -> dict[str, Any]:
    """Plain Fisher vectors, and the method without each thing that it adds to those."""
    no_grid = WholeImageClassifier(**model.get_params(deep=False))
    if model.descriptor is not None:
        return {"baseline: no grid": no_grid}
    return {
        "baseline: shape alone, no grid": clone(no_grid).set_params(variant=ObjectVariant([SHAPE])),
        "no grid": no_grid,
        "no colour": clone(model).set_params(variant=ObjectVariant([SHAPE, UNSIGNED])),
        "no unsigned edges": clone(model).set_params(variant=ObjectVariant([SHAPE, COLOUR])),
    }
