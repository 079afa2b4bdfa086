"""Our method for labels alone, as a scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Floats, Ints
from partwhole.core.runner import collect
from partwhole.features.channels import AnyChannel, Channel, choose_channels
from partwhole.features.descriptor import Descriptor
from partwhole.fisher_grid.representation import (
    COLOUR,
    SHAPE,
    UNSIGNED,
    ObjectRepresentation,
    fit_representation,
    memberships,
)
from partwhole.learning.balanced import Key, fit_kernels
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.kernels import add_gram
from partwhole.models.familiarity import directions
from partwhole.models.linear import (
    LinearClassifier,
    LinearModel,
    RegionPicture,
    centred_offsets,
    strongest_regions,
)
from partwhole.ommer.patches import PATCH
from partwhole.ommer.scene import prepare
from partwhole.ommer.stages import pixel_stage


@dataclass(frozen=True)
class ObjectVariant:
    """What the book's rows change in the method. The first of each has the weight one.

    The defaults are what ``ours.selection.objects`` chose, on training images.
    """

    channels: Sequence[Channel] = (SHAPE, UNSIGNED, COLOUR)
    terms: Sequence[str] = ("grid",)


def piece_kernels(representation: ObjectRepresentation, vectors: Ints) -> dict[Key, Floats]:
    """For each channel's index and each term, its Gram matrix."""
    kernels: dict[Key, Floats] = {}
    for key, (bins, columns) in representation.pieces().items():
        kernels[key] = np.zeros((len(vectors), len(vectors)), np.float32)
        for row in range(bins.start, bins.stop):
            add_gram(kernels[key], vectors[:, row, columns])
    return kernels


def plain_weights(
    representation: ObjectRepresentation, vectors: Ints, coefficients: Mapping[Key, Floats]
) -> Floats:
    """The kernels are linear, so each piece's (images, classes) coefficients stand for weights.

    Those are (bins, length, classes), and zero for a piece that has no coefficients.
    """
    classes = next(iter(coefficients.values())).shape[1]
    weights = np.zeros((*vectors.shape[1:], classes), np.float32)
    for key, (bins, columns) in representation.pieces().items():
        for row in range(bins.start, bins.stop) if key in coefficients else ():
            weights[row, columns] = vectors[:, row, columns].T @ coefficients[key]
    return weights


class ObjectClassifier(LinearClassifier):
    """Fisher vectors of three descriptors, pooled on a soft 3 by 3 grid, and an SVM. It is ours.

    It needs only images and labels, and suits objects that fill the frame in a stable pose. ``X``
    is as for ``CompositionalClassifier``. Training holds a third of a megabyte for each image,
    and the model four times that for each class.

    Parameters
    ----------
    side : int or None
        Each image's longer side is scaled to this many pixels. None keeps sizes up to 600.
    words : int
        Gaussians in each descriptor's mixture. Our colour descriptor gets a quarter as many.
    C : float, optional
        The SVM's penalty. By default, cross-validation among the training images chooses it.
    descriptor : callable or list of callables, optional
        Your own, in place of our three. Each gets the scaled image. Descriptors that are all zeros
        are left out, and at most 64 principal axes are kept.
    variant : optional
        For the book's controls. It is no part of the stable interface.
    n_jobs : int or None
        Workers; -1 is one a core. The result does not depend on it.
    random_state : int, RandomState or None
        Seeds the mixtures, and the folds that weigh the descriptors.

    Examples
    --------
    >>> from partwhole.data.toys import arrangements
    >>> images, labels = arrangements(per_class=3)
    >>> model = ObjectClassifier(words=4).fit(images, labels)
    >>> model.predict(arrangements(per_class=1, seed=1)[0]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        *,
        side: int | None = None,
        words: int = SHAPE.components,
        C: float | None = None,
        descriptor: Descriptor | Sequence[Descriptor] | None = None,
        variant: ObjectVariant | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.side = side
        self.words = words
        self.C = C
        self.descriptor = descriptor
        self.variant = variant
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _check_parameters(self) -> None:
        self._require("words", Integral, 2)
        if self.side is not None:
            self._require("side", Integral, PATCH)
        if self.C is not None:
            self._require("C", Real, 1e-6)

    def _design(self) -> tuple[list[AnyChannel], Sequence[str]]:
        """The channels and the terms that the parameters ask for."""
        variant = self.variant or ObjectVariant()
        return choose_channels(variant.channels, self.descriptor, self.words), variant.terms

    def _fit_representation(self, images: Sequence[ArrayLike], seed: int) -> ObjectRepresentation:
        """The half of ``fit`` that sees no label."""
        return fit_representation(images, self.side, *self._design(), seed)

    def _fit_vectors(
        self, items: Sequence[ArrayLike], seed: int
    ) -> tuple[ObjectRepresentation, Ints]:
        representation = self._fit_representation(items, seed)
        return representation, representation.vectors(items)

    def _fit_scorer(
        self, representation: ObjectRepresentation, vectors: Ints, truth: GroupedLabels, seed: int
    ) -> LinearModel:
        """One SVM on a weighted sum of kernels, one for each channel and term."""
        dual, settings = fit_kernels(piece_kernels(representation, vectors), truth, self.C, seed)
        by_piece = {key: scale * dual.coefficients for key, scale in dual.scales.items()}
        weights = plain_weights(representation, vectors, by_piece).reshape(-1, truth.classes)
        offsets = centred_offsets(weights, dual.bias, vectors.mean(axis=0, dtype=np.float32))
        return LinearModel(representation, weights, 1, offsets, directions(vectors), settings)

    def _picture(self, item: ArrayLike) -> RegionPicture:
        representation = self.model_.representation
        pixels = prepare(item, representation.side)
        (leaves,) = collect(
            representation.leaves(pixel_stage([item], representation.side)), "curves"
        )
        first_term = representation.terms[0]
        image, _, regions = strongest_regions(
            pixels, lambda places: memberships(leaves["masks"], pixels.shape, places)[first_term]
        )
        return RegionPicture(representation.region_names(), image, regions)
