"""Choosing a classifier's settings by cross-validation among its own training images."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from partwhole.core.arrays import Bools, Floats
from partwhole.core.parallel import map_threads
from partwhole.learning.calibration import deviation, fit_scaling
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import join_folds, trial_splits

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
    splits = trial_splits(truth, seed)
    if not splits:
        return Tuned(start, np.zeros(truth.classes), 1.0)

    def judge(settings: Settings) -> tuple[float, Tuned]:
        held = join_folds(splits, map_threads(partial(learner, settings), splits), truth)
        scaling = fit_scaling(held.scores, held.truth, truth.sizes if truth.is_uneven else None)
        return scaling.loss, Tuned(settings, scaling.offsets, 1 / deviation(held.scores))

    least, best = judge(start)
    for name, values in choices.items():
        for value in values[1:]:
            loss, tuned = judge(best.settings | {name: value})
            if loss < least:
                least, best = loss, tuned
    return best
