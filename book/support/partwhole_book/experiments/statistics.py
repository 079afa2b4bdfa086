"""What the book computes from records: per-class scores, paired differences and reliability."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import stats

from partwhole.core.arrays import Floats
from partwhole.learning.groups import GroupedLabels
from partwhole.models.estimate import paired_interval
from partwhole.ommer.classes import confusion_table
from partwhole_book.experiments.accuracy import TRAINING
from partwhole_book.experiments.records import Record

Records = Mapping[str, Record]
FEW_CLASSES = 30  # with fewer, the spread of their differences is no safe guide


def confusions(record: Record, protocol: int | str, splits: int | None = None) -> Floats:
    """The confusion table of each of the first ``splits`` splits."""
    labels = record["labels"]
    classes = len(record["classes"])
    return np.array(
        [
            confusion_table(labels[line != TRAINING], line[line != TRAINING], classes)
            for line in record.predictions(protocol)[:splits]
        ]
    )


def class_scores(record: Record, protocol: int | str, splits: int | None = None) -> Floats:
    """Each class's accuracy in per cent, averaged over the splits."""
    return 100 * confusions(record, protocol, splits).mean(axis=0).diagonal()


class Difference(NamedTuple):
    """A mean difference in points, and half the width of its 95% interval."""

    mean: float
    margin: float

    def __str__(self) -> str:
        return f"{self.mean:+z.1f} ± {self.margin:.1f}"

    @property
    def positive(self) -> bool:
        """Whether the whole interval lies above zero."""
        return self.mean > self.margin


def difference(first: Record, second: Record, protocol: int | str) -> Difference:
    """First minus second, on the splits that they share.

    The interval takes the classes as its independent units. Splits are not independent, since
    they share images, so an interval over splits would be too narrow. With few classes it is
    widened to hold the interval over the images, each of which counts once.
    """
    splits = min(len(first.predictions(protocol)), len(second.predictions(protocol)))
    lines = [record.predictions(protocol)[:splits] for record in (first, second)]
    tested = lines[0] != TRAINING
    if not np.array_equal(tested, lines[1] != TRAINING):
        raise ValueError("the two records were not measured on the same splits")
    gaps = class_scores(first, protocol, splits) - class_scores(second, protocol, splits)
    mean, margin = mean_gap(gaps)
    if len(gaps) < FEW_CLASSES:
        _, images = np.nonzero(tested)
        truth = GroupedLabels(first["labels"][images], images, len(gaps))
        correct = [line[tested] == truth.labels for line in lines]
        low, high = paired_interval(correct[0], correct[1], truth)
        margin = max(margin, mean - low, high - mean)
    return Difference(mean, margin)


def mean_gap(gaps: Floats) -> Difference:
    """The mean of each class's difference, with its interval."""
    return Difference(
        float(gaps.mean()), float(stats.t.ppf(0.975, len(gaps) - 1) * stats.sem(gaps))
    )


def reliability(record: Record, bins: int = 10) -> Floats:
    """Rows of mean confidence, accuracy and share of the weight, for each bin of confidence in use.

    Each class weighs the same, as in the score and in the classifiers' priors.
    """
    tested = record["predicted"] != TRAINING
    labels = np.broadcast_to(record["labels"], tested.shape)[tested]
    confidence = record["confidence"][tested]
    correct = record["predicted"][tested] == labels
    weight = 1 / np.bincount(labels)[labels]
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    sums = np.array([np.bincount(which, weight * v, bins) for v in (confidence, correct, 1)]).T
    sums = sums[sums[:, 2] > 0]
    return np.column_stack([sums[:, :2] / sums[:, 2:], sums[:, 2] / weight.sum()])


def calibration_error(record: Record) -> float:
    """The mean gap between confidence and accuracy, in points."""
    confidence, accuracy, share = reliability(record).T
    return float(100 * share @ abs(confidence - accuracy))
