"""Scoring training images with models that have not learned from them, nor from their groups."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from partwhole.core.arrays import Bools
from partwhole.core.parallel import map_in_turn, map_threads
from partwhole.learning.folds import training_masks
from partwhole.learning.groups import GroupedLabels

Value = TypeVar("Value")

FOLDS = 5
# A large collection needs no more folds once it has held out so many groups, and of each class.
ENOUGH = 500
ENOUGH_OF_A_CLASS = 10


def validation_splits(truth: GroupedLabels, seed: int, count: int = FOLDS) -> list[Bools]:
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
    for train in training_masks(folds):
        if not truth[train].sizes.all():
            continue
        splits.append(train)
        is_held |= ~train
        sizes = truth[is_held].sizes
        if sizes.sum() >= ENOUGH and (sizes >= wanted).all():
            break
    return splits


def is_held_out(splits: Sequence[Bools]) -> Bools:
    """The images that any of these training masks leaves out."""
    return ~np.logical_and.reduce(splits)


def out_of_fold(
    predict: Callable[[Bools], Iterable[Value]], splits: Sequence[Bools], label: str | None = None
) -> list[Value]:
    """A value for each held-out image, in the images' order, from the fold that left it out.

    Parameters
    ----------
    predict : callable
        Given a training mask, it learns from those images, and gives a value for each other one.
    splits : sequence of (images,) bool arrays
        Training masks, of which no two leave out the same image.
    label : str, optional
        With it, the folds run in turn under a progress bar, and each has all the workers.
        Without it, they run side by side.
    """
    by_fold = map_in_turn(predict, splits, label) if label else map_threads(predict, splits)
    by_image: dict[int, Value] = {}
    for train, values in zip(splits, by_fold, strict=True):
        by_image.update(zip(np.flatnonzero(~train).tolist(), values, strict=True))
    return [by_image[image] for image in sorted(by_image)]
