"""Trials of several settings on the same images, and the greedy search that chooses among them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from partwhole.core.arrays import Arrays, Bools, Floats, Ints
from partwhole.learning.folds import folds
from partwhole.learning.held_out import out_of_fold
from partwhole_book.experiments.accuracy import class_accuracies, class_mean
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.settings import Changes

FOLDS = 3


class Result(NamedTuple):
    """A trial's accuracy in per cent, and its line of ``class_scores`` and of any other array."""

    accuracy: float
    lines: Arrays


@dataclass(eq=False)
class Trials:
    """All that was tried on the ``used`` images, in order."""

    run: Run
    used: Bools
    trials: list[dict[str, Any]] = field(default_factory=list, init=False)
    results: list[Result] = field(default_factory=list, init=False)

    @cached_property
    def classes(self) -> Ints:
        """Those that the used images have."""
        return np.unique(self.run.dataset.labels[self.used])

    @cached_property
    def labels(self) -> Ints:
        """Each used image's index among the ``classes``."""
        return np.searchsorted(self.classes, self.run.dataset.labels[self.used])

    @cached_property
    def folds(self) -> list[Bools]:
        """Training masks over the used images."""
        return folds(self.labels, FOLDS, self.run.seed)

    def result(self, predicted: Ints, **lines: np.ndarray) -> Result:
        """Score a prediction for each used image, which is one of the data set's labels."""
        truth = self.run.dataset.labels[self.used]
        lines["held_out"] = predicted.astype(np.int16)
        lines["class_scores"] = class_accuracies(truth, predicted)
        return Result(class_mean(truth, predicted), lines)

    def cross_validate(self, score: Callable[[Bools], Floats], label: str | None = None) -> Result:
        """``score`` learns from a fold's training images, and scores the others."""
        scores = np.array(out_of_fold(score, self.folds, label))
        return self.result(self.classes[self.run.predict(scores)])

    def add(self, step: str, settings: Changes, result: Result) -> dict[str, Any]:
        """Note a trial, and return its entry in the record."""
        accuracy = round(result.accuracy, 2)
        self.trials.append(
            {"step": step, "settings": settings, "accuracy": accuracy, "kept": False}
        )
        self.results.append(result)
        return self.trials[-1]

    def outcome(self, **parameters: Any) -> Outcome:
        """The record's content, with whatever else the study has to say."""
        lines = [result.lines for result in self.results]
        sizes = {"classes": len(self.classes), "images": len(self.labels)}
        arrays = {"used": self.used} | stacked(lines)
        return Outcome(sizes | parameters | {"trials": self.trials}, arrays)


def stacked(lines: list[Arrays]) -> Arrays:
    """For each name, the array that has all the lines of that name."""
    return {name: np.array([line[name] for line in lines]) for name in lines[0]}


@dataclass(eq=False)
class Search:
    """A greedy search. Each step keeps the first of its most accurate candidates, or none.

    A candidate is a change to ``best``, which has all the changes that were kept so far.
    Accuracies that agree to so many ``decimals`` are a tie.
    """

    trials: Trials
    evaluate: Callable[[Changes], Result]
    best: dict[str, Any] = field(default_factory=dict)
    decimals: int = 16
    _best_accuracy: float = field(default=-np.inf, init=False)
    _candidates: list[tuple[dict[str, Any], Result]] = field(default_factory=list, init=False)

    def attempt(self, step: str, changes: Changes) -> None:
        """Try one candidate of the present step."""
        result = self.evaluate({**self.best, **changes})
        result = result._replace(accuracy=round(result.accuracy, self.decimals))
        self._candidates.append((self.trials.add(step, changes, result), result))
        print(f"{step}: {changes}: {result.accuracy:.2f}%", flush=True)

    def settle(self, accept: Callable[[Result], bool] | None = None) -> None:
        """End the present step. Its best candidate is kept, unless ``accept`` refuses it."""
        trial, result = max(self._candidates, key=lambda candidate: candidate[1].accuracy)
        self._candidates = []
        if accept is None or accept(result):
            trial["kept"] = True
            self.best = self.best | trial["settings"]
            self._best_accuracy = result.accuracy

    def step(
        self, name: str, *candidates: Changes, accept: Callable[[Result], bool] | None = None
    ) -> None:
        """A whole step."""
        for changes in candidates:
            self.attempt(name, changes)
        self.settle(accept)

    def improve(self, setting: str, values: Iterable[Any]) -> None:
        """A step over other values of one setting, which must beat the best so far."""
        candidates = [{setting: value} for value in values]
        self.step(setting, *candidates, accept=lambda result: result.accuracy > self._best_accuracy)
