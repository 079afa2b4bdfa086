"""Choosing a classifier's settings by cross-validation among its own training images."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from partwhole.core.arrays import Bools, Floats
from partwhole.learning.calibration import deviation, fit_temperature
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import is_held_out, out_of_fold, validation_splits

Settings = dict[Hashable, float]
Choices = Mapping[Hashable, Sequence[float]]
# Given the settings and which images to learn from, the scores of the others.
Learner = Callable[[Settings, Bools], Floats]


class Tuned(NamedTuple):
    """The chosen settings, and what their held-out scores showed.

    ``offsets`` undo the scores' tilt towards large classes. ``scale`` gives the scores a
    deviation of one, so that models with different settings can share one temperature.
    """

    settings: Settings
    offsets: Floats
    scale: float


def tune(learner: Learner, choices: Choices, truth: GroupedLabels, seed: int) -> Tuned:
    """Try each setting's values in turn, and keep those with the least held-out cross-entropy.

    A setting starts at its first value, and stays there if nothing can be held out. Cross-entropy
    is far steadier than a count of right answers, when there are only some dozens.
    """
    start = {name: values[0] for name, values in choices.items()}
    splits = validation_splits(truth, seed)
    if not splits:
        return Tuned(start, np.zeros(truth.classes), 1.0)
    held_out = truth[is_held_out(splits)]

    def evaluate(settings: Settings) -> tuple[float, Tuned]:
        scores = np.array(out_of_fold(partial(learner, settings), splits))
        scaling = fit_temperature(scores, held_out, truth.sizes if truth.is_uneven else None)
        return scaling.loss, Tuned(settings, scaling.offsets, 1 / deviation(scores))

    least, best = evaluate(start)
    for name, values in choices.items():
        for value in values[1:]:
            loss, tuned = evaluate(best.settings | {name: value})
            if loss < least:
                least, best = loss, tuned
    return best
