import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax

from partwhole.core.specimen import Specimen
from partwhole.features.network import pack
from partwhole.features.pooling import unit_length
from partwhole.features.views import View
from partwhole.pretrained import pooling, probes
from partwhole_book.experiments.pretrained import clusters


def look_of(tokens, side=160):
    with_class = np.vstack([tokens[:1], tokens]).astype(np.float32)
    return View(np.array([side, side]), np.array([0, 0, side, side]), pack(with_class))


def test_a_grid_pools_the_mean_direction_of_each_cell(rng):
    tokens = rng.normal(size=(256, 5))
    directions = tokens / np.linalg.norm(tokens, axis=1, keepdims=True)
    sums = directions.reshape(2, 8, 4, 4, 5).sum(axis=(1, 3)).reshape(8, 5)
    expected = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    pooled = pooling.pool(clusters.grid_cells(256, (2, 4)), tokens)
    np.testing.assert_allclose(pooled, expected, atol=1e-6)


def test_a_hidden_part_pools_to_nothing(rng):
    look = look_of(rng.normal(size=(256, 5)))
    pooled = pooling.pool(pooling.bumps(look, np.array([[np.nan] * 2, [40, 40]])), look.tokens)
    np.testing.assert_allclose(np.linalg.norm(pooled, axis=1), [0, 1], atol=1e-6)


def test_a_probe_solves_the_normal_equations(rng):
    looks = [look_of(rng.normal(size=(64, 6))) for _ in range(3)]
    targets = rng.random((3, 2, 64))
    X = np.vstack([unit_length(look.tokens) for look in looks]).astype(float)
    X, Y = X - X.mean(axis=0), np.hstack(targets).T
    expected = np.linalg.solve(X.T @ X + probes.RIDGE * np.eye(6), X.T @ Y)
    np.testing.assert_allclose(probes.fit_probe(looks, targets).weights, expected, atol=1e-4)


def test_a_probe_that_is_always_right_finds_the_box(rng):
    box = np.append(rng.uniform(10, 50, 2), rng.uniform(50, 100, 2))
    overview = look_of(rng.normal(size=(64, 6)))
    target = probes.object_target(overview, Specimen(None, box, np.zeros((0, 2))))
    found = probes.find_box(lambda _: target, overview)
    corners = [each.reshape(2, 2).cumsum(axis=0) for each in (found, box)]
    np.testing.assert_allclose(*corners, atol=160 / probes.GRID)


def test_a_peak_lies_between_patches_and_ignores_a_lesser_rival(rng):
    look = look_of(rng.normal(size=(256, 5)))
    point = rng.uniform(20, 60, 2)
    strong, weak = pooling.bumps(look, np.array([point, point + 80]))
    found = probes.peaks(0.5 * (strong + 0.7 * weak)[None], look)
    np.testing.assert_allclose(found[0], point, atol=3)


def test_the_focus_is_the_crowd_and_not_the_mean():
    points = np.array([[10, 10], [12, 14], [14, 9], [90, 90], [np.nan] * 2, [50, 95]])
    found = probes.focus(Specimen(None, [0, 0, 100, 100], points))
    np.testing.assert_allclose(found, [12, 11], atol=0.2)


def test_clusters_take_tokens_by_soft_assignment(rng):
    tokens, words = rng.normal(size=(20, 5)), rng.normal(0, 0.3, size=(4, 5))
    squares = cdist(words, unit_length(tokens), "sqeuclidean")
    expected = softmax(-squares / clusters.TEMPERATURE, axis=0)
    np.testing.assert_allclose(clusters.assign(tokens, words), expected, atol=1e-9)


def test_shifts_follow_an_object_and_fixed_bins_do_not(rng):
    background, thing = rng.normal(size=40), rng.normal(size=(6, 6, 40))

    def vectors(corner):
        tokens = np.tile(background, (16, 16, 1))
        tokens[corner : corner + 6, corner : corner + 6] = thing
        tokens = tokens.reshape(256, -1)
        weights = clusters.objectness(tokens)
        bins = clusters.by_shift(weights), clusters.by_place(weights)
        return [clusters.pool_by_size(members, tokens).ravel() for members in bins]

    shifted, fixed = (a @ b for a, b in zip(vectors(1), vectors(9), strict=True))
    assert shifted == pytest.approx(1, abs=1e-4) and fixed < 0.5


def test_the_clusters_that_touch_merge_first():
    columns = np.arange(256) % 16
    members = np.array([columns < 2, columns > 12, (columns == 2) | (columns == 3)], float)
    assert clusters.merge(clusters.contacts(members), 1) == [(0, 2)]
