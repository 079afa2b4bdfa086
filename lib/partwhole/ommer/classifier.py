"""The compositional hierarchy as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from numbers import Integral, Real
from typing import Any, cast

from numpy.typing import ArrayLike

from partwhole.core.errors import InputError
from partwhole.learning.groups import GroupedLabels
from partwhole.models.base import HeldOut, ImageClassifier, TrainingData
from partwhole.models.explanations import CompositionExplanation
from partwhole.ommer.merge_score import MergeScore
from partwhole.ommer.model import CompositionalHead, CompositionalModel, posterior_scores
from partwhole.ommer.patches import PATCH
from partwhole.ommer.representation import SceneRepresentation, fit_scenes
from partwhole.ommer.scene import Scene
from partwhole.ommer.settings import WORDS, BagSettings, ShapeSettings, Variant
from partwhole.ommer.training import fit_calibrated

# Eq. 18 adds up a large class's advantage over all compositions, until no offset can undo it.
MOST_UNEVEN = 3


class CompositionalClassifier(ImageClassifier[SceneRepresentation, CompositionalHead]):
    """Ommer, Sauter and Buhmann's compositional hierarchy (their eqs. 1-18).

    Two things in it are ours: the tree's leaves vote beside its local maxima, and the terms of
    eq. 18 are calibrated on held-out images. Of a class that is over three times as large as the
    smallest, it uses only a random part of that size.

    It needs only images and labels. ``X`` is a list of images of any sizes: uint8 arrays, grey or
    RGB, Pillow images, or anything that ``np.asarray`` turns into such an array.

    Parameters
    ----------
    side : int or None
        Each image's longer side is scaled to this many pixels, since the method has one scale.
        None keeps sizes up to 600 pixels, as the paper does.
    words : int
        The size of the codebook.
    temperature : float
        Of the Gibbs assignment to words (eq. 5).
    shift_width : float
        The width, in pixels, of the kernel on a composition's shift from the centre (eq. 17).
    merge_score : callable, optional
        Your own, in place of eqs. 10 and 12. It gets ``partwhole.ommer.Candidates``, and returns a
        number for each. The pair with the highest is merged, and the local maxima vote.
    variant : optional
        For the book's controls. It is no part of the stable interface.
    n_jobs : int or None
        Workers; -1 is one a core. The result does not depend on it.
    random_state : int, RandomState or None
        Seeds the codebook and the choice of images that calibrate eq. 18.

    Examples
    --------
    >>> from partwhole.data.toys import arrangements
    >>> from partwhole.models import CompositionalClassifier
    >>> images, labels = arrangements(per_class=6)
    >>> model = CompositionalClassifier(side=None, words=30).fit(images, labels)
    >>> model.predict_proba(images[:2]).shape
    (2, 3)
    """

    model_: CompositionalModel
    model_type = CompositionalModel
    shared_by_folds = (
        "The folds share nothing that is learned: each has its own codebook and classifiers."
    )
    caches_folds = True

    def __init__(
        self,
        *,
        side: int | None = 300,
        words: int = WORDS,
        temperature: float = BagSettings.temperature,
        shift_width: float = ShapeSettings.shift_width,
        merge_score: MergeScore | None = None,
        variant: Variant | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.side = side
        self.words = words
        self.temperature = temperature
        self.shift_width = shift_width
        self.merge_score = merge_score
        self.variant = variant
        self.n_jobs = n_jobs
        self.random_state = random_state

    def check_parameters(self) -> None:
        self._require("words", Integral, 2)
        self._require("temperature", Real, 1e-6)
        self._require("shift_width", Real, 1)
        self._require_function("merge_score")
        if self.side is not None:
            self._require("side", Integral, PATCH)

    @property
    def settings(self) -> Variant:
        """Every setting of the method: the variant, with the parameters in their places."""
        variant = self.variant or Variant()
        is_overruled = {
            "temperature": variant.bags.temperature
            not in (BagSettings.temperature, self.temperature),
            "shift_width": variant.shape.shift_width
            not in (ShapeSettings.shift_width, self.shift_width),
            "merge_score": variant.grouping.merge_score not in (None, self.merge_score),
        }
        if names := ", ".join(compress(is_overruled, is_overruled.values())):
            raise InputError(f"give {names} as the classifier's parameter, and not in its variant")
        return replace(
            variant,
            bags=replace(variant.bags, temperature=self.temperature),
            grouping=replace(variant.grouping, merge_score=self.merge_score),
            shape=replace(variant.shape, shift_width=self.shift_width),
        )

    def fit_representation(self, X: Sequence[ArrayLike], seed: int) -> SceneRepresentation:
        return self.fit_vectors(X, seed)[0]

    def fit_vectors(
        self, X: Sequence[ArrayLike], seed: int
    ) -> tuple[SceneRepresentation, list[Scene]]:
        settings = self.settings
        return fit_scenes(X, self.side, self.words, settings, settings.leaves, seed)

    def fit_head(
        self,
        representation: SceneRepresentation,
        vectors: Sequence[Scene],
        truth: GroupedLabels,
        seed: int,
    ) -> CompositionalHead:
        return fit_calibrated(vectors, truth, self.settings, seed)[0]

    def _fit_model(self, data: TrainingData) -> tuple[CompositionalModel, HeldOut]:
        items, _, truth, seed = data
        used = truth.group_ranks(seed) < MOST_UNEVEN * truth.sizes.min()
        images: list[Any] = list(compress(items, used))
        representation, scenes = self.fit_vectors(images, seed)
        head, logs, held_out = fit_calibrated(scenes, truth[used], self.settings, seed)
        return CompositionalModel(representation, head), HeldOut(posterior_scores(logs), held_out)

    def explain(self, image: ArrayLike) -> CompositionExplanation:
        """One image's curves, tree and centre, with the answer that they give."""
        return cast(CompositionExplanation, self._predictor().explain(image))
