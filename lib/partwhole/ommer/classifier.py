"""The compositional hierarchy as a scikit-learn classifier, and its baseline."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Floats
from partwhole.core.parallel import spans, workers
from partwhole.learning.groups import GroupedLabels
from partwhole.models.base import ImageClassifier
from partwhole.models.explanations import CompositionExplanation
from partwhole.ommer.model import fit_model
from partwhole.ommer.patches import PATCH
from partwhole.ommer.pipeline import fit_bags, kernel_features, whole_bags
from partwhole.ommer.scene import find_base, prepare
from partwhole.ommer.settings import WORDS, BagSettings, ShapeSettings, Variant
from partwhole.ommer.stages import new_scenes, observation_stage, training_scenes

IN_FLIGHT = 960  # images whose compositions are in memory at once while they are recognised
# Eq. 18 adds up a large class's advantage over all compositions, until no offset can undo it.
MOST_UNEVEN = 3


class CompositionalClassifier(ImageClassifier):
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
        None keeps sizes up to 600 pixels, as the paper's rows do.
    words : int
        The size of the codebook.
    temperature : float
        Of the Gibbs assignment to words (eq. 5).
    shift_width : float
        The width, in pixels, of the kernel on a composition's shift from the centre (eq. 17).
    variant : optional
        For the book's controls. It is no part of the stable interface.
    n_jobs : int or None
        Workers; -1 is one a core. The result does not depend on it.
    random_state : int, RandomState or None
        Seeds the codebook and the choice of images that calibrate eq. 18.

    Examples
    --------
    >>> from partwhole.data.toys import arrangements
    >>> images, labels = arrangements(per_class=6)
    >>> model = CompositionalClassifier(side=None, words=30).fit(images, labels)
    >>> model.predict_proba(images[:2]).shape
    (2, 3)
    """

    def __init__(
        self,
        *,
        side: int | None = 300,
        words: int = WORDS,
        temperature: float = BagSettings.temperature,
        shift_width: float = ShapeSettings.shift_width,
        variant: Variant | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.side = side
        self.words = words
        self.temperature = temperature
        self.shift_width = shift_width
        self.variant = variant
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _check_parameters(self) -> None:
        self._require("words", Integral, 2)
        self._require("temperature", Real, 1e-6)
        self._require("shift_width", Real, 1)
        if self.side is not None:
            self._require("side", Integral, PATCH)

    def _settings(self) -> Variant:
        """The variant, with the parameters in their places."""
        variant = self.variant or Variant()
        bags = replace(variant.bags, temperature=self.temperature)
        shape = replace(variant.shape, shift_width=self.shift_width)
        return replace(variant, bags=bags, shape=shape)

    def _learn(self, items: list[Any], truth: GroupedLabels, seed: int) -> None:
        used = truth.group_ranks(seed) < MOST_UNEVEN * truth.sizes.min()
        images, settings = list(compress(items, used)), self._settings()
        self.model_, held = fit_model(images, truth[used], self.side, self.words, settings, seed)
        self._note_held_out(np.exp(held.scores), held.scores.max(axis=1), held.truth)

    def predict_proba(self, X: Sequence[ArrayLike]) -> Floats:
        """Eq. 18, after our calibration.

        Returns
        -------
        (images, classes) array
            In the order of ``classes_``. Each row sums to one.
        """
        images = self._asked(X)
        with workers(self.n_jobs):
            batches = (images[span] for span in spans(len(images), IN_FLIGHT))
            logs = [self.model_.recognise(batch).log_posterior for batch in batches]
        return np.exp(np.vstack(logs))

    def explain(self, image: ArrayLike) -> CompositionExplanation:
        """One image's curves, tree and centre, with the answer that they give."""
        (given,) = self._asked([image])
        pixels = prepare(given, self.model_.side)
        with workers(1):
            seen = self.model_.recognise([pixels])
        base = find_base(pixels)
        (logs,) = seen.log_posterior
        return CompositionExplanation(
            label=self.classes_.tolist()[logs.argmax()],
            confidence=float(np.exp(logs.max())),
            image=pixels,
            curves=base.curves,
            seeds=base.seeds,
            tree=seen.trees[0],
            positions=seen.chosen.positions,
            weights=seen.evidence.weights,
            centre=seen.evidence.centres[0],
        )


class BagClassifier(ImageClassifier):
    """The paper's baseline (section 4.1): the whole image's bag, with no composition."""

    def __init__(
        self,
        *,
        words: int = WORDS,
        variant: Variant | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.words = words
        self.variant = variant
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _settings(self) -> Variant:
        return self.variant or Variant()

    def _learn(self, items: list[Any], truth: GroupedLabels, seed: int) -> None:
        """The codebook, and P(c | g^I)."""
        settings = self._settings()
        patches = observation_stage(items, None, settings.histograms, None)
        temperature = settings.bags.temperature
        self.codebook_, scenes = training_scenes(patches, self.words, temperature, seed)
        self.posterior_ = fit_bags(scenes, truth.labels, settings.bags)

    def predict_proba(self, X: Sequence[ArrayLike]) -> Floats:
        """P(c | g^I), as (images, classes)."""
        settings = self._settings()
        with workers(self.n_jobs):
            patches = observation_stage(self._asked(X), None, settings.histograms, None)
            scenes = new_scenes(patches, self.codebook_, settings.bags.temperature)
            features = kernel_features(whole_bags(scenes), settings.bags.gamma)
            return np.exp(self.posterior_.log_posterior(features))
