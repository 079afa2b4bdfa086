"""Cross-validation of the compositional model, on the first split's training images alone.

The model's cost grows with the square of the number of classes, while each pairwise classifier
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
from partwhole_book.experiments.run import Outcome
from partwhole_book.experiments.search import FOLDS, Result, Trials

PROBLEM_CLASSES = 17


@dataclass(eq=False)
class SmallProblems(Trials):
    """Trials of variants of the model with so many ``words``."""

    words: int
    _evidence: dict[Variant, list[Terms]] = field(default_factory=dict)

    @cached_property
    def problems(self) -> list[Bools]:
        """Which of the used images each problem has."""
        classes = np.random.default_rng(self.run.seed).permutation(self.labels.max() + 1)
        dealt = np.array_split(classes, max(len(classes) // PROBLEM_CLASSES, 1))
        return [np.isin(self.labels, own) for own in dealt]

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
            train = self._folds(problem)[0]
            own = list(compress(compress(scenes, problem), train))
            labels = self._labels_within(problem)[train]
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

    def evaluate(self, variant: Variant, bag_alone: bool = False) -> Result:
        """Score the model, or its whole image's bag. A fold is calibrated on the other folds."""
        predicted = np.empty_like(self.labels)
        for problem, terms in zip(self.problems, self.evidence(variant), strict=True):
            truth = GroupedLabels.independent(self._labels_within(problem))
            calibrated = partial(_calibrated_on, terms, truth, variant.calibration)
            scores = terms.whole if bag_alone else out_of_fold(calibrated, self._folds(problem))
            classes = np.unique(self.labels[problem])
            predicted[problem] = classes[self.run.predict(np.array(scores))]
        return self.result(predicted)

    def outcome(self, **parameters: Any) -> Outcome:
        sizes = [len(np.unique(self.labels[problem])) for problem in self.problems]
        return super().outcome(folds=FOLDS, problems=sizes, **parameters)


def _calibrated_on(terms: Terms, truth: GroupedLabels, kind: Any, train: Bools) -> Floats:
    calibration = fit_calibration(terms.subset(train), truth[train], kind)
    return calibration.apply(*terms.subset(~train))
