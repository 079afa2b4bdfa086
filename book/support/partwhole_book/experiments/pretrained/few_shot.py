"""Comparing designs on training images, with few and with many images a class to learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from partwhole.core.arrays import Arrays, Floats
from partwhole.core.parallel import map_threads
from partwhole.learning.balanced import PENALTIES, PENALTY, Kernels, kernel_learner, solve_dual
from partwhole.learning.folds import random_split
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.kernels import add_gram
from partwhole.learning.tuning import Choices, Settings, tune
from partwhole_book.experiments.run import Outcome
from partwhole_book.experiments.search import Result, Trials

DRAWS = {1: 10, 5: 5, 20: 2}  # for each number of images a class
TUNING_SIZE = 5  # images a class, on whose first draw a trial chooses its penalty for all sizes
BESIDE = 0.3  # the weight of a kernel that is added to the class token's
CLASS_TOKEN = "class token"
_POOLED = "pooled"


def gram_of(vectors: Floats) -> Floats:
    """The Gram matrix of each image's joined vectors."""
    flat = vectors.reshape(len(vectors), -1)
    return add_gram(np.zeros((len(flat), len(flat)), np.float32), flat)


@dataclass(eq=False)
class FewShotTrials(Trials):
    """All get the same ``draws``. Their ``class_scores`` are (sizes, classes), over the draws."""

    draws: Mapping[int, int] = field(default_factory=DRAWS.copy)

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
        truth = labels[~train]
        return 100 * np.bincount(truth, self.run.predict(scores) == truth) / np.bincount(truth)

    def evaluate(self, gram: Floats, beside: Floats | None = None) -> Result:
        """Score the SVM on a Gram matrix of the used images, or two."""
        kernels: Kernels = {("main",): gram} | ({} if beside is None else {(_POOLED,): beside})
        draw = partial(self._draw, kernels, self._settings(kernels))
        draws = [
            map_threads(partial(draw, size), self.run.split_numbers(count))
            for size, count in self.draws.items()
        ]
        scores = np.array([np.mean(own, axis=0) for own in draws])
        return Result(
            float(scores.mean(axis=0).mean()), {"class_scores": scores.astype(np.float32)}
        )

    def add_pooled(self, lines: Sequence[Arrays]) -> None:
        """Score the class token, and then each other kind of vector, alone and beside it.

        ``lines`` has each used image's vectors by name, and the class token first.
        """
        grams = ((name, gram_of(np.array([line[name] for line in lines]))) for name in lines[0])
        _, of_class_token = next(grams)
        self.add(CLASS_TOKEN, {}, self.evaluate(of_class_token))
        for name, gram in grams:
            self.add(name, {}, self.evaluate(gram))
            self.add(f"{CLASS_TOKEN} and {name}", {}, self.evaluate(of_class_token, gram))

    def outcome(self, **parameters: Any) -> Outcome:
        return super().outcome(sizes=[*self.draws], draws=[*self.draws.values()], **parameters)


def random_groups(groups: Sequence[Sequence[int]], members: int, seed: int) -> list[list[int]]:
    """A control for groups: the same sizes and nesting, with the members dealt out anew."""
    dealt = np.random.default_rng(seed).permutation(members)
    return [dealt[list(group)].tolist() for group in groups]
