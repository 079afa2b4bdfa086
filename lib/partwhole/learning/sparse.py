"""Products with a matrix that is mostly zeros."""

from functools import partial
from typing import NamedTuple

import numpy as np

from partwhole.core.arrays import Floats, Ints
from partwhole.core.compiled import compiled
from partwhole.core.parallel import map_threads, spans

_LINE = 16  # values in a line of the processor's cache
_CACHED_COLUMNS = 512  # so many columns of a few hundred rows stay in that cache
# So does the dense factor of a Gram matrix: a band of the samples, in a piece of their columns.
_BAND = 256
_PIECE = 512
_LISTED_AT_ONCE = 8192  # columns of the features, so that their second copy stays small


class SparseRows(NamedTuple):
    """Row r holds ``values`` at ``columns``, from ``starts[r]`` up to ``starts[r + 1]``."""

    starts: Ints
    columns: Ints
    values: Floats


@compiled
def sparse_rows(matrix: Floats) -> SparseRows:
    """The entries that are not zero. Zeros pad each row's to a multiple of four."""
    starts = np.zeros(len(matrix) + 1, np.int64)
    columns = np.zeros(np.count_nonzero(matrix) + 4 * len(matrix), np.uint32)
    values = np.zeros(len(columns), np.float32)
    for row in range(len(matrix)):
        end = starts[row]
        for column, value in enumerate(matrix[row]):
            columns[end] = column
            values[end] = value
            end += value != 0
        starts[row + 1] = (end + 3) // 4 * 4
    return SparseRows(starts, columns, values)


@compiled
def add_product(out: Floats, left: SparseRows, right: Floats) -> None:
    """``out += left @ right``, four rows of ``right`` at a time."""
    starts, columns, values = left
    for first in range(0, right.shape[1], _CACHED_COLUMNS):
        last = min(first + _CACHED_COLUMNS, right.shape[1])
        for row in range(len(out)):
            for n in range(starts[row], starts[row + 1], 4):
                a, b, c, d = columns[n], columns[n + 1], columns[n + 2], columns[n + 3]
                by_a, by_b, by_c, by_d = values[n], values[n + 1], values[n + 2], values[n + 3]
                # Unsigned indices spare numba its test for negative ones.
                for j in range(np.uint64(first), np.uint64(last)):
                    pair = by_a * right[a, j] + by_b * right[b, j]
                    out[row, j] += pair + by_c * right[c, j] + by_d * right[d, j]


def aligned_zeros(rows: int, columns: int) -> Floats:
    """A float32 matrix that starts on a line of the processor's cache, so that it loads quicker."""
    room = np.zeros(rows * columns + _LINE, np.float32)
    start = -room.ctypes.data // room.itemsize % _LINE
    return room[start : start + rows * columns].reshape(rows, columns)


def _add_band(gram: Floats, features: Floats, pieces: list[SparseRows], band: slice) -> None:
    """Add to a band of columns from the diagonal down, and copy it to its mirror image."""
    below = aligned_zeros(len(gram) - band.start, band.stop - band.start)
    for span, piece in zip(spans(features.shape[1], _PIECE), pieces, strict=True):
        right = aligned_zeros(span.stop - span.start, below.shape[1])
        right[:] = features[band, span].T
        add_product(below, piece._replace(starts=piece.starts[band.start :]), right)
    gram[band.start :, band] += below
    gram[band, band.start :] = gram[band.start :, band].T


def add_sparse_gram(gram: Floats, features: Floats) -> Floats:
    """As ``kernels.add_gram``, and quicker where less than a third of the values are not zero."""
    for columns in spans(features.shape[1], _LISTED_AT_ONCE):
        slab = features[:, columns]
        pieces = [sparse_rows(slab[:, span]) for span in spans(slab.shape[1], _PIECE)]
        map_threads(partial(_add_band, gram, slab, pieces), spans(len(gram), _BAND))
    return gram
