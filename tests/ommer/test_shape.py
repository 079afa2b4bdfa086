from itertools import combinations, product

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import cdist
from scipy.special import log_softmax
from sklearn.metrics import balanced_accuracy_score, confusion_matrix

from partwhole.ommer.calibration import Calibration, calibrate, fit_offset
from partwhole.ommer.classes import class_distances, class_tree, confusion_table
from partwhole.ommer.pipeline import Compositions, fit_shape
from partwhole.ommer.scene import Scene
from partwhole.ommer.settings import BagSettings, ShapeSettings
from partwhole.ommer.shape import centre_weights, combine, parzen_densities


def test_parzen_against_a_direct_sum(rng):
    parts, wholes, known_parts, known_wholes = (rng.normal(0, 0.5, (n, 3)) for n in (4, 4, 9, 9))
    context = np.exp(-cdist(wholes, known_wholes, "sqeuclidean"))
    joint = context * np.exp(-cdist(parts, known_parts, "sqeuclidean"))
    found = parzen_densities(parts, wholes[::-1], known_parts, known_wholes, np.arange(4)[::-1])
    assert np.allclose(found, joint.sum(axis=1) / context.sum(axis=1))


def test_the_centre_is_a_weighted_mean_that_moves_with_the_image(rng):
    images = np.repeat(np.arange(8), 3)
    labels = np.arange(8) % 2
    scenes = [Scene(g, None) for g in rng.dirichlet(np.ones(5), 8).astype(np.float32)]
    bags = rng.dirichlet(np.ones(5), 24).astype(np.float32)
    positions = rng.uniform(0, 99, (24, 2))
    chosen = Compositions(images, images, bags, positions)
    settings = ShapeSettings(window=1)
    model = fit_shape(scenes, chosen, labels, BagSettings(), settings)
    here = model.evidence(scenes, chosen)
    moved = model.evidence(scenes, chosen._replace(positions=positions + 40))
    assert np.allclose(moved.centres, here.centres + 40)
    assert np.allclose(moved.local, here.local, atol=1e-3)
    parts = np.sqrt(bags)
    wholes = np.sqrt([scene.bag for scene in scenes])
    inner = sum(
        parzen_densities(parts, wholes, parts[own], wholes[images[own]], images)
        * np.exp(here.whole[images, c])
        for c, own in enumerate(labels[images] == np.arange(2)[:, None])
    )
    assert np.allclose(here.centres[0], np.average(positions[:3], axis=0, weights=inner[:3]))


def test_equal_or_absent_evidence_gives_the_mean():
    weights = centre_weights(np.array([3.0, 3.0, 0.0, 0.0, 0.0]), np.array([0, 0, 1, 1, 1]))
    assert np.allclose(weights, [1 / 2] * 2 + [1 / 3] * 3)


def test_the_product_equals_bayes_on_an_enumerated_network(rng):
    prior = rng.dirichlet(np.ones(3))
    likelihoods = rng.dirichlet(np.ones(4), (3, 3))
    raw_sums = []
    for seen in product(range(4), repeat=3):
        terms = likelihoods[np.arange(3), :, seen]
        exact = prior * terms.prod(axis=0)
        local = prior * terms
        local /= local.sum(axis=1, keepdims=True)
        found = combine(np.log(prior)[None], np.log(local), np.zeros(3, int))
        assert np.allclose(np.exp(found), exact / exact.sum())
        raw_sums.append((prior**-2 * local.prod(axis=0)).sum())
    assert not np.allclose(raw_sums, 1, atol=0.01)


def test_one_none_and_uninformative_compositions(rng):
    whole = np.log(rng.dirichlet(np.ones(4), 3))
    own = np.log(rng.dirichlet(np.ones(4)))
    local = np.array([own, whole[2], whole[2]])
    images = np.array([0, 2, 2])
    assert np.allclose(combine(whole, local, images), [own, whole[1], whole[2]])
    assert np.allclose(Calibration().apply(whole, local, images), [own, whole[1], whole[2]])
    assert np.allclose(Calibration(0, 0.1, 0, 1e-3).apply(whole, local, images)[1], whole[1])


def test_calibration_undoes_an_overconfident_global_classifier(rng):
    labels = rng.integers(0, 5, 3000)
    images = np.repeat(np.arange(3000), 4)
    whole = np.eye(5)[labels] + rng.normal(size=(3000, 5))
    local = whole[images] + 0.5 * (0.5 * np.eye(5)[labels[images]] + rng.normal(size=(12000, 5)))
    logs = log_softmax(2 * whole, axis=1), log_softmax(local, axis=1), images
    fitted = calibrate(*logs, labels, context=False)
    assert (fitted.whole, fitted.local) == pytest.approx((0.5, 1), abs=0.12)
    scores = [(c.apply(*logs).argmax(axis=1) == labels).mean() for c in (Calibration(), fitted)]
    assert scores[0] + 0.3 < scores[1]


def test_calibration_restores_the_evidence_that_a_local_classifier_ignored(rng):
    labels = rng.integers(0, 5, 4000)
    counts = rng.integers(1, 7, 4000)
    images = np.repeat(np.arange(4000), counts)
    whole = np.eye(5)[labels] + rng.normal(size=(4000, 5))
    local = 0.5 * (0.5 * np.eye(5)[labels[images]] + rng.normal(size=(len(images), 5)))
    fitted = calibrate(log_softmax(whole, axis=1), log_softmax(local, axis=1), images, labels)
    assert fitted[:3] == pytest.approx((1, 1, 1), abs=0.15)


def test_the_offset_recovers_the_powers_of_two_overconfident_witnesses(rng):
    labels = rng.integers(3, size=4000)
    # A Gaussian reading of the class's indicator is its own log-likelihood, but for a constant.
    whole, local = np.eye(3)[labels] + rng.normal(size=(2, 4000, 3))
    said = log_softmax(2 * whole, axis=1), log_softmax(1.5 * local, axis=1)
    found = fit_offset(*said, np.arange(4000), labels)
    assert (found.whole, found.local) == pytest.approx((1 / 2, 1 / 1.5), rel=0.2)


def test_the_confusion_tables_mean_diagonal_is_the_score(rng):
    labels, predicted = rng.integers(0, 6, (2, 200))
    table = confusion_table(labels, predicted, 6)
    assert np.allclose(table, confusion_matrix(labels, predicted, normalize="true"))
    assert table.diagonal().mean() == pytest.approx(balanced_accuracy_score(labels, predicted))


def test_class_distances_are_the_printed_ones_off_the_diagonal(rng):
    table = rng.dirichlet(np.ones(6), 6)
    printed = 3 - (table + table.T - 2 * np.diag(table.diagonal()))
    assert np.allclose(class_distances(table, 3), printed - 3 * np.eye(6))
    assert np.array_equal(class_tree(table, 2)[:, :2], class_tree(table, 50)[:, :2])


def test_ward_equals_brute_force_on_real_points(rng):
    points = rng.normal(0, 0.2, (7, 2))
    tree = class_tree((2 - cdist(points, points, "sqeuclidean")) / 2)
    clusters = {k: [k] for k in range(7)}

    def scatter(members):
        return len(members) * points[members].var(axis=0).sum()

    def growth(pair):
        a, b = (clusters[k] for k in pair)
        return scatter(a + b) - scatter(a) - scatter(b)

    for step, row in enumerate(tree):
        a, b = min(combinations(clusters, 2), key=growth)
        assert [a, b] == row[:2].tolist()
        clusters[7 + step] = clusters.pop(a) + clusters.pop(b)


def test_planted_blocks_are_recovered(rng):
    blocks = rng.permutation(np.arange(12) % 3)
    table = 0.2 * (blocks[:, None] == blocks) + rng.uniform(0, 0.03, (12, 12))
    found = fcluster(class_tree(table), 3, "maxclust")
    assert np.array_equal(found[:, None] == found, blocks[:, None] == blocks)
