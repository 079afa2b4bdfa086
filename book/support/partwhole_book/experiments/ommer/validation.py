"""Cross-validation of the compositional model, on the first split's training images alone.

The model's cost grows with the square of the number of classes, while each duel between two classes
stays the same. So the classes are dealt into small problems, and each is cross-validated apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.learning.folds import folds
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import out_of_fold
from partwhole.ommer.hierarchy import Tree
from partwhole.ommer.representation import fit_scenes
from partwhole.ommer.scene import Scene
from partwhole.ommer.settings import Variant
from partwhole.ommer.training import Terms, fit_calibration, held_out_terms, training_trees
from partwhole_book.experiments.run import Run
from partwhole_book.experiments.splits import caltech_splits

FOLDS = 3
PROBLEM_CLASSES = 17


@dataclass(frozen=True, eq=False)
class Validation:
    """Scores variants of the model with ``words`` words, in problems of ``size`` classes."""

    run: Run
    words: int
    size: int = PROBLEM_CLASSES
    _evidence: dict[Variant, list[Terms]] = field(default_factory=dict)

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
        return fit_scenes(images, None, self.words, variant, variant.leaves, self.run.seed)[1]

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

    def evidence(self, variant: Variant) -> list[Terms]:
        """The terms of eq. 18, for the held-out images of each problem."""
        uncalibrated = replace(variant, calibration="none")
        if uncalibrated not in self._evidence:
            scenes = self.scenes(variant)
            self._evidence[uncalibrated] = [
                self._problem_evidence(scenes, problem, variant) for problem in self.problems
            ]
        return self._evidence[uncalibrated]

    def _problem_evidence(self, scenes: Sequence[Scene], problem: Bools, variant: Variant) -> Terms:
        own = list(compress(scenes, problem))
        labels = self._labels_within(problem)
        return held_out_terms(own, labels, self._folds(problem), variant, self.run.seed)

    def _is_right(self, variant: Variant, kind: str | None) -> Bools:
        right = np.zeros(len(self.labels), bool)
        for problem, terms in zip(self.problems, self.evidence(variant), strict=True):
            truth = GroupedLabels.independent(self._labels_within(problem))
            calibrated = partial(_calibrated_on, terms, truth, kind)
            scores = (
                np.array(out_of_fold(calibrated, self._folds(problem))) if kind else terms.whole
            )
            right[problem] = self.run.predict(scores) == truth.labels
        return right

    def right(self, variant: Variant) -> Bools:
        """Whether each image is named rightly. A fold is calibrated on the other folds."""
        return self._is_right(variant, variant.calibration)

    def bag_is_right(self, variant: Variant) -> Bools:
        """The same for the whole image's bag alone."""
        return self._is_right(variant, None)


def _calibrated_on(terms: Terms, truth: GroupedLabels, kind: Any, train: Bools) -> Floats:
    calibration = fit_calibration(terms.subset(train), truth[train], kind)
    return calibration.apply(*terms.subset(~train))
