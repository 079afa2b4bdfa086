"""The Gaussian kernel, and the Gram matrix of long vectors."""

from functools import partial

import numpy as np

from partwhole.core.arrays import Floats, Numbers
from partwhole.core.parallel import map_threads, spans

SLAB = 49_152  # columns at a time, so that features kept as bytes are never all widened at once
LOWEST_EXPONENT = -60  # below e^-60 no sum changes, and subnormal numbers are slow

_TILE = 2048  # rows and columns of the Gram matrix that one thread computes at once


def lift(points: Floats, left: bool) -> Floats:
    """Add two columns, so that a left row a times a right row b is ``-|a - b|^2``.

    Parameters
    ----------
    points : (N, D) array
    left : bool
        Which side of the product the rows will stand on.

    Returns
    -------
    (N, D + 2) array
        ``[2 a, -|a|^2, 1]`` on the left, and ``[b, 1, -|b|^2]`` on the right.
    """
    minus_norms = -np.einsum("ij,ij->i", points, points)
    ones = np.ones(len(points), points.dtype)
    return np.column_stack([2 * points, minus_norms, ones] if left else [points, ones, minus_norms])


def lifted_kernel(left: Floats, right: Floats) -> Floats:
    """The Gaussian kernel of rows from ``lift``, in one product of matrices.

    Parameters
    ----------
    left : (N, D + 2) array
    right : (M, D + 2) array

    Returns
    -------
    (N, M) array
    """
    exponent = left @ right.T
    exponent.clip(LOWEST_EXPONENT, np.inf, out=exponent)  # thrice as fast as np.maximum
    return np.exp(exponent, out=exponent)


def gaussian_kernel(first: Floats, second: Floats) -> Floats:
    """``exp(-|a - b|^2)`` for each pair of rows. Scale the columns to set their widths.

    Parameters
    ----------
    first : (N, D) array
    second : (M, D) array

    Returns
    -------
    (N, M) array
    """
    origin = second.mean(axis=0)  # small norms lose less to rounding
    return lifted_kernel(lift(first - origin, left=True), lift(second - origin, left=False))


def _add_tile(gram: Floats, features: Numbers, tile: tuple[slice, slice]) -> None:
    """Add to one tile on or below the diagonal, and copy it to its mirror image."""
    rows, columns = tile
    for span in spans(features.shape[1], SLAB):
        left = features[rows, span].astype(np.float32, copy=False)
        right = left if rows == columns else features[columns, span].astype(np.float32, copy=False)
        gram[rows, columns] += left @ right.T
    if rows != columns:
        gram[columns, rows] = gram[rows, columns].T


def add_gram(gram: Floats, features: Numbers) -> Floats:
    """Add ``features @ features.T`` to a Gram matrix, in place.

    Parameters
    ----------
    gram : (N, N) array
        Symmetric.
    features : (N, D) array
        Of any type of number. The products are taken in single precision.

    Returns
    -------
    (N, N) array
        ``gram`` itself.
    """
    bands = spans(len(features), _TILE)
    tiles = [(rows, columns) for i, rows in enumerate(bands) for columns in bands[: i + 1]]
    map_threads(partial(_add_tile, gram, features), tiles)
    return gram
