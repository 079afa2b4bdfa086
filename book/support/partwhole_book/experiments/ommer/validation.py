"""Cross-validation of the compositional model, on the first split's training images alone.

The model's cost grows with the square of the number of classes, while each duel between two classes
stays the same. So the classes are dealt into small problems, and each is cross-validated apart.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.learning.folds import folds
from partwhole.ommer.hierarchy import Tree
from partwhole.ommer.model import HeldOut, fit_calibration, hold_out, training_trees
from partwhole.ommer.scene import Scene
from partwhole.ommer.settings import Variant
from partwhole.ommer.stages import observation_stage, training_scenes
from partwhole_book.experiments.run import Run
from partwhole_book.experiments.splits import caltech_splits

FOLDS = 3
PROBLEM_CLASSES = 17


def _joined(parts: Sequence[HeldOut]) -> HeldOut:
    """Several folds' images, one fold after the other."""
    firsts = np.cumsum([0, *(len(part.labels) for part in parts[:-1])])
    return HeldOut(
        np.vstack([part.whole for part in parts]),
        np.vstack([part.local for part in parts]),
        np.concatenate([part.images + first for part, first in zip(parts, firsts, strict=True)]),
        np.concatenate([part.labels for part in parts]),
    )


@dataclass(frozen=True, eq=False)
class Validation:
    """Scores variants of the model with ``words`` words, in problems of ``size`` classes."""

    run: Run
    words: int
    size: int = PROBLEM_CLASSES
    _evidence: dict[Variant, list[list[HeldOut]]] = field(default_factory=dict)

    @cached_property
    def used(self) -> Bools:
        """The images that take part."""
        return caltech_splits(self.run, 1)[0].train

    @cached_property
    def labels(self) -> Ints:
        """Their classes."""
        return self.run.dataset.labels[self.used]

    @cached_property
    def problems(self) -> list[Bools]:
        """Which of them each problem has."""
        classes = np.random.default_rng(self.run.seed).permutation(self.labels.max() + 1)
        dealt = np.array_split(classes, max(len(classes) // self.size, 1))
        return [np.isin(self.labels, own) for own in dealt]

    @property
    def sizes(self) -> list[int]:
        """Each problem's number of classes."""
        return [len(np.unique(self.labels[problem])) for problem in self.problems]

    def scenes(self, variant: Variant) -> list[Scene]:
        """Their scenes, under one codebook for all the folds."""
        images = self.run.chosen(self.used)
        observed = observation_stage(images, None, variant.histograms, variant.leaves)
        return training_scenes(observed, self.words, variant.bags.temperature, self.run.seed)[1]

    def _labels_within(self, problem: Bools) -> Ints:
        return np.unique(self.labels[problem], return_inverse=True)[1]

    def _folds(self, problem: Bools) -> list[Bools]:
        return folds(self._labels_within(problem), FOLDS, self.run.seed)

    def trees(self, variant: Variant) -> list[Tree]:
        """The training trees of each problem's first fold."""
        scenes = self.scenes(variant)
        trees = []
        for problem in self.problems:
            trial = self._folds(problem)[0]
            own = list(compress(compress(scenes, problem), trial))
            labels = self._labels_within(problem)[trial]
            trees += training_trees(own, labels, variant, self.run.seed)
        return trees

    def evidence(self, variant: Variant) -> list[list[HeldOut]]:
        """The terms of eq. 18, for each fold of each problem."""
        uncalibrated = replace(variant, calibration="none")
        if uncalibrated not in self._evidence:
            scenes = self.scenes(variant)
            self._evidence[uncalibrated] = [
                self._problem_evidence(scenes, problem, variant) for problem in self.problems
            ]
        return self._evidence[uncalibrated]

    def _problem_evidence(
        self, scenes: Sequence[Scene], problem: Bools, variant: Variant
    ) -> list[HeldOut]:
        own = list(compress(scenes, problem))
        labels = self._labels_within(problem)
        return [hold_out(own, labels, t, variant, self.run.seed) for t in self._folds(problem)]

    def _is_right(self, variant: Variant, score: Callable[[HeldOut, HeldOut], Floats]) -> Bools:
        """``score`` gets a fold's evidence, and that of its problem's other folds."""
        right = np.zeros(len(self.labels), bool)
        for problem, parts in zip(self.problems, self.evidence(variant), strict=True):
            for trial, held in zip(self._folds(problem), parts, strict=True):
                others = _joined([part for part in parts if part is not held])
                answers = score(held, others).argmax(axis=1)
                right[np.flatnonzero(problem)[~trial]] = answers == held.labels
        return right

    def right(self, variant: Variant) -> Bools:
        """Whether each image is named rightly. A fold is calibrated on the other folds."""

        def calibrated(held: HeldOut, others: HeldOut) -> Floats:
            calibration, _ = fit_calibration(others, variant.calibration)
            return calibration.apply(held.whole, held.local, held.images)

        return self._is_right(variant, calibrated)

    def bag_is_right(self, variant: Variant) -> Bools:
        """The same for the whole image's bag alone."""
        return self._is_right(variant, lambda held, _: held.whole)
