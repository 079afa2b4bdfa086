"""Random splits and folds, made class by class."""

import numpy as np

from partwhole.core.arrays import Bools, Ints


def shuffled_ranks(labels: Ints, *seed: int) -> Ints:
    """Each image's place in a random order of its class. Other classes do not affect it.

    Parameters
    ----------
    labels : (images,) int array
    *seed : int
        Any number of integers, which together select the order.

    Returns
    -------
    (images,) int array
        From 0 to one less than the size of the image's class.
    """
    ranks = np.empty(len(labels), int)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        ranks[members] = np.random.default_rng([*seed, label]).permutation(len(members))
    return ranks


def random_split(labels: Ints, per_class: int, seed: int, split: int) -> Bools:
    """Draw training images from each class, but always leave one for testing.

    Parameters
    ----------
    labels : (images,) int array
    per_class : int
    seed, split : int
        For the same two, a smaller training set is part of a larger one.

    Returns
    -------
    (images,) bool array
        True for a training image.
    """
    class_sizes = np.bincount(labels)[labels]
    return shuffled_ranks(labels, seed, split) < np.minimum(per_class, class_sizes - 1)


def folds(labels: Ints, count: int, seed: int = 0) -> list[Bools]:
    """Training masks for cross-validation.

    Parameters
    ----------
    labels : (images,) int array
    count : int
        The number of folds.
    seed : int

    Returns
    -------
    list of (images,) bool arrays
        Each leaves out another ``1 / count`` of each class.
    """
    held_out_in = shuffled_ranks(labels, seed) % count
    return [held_out_in != fold for fold in range(count)]


def training_masks(dealt: Ints) -> list[Bools]:
    """Given each image's fold, the images outside each fold that has any."""
    return [dealt != fold for fold in np.unique(dealt)]
