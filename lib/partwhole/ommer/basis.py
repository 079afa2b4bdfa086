"""The Gaussian kernel between a discriminant's samples and many queries: the model's hot loop."""

from collections.abc import Iterator, Sequence

import numpy as np

from partwhole.core.arrays import Floats, Ints
from partwhole.core.compiled import compiled
from partwhole.learning.kernels import LOWEST_EXPONENT, lift

_MANTISSA_BITS = 23
_EXPONENT_BIAS = 127


@compiled
def exponential(x: np.float32) -> np.float32:
    """e^x in single precision, as 2^n times a short series. Unlike ``np.exp``, it vectorises."""
    x = max(x, np.float32(LOWEST_EXPONENT))
    doublings = np.rint(x * np.float32(1 / np.log(2)))
    rest = x - doublings * np.float32(np.log(2))
    series = np.float32(1 / 720)
    for factorial in (120, 24, 6, 2, 1, 1):
        series = series * rest + np.float32(1 / factorial)
    bits = np.int32((np.int32(doublings) + _EXPONENT_BIAS) << _MANTISSA_BITS)
    return series * bits.view(np.float32)


@compiled
def _exponentiate(own: Floats, shared: Floats, runs: Ints) -> Floats:
    """``exp(own + shared[runs])``, in the place of ``own``."""
    for sample in range(len(own)):
        line = own[sample]
        added = shared[runs[sample]]
        for query in range(len(line)):
            line[query] = exponential(line[query] + added[query])
    return own


class Basis:
    """Samples, class by class, that are ready to be compared with queries.

    The compositions of one image share its bag, which is half of their features. So the columns
    that mostly repeat the row above are multiplied only once for each run of equal rows.
    """

    def __init__(self, by_class: Sequence[Floats]) -> None:
        lifted = [lift(samples, left=True) for samples in by_class]
        repeats = sum((rows[1:] == rows[:-1]).sum(axis=0) for rows in lifted)
        self._is_shared = 2 * repeats > sum(map(len, lifted))
        self._classes = [self._split(rows) for rows in lifted]

    def _split(self, lifted: Floats) -> tuple[Floats, Floats, Ints]:
        """Each sample's own columns, each run's shared ones, and each sample's run."""
        shared = lifted[:, self._is_shared]
        starts_run = np.append(True, (shared[1:] != shared[:-1]).any(axis=1))
        own = np.ascontiguousarray(lifted[:, ~self._is_shared])
        return own, shared[starts_run], starts_run.cumsum() - 1

    def kernels(self, queries: Floats, first_class: int = 0) -> Iterator[Floats]:
        """``exp(-|a - b|^2)`` for each class in turn, as a (samples, queries) array."""
        columns = lift(queries, left=False).T
        own_columns = np.ascontiguousarray(columns[~self._is_shared])
        shared_columns = columns[self._is_shared]
        for own, shared, runs in self._classes[first_class:]:
            yield _exponentiate(own @ own_columns, shared @ shared_columns, runs)
