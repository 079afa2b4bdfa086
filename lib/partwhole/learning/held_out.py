"""Scoring training images with models that have not learned from them, nor from their groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.learning.groups import GroupedLabels

FOLDS = 5
# A large collection needs no more folds once it has held out so many groups, and of each class.
ENOUGH = 500
ENOUGH_OF_A_CLASS = 10


class HeldOutScores(NamedTuple):
    """Which images were held out, their (images, classes) scores, and the truth about them."""

    indices: Ints
    scores: Floats
    truth: GroupedLabels


def trial_splits(truth: GroupedLabels, seed: int, count: int = FOLDS) -> list[Bools]:
    """Training masks for as many of ``count`` folds as are needed. Each keeps every class.

    There is none if a class has only one group.
    """
    count = min(count, int(truth.sizes.min()))
    if count < 2:
        return []
    folds = truth.deal(count, seed)
    wanted = np.minimum(truth.sizes, ENOUGH_OF_A_CLASS)
    splits = []
    is_held = np.zeros(len(truth), bool)
    for train in (folds != fold for fold in np.unique(folds)):
        if not truth[train].sizes.all():
            continue
        splits.append(train)
        is_held |= ~train
        sizes = truth[is_held].sizes
        if sizes.sum() >= ENOUGH and (sizes >= wanted).all():
            break
    return splits


def join_folds(
    splits: Sequence[Bools], scores: Sequence[Floats], truth: GroupedLabels
) -> HeldOutScores:
    """Each split's scores for the images that it leaves out, in the order of the images."""
    indices = np.concatenate([np.flatnonzero(~train) for train in splits])
    order = np.argsort(indices)
    return HeldOutScores(indices[order], np.concatenate(scores)[order], truth[indices[order]])
