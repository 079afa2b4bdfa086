import numpy as np
import pytest
from scipy.special import softmax
from sklearn.svm import LinearSVC

from partwhole.learning.balanced import fit_explicit, fit_kernels, solve_dual, solve_primal
from partwhole.learning.calibration import fit_temperature
from partwhole.learning.folds import folds
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import validation_splits
from partwhole.models.linear_classifier import fit_without_bias


def clouds(rng, sizes, length, distance):
    """Gaussian classes about a common mean that is far from zero, as descriptors are."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    vectors = rng.normal(size=(len(labels), length)) + distance * np.eye(length)[labels] + 1
    return (vectors / np.sqrt(2 * length)).astype(np.float32), GroupedLabels.independent(labels)


def test_both_solvers_are_liblinear_with_a_bias_and_balanced_sample_weights(rng):
    vectors, truth = clouds(rng, [40, 12, 6], 10, 2)
    train = np.arange(len(truth)) % 3 > 0
    labels = truth.labels[train]
    weights = len(labels) / 3 / np.bincount(labels)[labels]
    centred = vectors - np.average(vectors[train], axis=0, weights=weights)
    centred /= np.sqrt(np.average((centred[train] ** 2).sum(axis=1), weights=weights))
    rival = LinearSVC(C=0.7, tol=1e-8, max_iter=10**5).fit(centred[train], labels, weights)
    expected = rival.decision_function(centred[~train])

    primal = solve_primal(vectors[train], truth[train], {"C": 0.7})
    np.testing.assert_allclose(vectors[~train] @ primal.weights + primal.bias, expected, atol=0.03)
    _, scores = solve_dual({("only",): vectors @ vectors.T}, truth, {"C": 0.7}, train)
    np.testing.assert_allclose(scores, expected, atol=0.03)


def test_no_statistic_of_a_held_out_sample_reaches_the_fit(rng):
    vectors, truth = clouds(rng, [9, 9], 30, 2)
    train = np.arange(18) % 3 > 0
    spoiled = np.where(train[:, None], vectors, 50 * vectors)
    clean, other = (
        solve_dual({(0,): v @ v.T}, truth, {"C": 1}, train)[0] for v in (vectors, spoiled)
    )
    np.testing.assert_allclose(clean.coefficients, other.coefficients, atol=1e-5)
    np.testing.assert_allclose(clean.bias, other.bias, atol=1e-5)


def test_a_kernel_of_noise_gets_the_least_weight_and_a_useful_one_the_most(rng):
    weak, truth = clouds(rng, [60, 60], 20, 1)
    strong, noise = (clouds(rng, [60, 60], 20, distance)[0] for distance in (3, 0))
    kernels = {
        (name,): v @ v.T for name, v in {"weak": weak, "strong": strong, "noise": noise}.items()
    }
    _, settings = fit_kernels(kernels, truth, None, 0)
    assert settings["strong"] == 1 > settings["noise"] and "weak" not in settings


def balanced_svm(vectors, truth, new):
    (weights, bias), _ = fit_explicit(vectors, truth, None, 0)
    return new @ weights + bias


def xies_svm(vectors, truth, new):
    return fit_without_bias(vectors[:, None], truth, 10, 0).score(new[:, None]).total


@pytest.mark.parametrize("classifier", [balanced_svm, xies_svm])
@pytest.mark.parametrize("sizes", [(30, 10), (200, 4)])
def test_neither_the_large_class_nor_the_small_one_is_lost(classifier, sizes):
    def recalls(sizes, seed):
        rng = np.random.default_rng(seed)
        new, truth = clouds(rng, [200, 200], 600, 5)
        answers = classifier(*clouds(rng, sizes, 600, 5), new).argmax(axis=1)
        return 100 * (answers == truth.labels).reshape(2, -1).mean(axis=1)

    uneven, even = (
        np.mean([recalls(own, seed) for seed in range(6)], axis=0)
        for own in (sizes, [sizes[1]] * 2)
    )
    assert (uneven > even - 10).all()


def test_temperature_scaling_finds_the_true_factor_and_undoes_a_tilt(rng):
    logits = 2 * rng.normal(size=(6000, 2))
    labels = (rng.random(6000) < softmax(logits, axis=1)[:, 1]).astype(int)
    rarer = (labels == 0) | (rng.random(6000) < 0.2)
    truth = GroupedLabels.independent(labels[rarer])
    scaling = fit_temperature(logits[rarer] / 4 + [0.3, -0.3], truth, truth.sizes)
    assert scaling.inverse_temperature == pytest.approx(4, rel=0.15)
    np.testing.assert_allclose(scaling.offsets, [-0.3, 0.3], atol=0.03)


def test_independent_images_are_dealt_as_the_papers_rows_deal_them(rng):
    labels = rng.permutation(np.repeat(np.arange(60), 30))
    (only,) = validation_splits(GroupedLabels.independent(labels), seed=3, count=3)
    np.testing.assert_array_equal(only, folds(labels, 3, seed=3)[0])


def test_no_trial_splits_a_group_or_loses_a_class(rng):
    for _ in range(20):
        groups = rng.integers(15, size=80)
        labels = np.where(
            rng.random(80) < rng.choice([0, 0.3]), rng.integers(3, size=80), groups % 3
        )
        splits = validation_splits(GroupedLabels(labels, groups, 3), seed=0)
        assert splits
        for train in splits:
            assert not set(groups[train]) & set(groups[~train]) and set(labels[train]) == {0, 1, 2}
