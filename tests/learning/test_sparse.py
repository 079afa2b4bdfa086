import numpy as np
import pytest

from partwhole.core.parallel import workers
from partwhole.learning import sparse


def mostly_zeros(rng, shape, density):
    return np.float32(rng.normal(size=shape) * (rng.random(shape) < density))


@pytest.mark.parametrize("density", [0, 0.1, 1])
def test_the_product_is_added(rng, density):
    left = mostly_zeros(rng, (7, 30), density)
    right = np.float32(rng.normal(size=(30, 1100)))
    out = np.ones((7, 1100), np.float32)
    sparse.add_product(out, sparse.sparse_rows(left), right)
    assert np.allclose(out, 1 + np.float64(left) @ right, atol=1e-4)


def test_the_gram_matrix_is_added_whatever_the_number_of_workers(rng):
    features = mostly_zeros(rng, (300, 9000), 0.05)
    features[5] = 0
    grams = []
    for jobs in (1, 2):
        with workers(jobs):
            grams.append(sparse.add_sparse_gram(np.ones((300, 300), np.float32), features))
    assert np.allclose(grams[0], 1 + np.float64(features) @ features.T, atol=1e-3)
    assert np.array_equal(*grams)
    assert np.array_equal(grams[0], grams[0].T)


def test_a_matrix_starts_on_a_cache_line():
    matrices = [sparse.aligned_zeros(3, columns) for columns in range(1, 20)]
    assert not any(matrix.ctypes.data % 64 for matrix in matrices)
