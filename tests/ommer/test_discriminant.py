import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import rbf_kernel

import plain
from partwhole.ommer.basis import Basis, exponential
from partwhole.ommer.coupling import class_log_odds, couple, expected_wins
from partwhole.ommer.discriminant import fit_discriminants, two_class, whitening


def fit_pair(gram, first, ridge):
    whiten = whitening(gram[:first, :first], ridge)
    return two_class(whiten, gram[:first, first:], gram[first:, first:], ridge)


def two_clouds(rng):
    return np.vstack([rng.normal(0, 1, (14, 3)), rng.normal(1, 1, (23, 3))])


def squares(x):
    return (x[:, :, None] * x[:, None]).reshape(len(x), -1)


@pytest.mark.parametrize(("lift", "power"), [(lambda x: x, 1), (squares, 2)])
def test_the_dual_equals_primal_fisher_with_unequal_classes(rng, lift, power):
    x = two_clouds(rng)
    queries = rng.normal(size=(5, 3))
    weights, offset = fit_pair((x @ x.T) ** power, 14, 0.5)
    first = lift(x[:14])
    second = lift(x[14:])
    centred = np.vstack([first - first.mean(0), second - second.mean(0)])
    covariance = (centred.T @ centred + 0.5 * np.eye(centred.shape[1])) / len(x)
    direction = np.linalg.solve(covariance, first.mean(0) - second.mean(0))
    expected = (lift(queries) - (first.mean(0) + second.mean(0)) / 2) @ direction
    assert np.allclose((queries @ x.T) ** power @ weights + offset, expected)


def test_a_vanishing_ridge_gives_scikit_learns_lda(rng):
    x = np.vstack([rng.normal(0, 1, (20, 3)), rng.normal(1, 1, (20, 3))])
    weights, offset = fit_pair(x @ x.T, 20, 1e-5)
    lda = LinearDiscriminantAnalysis(solver="lsqr").fit(x, np.arange(40) < 20)
    assert np.allclose(x @ x.T @ weights + offset, lda.decision_function(x), atol=1e-4)


def test_swapping_the_classes_flips_the_sign(rng):
    x = two_clouds(rng)
    labels = (np.arange(37) >= 14).astype(int)
    odds = [fit_discriminants(x, y).log_odds(x) for y in (labels, 1 - labels)]
    assert np.allclose(odds[0], -odds[1], rtol=1e-3, atol=1e-2)


def test_every_pair_equals_its_own_fit_and_nystrom_with_all_samples(rng):
    labels = rng.permutation(np.repeat(np.arange(4), [5, 9, 7, 6]))
    x = rng.normal(labels[:, None] / 3, 0.4, (27, 4))
    queries = rng.normal(0.5, 0.4, (6, 4))
    found = fit_discriminants(x, labels, 0.2, sharpness=0.5).log_odds(queries)
    for pair, (i, j) in enumerate(zip(*np.triu_indices(4, 1), strict=True)):
        both = np.vstack([x[labels == i], x[labels == j]])
        weights, offset = fit_pair(rbf_kernel(both, gamma=1), (labels == i).sum(), 0.2)
        expected = 0.5 * (rbf_kernel(queries, both, gamma=1) @ weights + offset)
        assert np.allclose(found[:, pair], expected, atol=2e-3)
    low_rank = fit_discriminants(x, labels, 0.2, sharpness=0.5, rank=27)
    assert np.allclose(low_rank.log_odds(queries), found, atol=2e-3)


def test_the_exponential_has_single_precision_and_a_floor():
    x = np.linspace(-30, 16, 2001, dtype=np.float32)
    assert np.allclose([*map(exponential, x)], np.exp(x.astype(float)), rtol=1e-6, atol=0)
    assert 0 < exponential(np.float32(-np.inf)) < 1e-25


@pytest.mark.parametrize("runs", [[1] * 12, [5, 1, 6], [12]])
def test_columns_that_rows_share_change_no_kernel(rng, runs):
    shared = np.repeat(rng.random((len(runs), 3)), runs, axis=0)
    samples = np.float32(np.hstack([shared[:, :1], rng.random((12, 2)), shared[:, 1:]]))
    queries = rng.random((4, 5), np.float32)
    basis = Basis(np.split(samples, [1, 8]))
    expected = rbf_kernel(samples, queries, gamma=1)
    assert np.allclose(np.vstack([*basis.kernels(queries)]), expected, atol=1e-6)
    assert np.allclose(next(basis.kernels(queries, first_class=2)), expected[8:], atol=1e-6)


def test_a_missing_class_is_refused():
    with pytest.raises(ValueError, match="every class"):
        fit_discriminants(np.eye(3), np.array([0, 2, 2]))


@pytest.mark.parametrize(("classes", "spread"), [(2, 1), (5, 1), (102, 1), (102, 3)])
def test_coupling_recovers_consistent_probabilities(rng, classes, spread):
    logs = rng.normal(0, spread, (3, classes))
    i, j = np.triu_indices(classes, 1)
    assert np.allclose(np.exp(couple(logs[:, i] - logs[:, j])), softmax(logs, axis=1), atol=1e-4)


def test_a_symmetric_cycle_is_uniform():
    assert np.allclose(np.exp(couple(np.array([[2.0, -2.0, 2.0]]))), 1 / 3)


def test_coupling_agrees_with_an_optimiser_and_the_published_iteration(rng):
    odds = rng.normal(0, 2, 21)
    r = plain.pairwise_matrix(odds, 7)
    found = np.exp(couple(odds[None])[0])
    best = minimize(lambda t: -(r * log_expit(t[:, None] - t)).sum(), np.zeros(7), tol=1e-9)
    assert np.allclose(found, softmax(best.x), atol=1e-5)
    assert np.allclose(found, plain.hastie_tibshirani(r, 1e-9), atol=1e-5)


@pytest.mark.parametrize("spread", [0.5, 5, 500])
def test_residual_ranking_and_bounds_even_when_saturated(rng, spread):
    strength = rng.normal(0, spread, 102)
    i, j = np.triu_indices(102, 1)
    odds = (strength[i] - strength[j] + rng.normal(size=len(i)))[None]
    (logs,) = couple(odds)
    (wins,) = expected_wins(odds)
    assert np.allclose(np.exp(log_expit(logs[:, None] - logs)).sum(1) - 0.5, wins, atol=1e-3)
    assert np.array_equal(logs.argsort(), wins.argsort())
    against = np.exp(-class_log_odds(logs[None], [wins.argmax()])[0])
    losses = 101 - wins.max()
    assert 0.999 * losses / (1 - losses / 101) <= against <= 2.001 * losses


def test_log_odds_separate_probabilities_that_round_to_one():
    logs = np.array([[0, -50.0, -60], [0, -70.0, -80]])
    assert class_log_odds(logs, [0, 0]) == pytest.approx([50, 70], abs=1e-3)
