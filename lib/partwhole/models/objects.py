"""Our method for labels alone, as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from partwhole.beyond.objects import (
    COLOUR,
    EDGES,
    SHAPE,
    UNSIGNED,
    ObjectRepresentation,
    fit_representation,
    memberships,
)
from partwhole.core.arrays import Floats, Ints
from partwhole.core.parallel import workers
from partwhole.core.runner import collect
from partwhole.features.channels import Channel, choose_channels
from partwhole.features.descriptor import Descriptor
from partwhole.learning.calibration import fit_sharpness
from partwhole.learning.kernels import add_gram
from partwhole.learning.mixing import (
    Kernels,
    Key,
    Weights,
    centre,
    choose_weights,
    held_out_scores,
    mix,
    shares,
)
from partwhole.learning.svm import fit_dual
from partwhole.models.base import image_list
from partwhole.models.linear import LinearClassifier, LinearModel, RegionPicture, strongest_regions
from partwhole.ommer.patches import PATCH
from partwhole.ommer.scene import prepare
from partwhole.ommer.stages import pixel_stage


@dataclass(frozen=True)
class ObjectVariant:
    """What the book's rows change in the method. The first of each has the weight one.

    The defaults are what ``ours.selection.objects`` chose, on training images.
    """

    channels: Sequence[Channel] = (SHAPE, UNSIGNED, EDGES, COLOUR)
    terms: Sequence[str] = ("grid",)


class Weighed(NamedTuple):
    """The chosen weights, the kernels' sum under them, and each image's held-out scores."""

    mixture: Weights
    gram: Floats
    scores: Floats


def piece_kernels(
    representation: ObjectRepresentation, vectors: Ints
) -> tuple[Kernels, dict[Key, float]]:
    """For each channel's index and each term, its centred Gram matrix; and its spread."""
    kernels: dict[Key, Floats] = {}
    spreads: dict[Key, float] = {}
    for key, (bins, columns) in representation.pieces().items():
        own = vectors[:, bins, columns].reshape(len(vectors), -1)
        gram = add_gram(np.zeros((len(vectors), len(vectors)), np.float32), own)
        kernels[key], spreads[key] = centre(gram)
    return kernels, spreads


class ObjectClassifier(LinearClassifier):
    """Fisher vectors of four descriptors, pooled on a soft 3 by 3 grid, and an SVM. It is ours.

    It needs only images and labels, and suits objects that fill the frame in a stable pose. ``X``
    is as for ``CompositionalClassifier``. Training holds half a megabyte for each image, and the
    model two for each class.

    Parameters
    ----------
    side : int or None
        Each image's longer side is scaled to this many pixels. None keeps sizes up to 600.
    words : int
        Gaussians in each descriptor's mixture. Our colour descriptor gets a quarter as many.
    C : float
        The SVM's penalty.
    descriptor : callable or list of callables, optional
        Your own, in place of our four. Each gets the scaled image. Descriptors that are all zeros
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
        C: float = 10.0,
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

    def fit(self, X: Sequence[ArrayLike], y: ArrayLike) -> Self:
        """Learn from at least three images of each class."""
        self._require("C", Real, 1e-6)
        images = image_list(X)
        classes, labels, seed = self._encode(images, y)
        with workers(self.n_jobs):
            representation, vectors = self._fit_vectors(images, seed)
            learned = self._fit_svm(representation, vectors, labels, seed)
        self.model_, self._mixture, held_scores = learned
        self._note_held_out(held_scores, labels)
        self.classes_ = classes
        return self

    def _fit_vectors(
        self, items: Sequence[ArrayLike], seed: int
    ) -> tuple[ObjectRepresentation, Ints]:
        representation = self._fit_representation(items, seed)
        return representation, representation.vectors(items)

    def _fit_scorer(
        self, representation: ObjectRepresentation, vectors: Ints, labels: Ints, seed: int
    ) -> LinearModel:
        return self._fit_svm(representation, vectors, labels, seed)[0]

    def _fit_representation(self, images: Sequence[ArrayLike], seed: int) -> ObjectRepresentation:
        """The half of ``fit`` that sees no label."""
        self._require("words", Integral, 2)
        if self.side is not None:
            self._require("side", Integral, PATCH)
        variant = self.variant or ObjectVariant()
        channels = choose_channels(variant.channels, self.descriptor, self.words)
        return fit_representation(images, self.side, channels, variant.terms, seed)

    def _weigh(self, kernels: Kernels, labels: Ints, seed: int) -> Weighed:
        """Choose a weight for each channel and each term, but for the first of each."""
        channels, terms = (list(dict.fromkeys(names)) for names in zip(*kernels, strict=True))
        mixture = choose_weights(kernels, [*channels[1:], *terms[1:]], labels, self.C, seed)
        gram = mix(kernels, mixture)
        return Weighed(mixture, gram, held_out_scores(gram, labels, self.C, seed))

    def _fit_svm(
        self, representation: ObjectRepresentation, vectors: Ints, labels: Ints, seed: int
    ) -> tuple[LinearModel, Weights, Floats]:
        """One SVM on a weighted sum of kernels, one for each channel and term.

        With it come the weights, and the held-out scores in the folds that chose them.
        """
        kernels, spreads = piece_kernels(representation, vectors)
        mixture, gram, scores = self._weigh(kernels, labels, seed)
        sharpness = fit_sharpness(scores, labels)

        # The kernels are linear, so the dual's coefficients give plain weights. Centred
        # coefficients stand for centred vectors, and the offsets centre a new image's.
        coefficients = fit_dual(gram, labels, self.C)
        coefficients -= coefficients.mean(axis=0)
        weights = np.stack([bin_.T @ coefficients for bin_ in vectors.swapaxes(0, 1)])
        share = shares(kernels, mixture)
        for key, piece in representation.pieces().items():
            weights[piece] *= share[key] / spreads[key]
        mean = vectors.mean(axis=0, dtype=np.float32)
        offsets = -(mean[:, None] @ weights)[:, 0]
        flat = weights.reshape(-1, weights.shape[-1])
        model = LinearModel(representation, flat, sharpness, offsets)
        return model, mixture, scores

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
