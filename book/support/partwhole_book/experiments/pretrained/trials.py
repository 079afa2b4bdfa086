"""Comparing designs on training images, with few and with many images a class to learn from.

A study's record has the names of its ``trials``, and ``class_scores`` (trials, sizes, classes): the
percentage of each class's other ``used`` images that were named rightly, averaged over the draws.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from partwhole.core.arrays import Arrays, Bools, Floats, Ints
from partwhole.core.parallel import map_threads
from partwhole.learning.balanced import PENALTIES, PENALTY, Kernels, kernel_learner, solve_dual
from partwhole.learning.folds import random_split
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.kernels import add_gram
from partwhole.learning.tuning import Choices, Settings, tune
from partwhole_book.experiments.records import Record
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.statistics import Difference, mean_gap

DRAWS = {1: 10, 5: 5, 20: 2}  # for each number of images a class
MOST_DRAWS = max(DRAWS.values())
TUNING_SIZE = 5  # images a class, on whose first draw a trial chooses its penalty for all sizes
BESIDE = 0.3  # the weight of a kernel that is added to the class token's
CLASS_TOKEN = "class token"
_POOLED = "pooled"


def gram_of(vectors: Floats) -> Floats:
    """The Gram matrix of each image's joined vectors."""
    flat = vectors.reshape(len(vectors), -1)
    return add_gram(np.zeros((len(flat), len(flat)), np.float32), flat)


def with_class_token(name: str) -> str:
    """The name of the trial in which these vectors are joined to the class token."""
    return f"{CLASS_TOKEN} and {name}"


@dataclass(eq=False)
class Trials:
    """The designs that were tried on the ``used`` images. All get the same draws."""

    run: Run
    used: Bools
    draws: Mapping[int, int] = field(default_factory=DRAWS.copy)
    scores: dict[str, Floats] = field(default_factory=dict)

    @property
    def labels(self) -> Ints:
        """Of the used images, counted from zero."""
        return np.unique(self.run.dataset.labels[self.used], return_inverse=True)[1]

    def _settings(self, kernels: Kernels) -> Settings:
        drawn = random_split(self.labels, TUNING_SIZE, self.run.seed, 0)
        own = {key: gram[np.ix_(drawn, drawn)] for key, gram in kernels.items()}
        truth = GroupedLabels.independent(self.labels[drawn])

        choices: Choices = {PENALTY: PENALTIES, _POOLED: [BESIDE]}
        return tune(kernel_learner(own, truth), choices, truth, self.run.seed).settings

    def _draw(self, kernels: Kernels, settings: Settings, size: int, number: int) -> Floats:
        labels = self.labels
        train = random_split(labels, size, self.run.seed, number)
        _, scores = solve_dual(kernels, GroupedLabels.independent(labels), settings, train)
        asked = labels[~train]
        return 100 * np.bincount(asked, self.run.predict(scores) == asked) / np.bincount(asked)

    def add(self, name: str, gram: Floats, beside: Floats | None = None) -> Floats:
        """Score the SVM on a Gram matrix of the used images, or two. Returns (sizes, classes)."""
        kernels: Kernels = {("main",): gram} | ({} if beside is None else {(_POOLED,): beside})
        draw = partial(self._draw, kernels, self._settings(kernels))
        draws = [
            map_threads(partial(draw, size), self.run.split_numbers(count))
            for size, count in self.draws.items()
        ]
        self.scores[name] = np.array([np.mean(own, axis=0) for own in draws])
        return self.scores[name]

    def add_pooled(self, lines: Sequence[Arrays]) -> None:
        """Score the class token, and then each other kind of vector, alone and beside it.

        ``lines`` has each used image's vectors by name, and the class token first.
        """
        grams = ((name, gram_of(np.array([line[name] for line in lines]))) for name in lines[0])
        _, of_class_token = next(grams)
        self.add(CLASS_TOKEN, of_class_token)
        for name, gram in grams:
            self.add(name, gram)
            self.add(with_class_token(name), of_class_token, gram)

    def outcome(self, **parameters: Any) -> Outcome:
        """The record's content, with whatever else the study has to say."""
        about = {"sizes": [*self.draws], "draws": [*self.draws.values()], "trials": [*self.scores]}
        scores = np.array([*self.scores.values()], np.float32)
        return Outcome(about | parameters, {"used": self.used, "class_scores": scores})


def trial_scores(record: Record, name: str, size: int) -> Floats:
    """Each class's accuracy in one trial of a study."""
    about = record.about["parameters"]
    return record["class_scores"][about["trials"].index(name), about["sizes"].index(size)]


def trial_gain(record: Record, first: str, second: str, size: int) -> Difference:
    """First minus second, paired over the classes."""
    return mean_gap(trial_scores(record, first, size) - trial_scores(record, second, size))


def random_groups(groups: Sequence[Sequence[int]], members: int, seed: int) -> list[list[int]]:
    """A control for groups: the same sizes and nesting, with the members dealt out anew."""
    dealt = np.random.default_rng(seed).permutation(members)
    return [dealt[list(group)].tolist() for group in groups]
