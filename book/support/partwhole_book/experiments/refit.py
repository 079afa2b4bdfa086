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
from partwhole_book.experiments.experiment import Protocol
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.splits import Split, benchmark_splits, prediction_arrays

TIMED_IMAGES = 32


class Fit(NamedTuple):
    """A fitted estimator, which images it was tested on, and what it was shown of them."""

    estimator: Any
    tested: Bools
    shown: Sequence[Any]


def fit_copy(estimator: Any, items: Sequence[Any], labels: Ints) -> Any:
    """A fitted copy of the estimator. A benchmark takes all its images for independent."""
    return clone(estimator).fit(items, labels, groups=range(len(items)))


def milliseconds(fit: Fit) -> float:
    """The processor time to classify one test image, from its file, with no cache."""
    some = fit.shown[:: max(len(fit.shown) // TIMED_IMAGES, 1)]
    with caching(None), workers(1, progress=False):
        fit.estimator.predict_proba(some[:1])  # load the compiled code
        started = time.process_time()
        fit.estimator.predict_proba(some)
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
class Refit(Protocol):
    """``notes`` adds to the record, and ``show`` says what the estimator sees of a test image."""

    splits: int = 1
    notes: Callable[[Run, Sequence[Fit]], Outcome] = lambda *_: Outcome({}, {})
    show: Callable[[Any], Any] = as_annotated

    def __call__(self, run: Run, estimator: Any) -> Outcome:
        splits = benchmark_splits(run, self.splits)
        fits = []
        posteriors = []
        for _, train in splits:
            fitted = once(fit_copy, estimator, run.chosen(train), run.dataset.labels[train])
            shown = [self.show(item) for item in run.chosen(~train)]
            fits.append(Fit(fitted, ~train, shown))
            posteriors.append(once(fitted.predict_proba, shown))
        predictions = prediction_arrays(splits, list(map(run.most_probable, posteriors)))
        notes = self.notes(run, fits)
        parameters = {"test_images": self.show, "milliseconds": milliseconds(fits[0])}
        arrays = predictions | _confidences(splits, posteriors)
        return Outcome(notes.parameters | parameters, arrays | notes.arrays)
