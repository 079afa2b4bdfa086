"""A photograph with its annotations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Specimen:
    """A photograph with its annotations.

    Parameters
    ----------
    image : array-like of uint8, shape (height, width, 3) or (height, width)
        Anything that ``np.asarray`` turns into pixels; it is read only when needed.
    box : array-like, shape (4,)
        Top, left, height and width of the object, in pixels.
    points : array-like, shape (L, 2)
        Row and column of each part; NaN where the part cannot be seen.
    """

    image: ArrayLike
    box: ArrayLike
    points: ArrayLike


Item = Specimen | ArrayLike  # what a classifier takes for one image
Groups = Sequence[Sequence[int]]  # of parts, by their indices


def has_points(item: Item) -> bool:
    """Whether it is a specimen with at least one visible part."""
    return isinstance(item, Specimen) and bool(np.isfinite(item.points).all(axis=-1).any())


def bare(item: Item) -> ArrayLike:
    """The photograph, without any annotation."""
    return item.image if isinstance(item, Specimen) else item
