"""The plainest protocol: on each split, the estimator's own ``fit`` and ``predict_proba``."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from partwhole.core.arrays import Arrays, Bools, Floats, Ints
from partwhole.core.parallel import workers
from partwhole.core.runner import caching, once
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.splits import Split, prediction_arrays

TIMED_IMAGES = 32


class Trial(NamedTuple):
    """A fitted estimator, which images it was tested on, and what it was shown of them."""

    estimator: Any
    tested: Bools
    shown: Sequence[Any]


def fit_copy(estimator: Any, items: Sequence[Any], labels: Ints) -> Any:
    """A fitted copy of the estimator. A benchmark takes all its images for independent."""
    return clone(estimator).fit(items, labels, groups=range(len(items)))


def fitted(run: Run, estimator: Any, train: Bools) -> Any:
    """The estimator after ``fit`` on the training images. It is given no other label."""
    return once(fit_copy, estimator, run.chosen(train), run.dataset.labels[train])


def milliseconds(trial: Trial) -> float:
    """The processor time to name one test image, from its file, with no cache."""
    some = trial.shown[:: max(len(trial.shown) // TIMED_IMAGES, 1)]
    with caching(None), workers(1, progress=False):
        trial.estimator.predict_proba(some[:1])  # load the compiled code
        started = time.process_time()
        trial.estimator.predict_proba(some)
    return round(1000 * (time.process_time() - started) / len(some), 1)


def _confidences(splits: Sequence[Split], posteriors: Sequence[Floats]) -> Arrays:
    lines = np.full((len(splits), len(splits[0].train)), np.nan, np.float16)
    for line, split, own in zip(lines, splits, posteriors, strict=True):
        line[~split.train] = own.max(axis=1)
    return {"confidence": lines}


def as_annotated(item: Any) -> Any:
    """A test image with all that the data set says of it, but its label."""
    return item


@dataclass(frozen=True)
class Refit:
    """``show`` says what the estimator sees of a test image; ``notes`` adds to the record."""

    splits: Callable[[Run], list[Split]]
    notes: Callable[[Run, Sequence[Trial]], Outcome]
    show: Callable[[Any], Any] = as_annotated

    def __call__(self, run: Run, estimator: Any) -> Outcome:
        splits = self.splits(run)
        trials = []
        posteriors = []
        for split in splits:
            shown = [self.show(item) for item in run.chosen(~split.train)]
            trials.append(Trial(fitted(run, estimator, split.train), ~split.train, shown))
            posteriors.append(once(trials[-1].estimator.predict_proba, shown))
        answers = prediction_arrays(splits, list(map(run.most_probable, posteriors)))
        notes = self.notes(run, trials)
        parameters = notes.parameters | {"milliseconds": milliseconds(trials[0])}
        return Outcome(parameters, answers | _confidences(splits, posteriors) | notes.arrays)
