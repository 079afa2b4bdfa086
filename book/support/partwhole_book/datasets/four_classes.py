"""A small recognition problem that holds the running example of Ommer's part."""

import numpy as np

from partwhole.core.arrays import Ints, Pixels
from partwhole_book.datasets import examples

MOTORCYCLES = 1  # their label
RUNNING_PLACE = 5  # the running example's index among them


def four_classes(per_class: int) -> tuple[list[Pixels], Ints, int, str]:
    """Images class by class, their labels, the running example's index, and where they are from.

    Without the data, the motorcycles are the running example and crops of it.
    """
    if per_class <= RUNNING_PLACE:
        raise ValueError(f"per_class must be at least {RUNNING_PLACE + 1}, not {per_class}")
    images, labels, source = examples.small_problem(per_class)
    members = np.flatnonzero(labels == MOTORCYCLES)
    example = int(members[RUNNING_PLACE])
    motorcycle, _ = examples.running_object()
    if source.endswith(examples.ABSENT):
        rng = np.random.default_rng(0)
        for index in members:
            size = np.array(images[index].shape[:2])
            top, left = rng.integers(motorcycle.shape[:2] - size)
            images[index] = motorcycle[top : top + size[0], left : left + size[1]]
    images[example] = motorcycle
    return images, labels, example, source
