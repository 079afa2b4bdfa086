"""Checks for the second assignment: part pooling and its controls."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from sklearn.preprocessing import normalize

from partwhole.core.arrays import Floats, Ints
from partwhole_book.checks import answered, demand, exercise, expect, expect_function
from partwhole_book.classroom.coursework import WORDS, WordedBird

Function = Callable[..., Any]
POINTS = np.array([[10, 12], [np.nan, np.nan], [31, 5], [22, 40], [3, 33], [38, 27]])
PARTS = 15
POINTS_OF_ACCURACY = 0.5


def _visible(points: Floats) -> Ints:
    return np.flatnonzero(~np.isnan(points[:, 0]))


def _nearest_visible(places: Floats, points: Floats) -> Ints:
    return KDTree(points[_visible(points)]).query(places)[1]


def _cells(places: Floats, points: Floats) -> Ints:
    return _visible(points)[_nearest_visible(places, points)]


@exercise(
    "nearest_part",
    hint="Make a table of distances, with a row for each place and a column for each part.",
)
def cells(nearest_part: Function) -> None:
    mistakes = {
        "The hidden part got every place: `argmin` prefers NaN.": lambda x, _: np.ones(len(x), int),
        "The parts after the hidden one have lost their indices.": _nearest_visible,
    }
    places = np.random.default_rng(0).uniform(0, 40, (60, 2))
    expect_function(nearest_part, _cells, [(places, POINTS)], mistakes)


def _counted(words: Ints, regions: Ints, region_count: int, word_count: int) -> Floats:
    return np.eye(region_count)[regions].T @ np.eye(word_count)[words]


@exercise("count_words", hint="Start from a table of zeros, and add one for each place.")
def counts(count_words: Function) -> None:
    once = "No entry exceeds 1. With an array as its index, `+=` adds only once: see `np.add.at`."
    cases = [(np.array([0, 2, 2, 1, 2, 0]), np.array([0, 0, 0, 2, 2, 0]), 4, 5)]
    expect_function(count_words, _counted, cases, {once: lambda *case: _counted(*case) > 0})


@exercise("to_vector", hint="Divide each row by its own length, unless that is zero.")
def votes(to_vector: Function) -> None:
    mistakes = {
        "That scales the whole vector. Scale each row.": lambda t: t.ravel() / np.linalg.norm(t),
        "That makes each row sum to one. Use its length.": lambda t: normalize(t, "l1").ravel(),
    }
    table = np.array([[3.0, 4, 0, 0], [0, 0, 0, 0], [10, 20, 20, 0]])
    expect_function(to_vector, lambda t: normalize(t).ravel(), [table], mistakes)
    demand(np.ndim(to_vector(table)) == 1, "The values are right. Now join the rows.")


def _grid(places: Floats, box: Floats, side: int) -> Ints:
    inner_edges = box[:2] + np.arange(1, side)[:, None] * box[2:] / side
    row, column = (places[:, None] >= inner_edges).sum(axis=1).T
    return row * side + column


@exercise(
    "grid_cell",
    hint="Subtract the box's corner, divide by a cell's size, and round down. Mind the far edges.",
)
def grid(grid_cell: Function) -> None:
    box = np.array([10.0, 30, 40, 80])
    inside = box[:2] + np.random.default_rng(0).random((40, 2)) * box[2:]
    places = np.vstack([inside, box[:2], box[:2] + box[2:]])
    by_column = {
        "Reading order goes along a row first.": (
            lambda x, box, side: _grid(x[:, ::-1], box[[1, 0, 3, 2]], side)
        )
    }
    expect_function(grid_cell, _grid, [(places, box, side) for side in (4, 3, 1)], by_column)


def _as_set(points: Floats) -> set[tuple[float, ...]]:
    return {tuple(point) for point in np.nan_to_num(points, nan=-1).tolist()}


def _tried(function: Function, points: Floats, *more: Any) -> Floats:
    """The function's result, which must be new points of the same shape."""
    argument = points.copy()
    result = function(argument, *more)
    demand(np.array_equal(argument, points, equal_nan=True), "Leave the argument as it was.")
    answered(result)
    demand(np.shape(result) == points.shape, "Return one row for each part, hidden or not.")
    return np.asarray(result)


@exercise("renamed", hint="See `rng.permutation`.")
def shuffling(renamed: Function) -> None:
    rng = np.random.default_rng(0)
    results = [_tried(renamed, POINTS, rng) for _ in range(10)]
    whole = all(_as_set(result) == _as_set(POINTS) for result in results)
    demand(whole, "Move whole points: each row must stay with its column.")
    orders = {result.tobytes() for result in results}
    demand(len(orders) > 5, "Each call must draw a new order from `rng`.")


def _scores(birds: list[WordedBird], accuracies: Function, side: int | None = None) -> Floats:
    """The accuracies of a grid with that side, or else of the parts."""

    def vector(bird: WordedBird) -> Floats:
        regions = _grid(bird.places, bird.box, side) if side else _cells(bird.places, bird.points)
        return normalize(_counted(bird.words, regions, side**2 if side else PARTS, WORDS)).ravel()

    return accuracies([vector(bird) for bird in birds])


@exercise(
    "prediction", "scores", hint="For each bird: its regions, then `count_words`, then `to_vector`."
)
def experiment(
    prediction: str, scores: Mapping[str, Floats], birds: list[WordedBird], accuracies: Function
) -> None:
    demand(set(scores) == {"box", "grid", "shuffled", "parts"}, "Keep the starter's four keys.")
    means = {method: float(np.mean(values)) for method, values in scores.items()}
    for method, side in (("box", 1), ("grid", 4), ("parts", None)):
        right = _scores(birds, accuracies, side).mean()
        hint = f'Look again at the regions of "{method}", and at their number.'
        expect(means[method], right, hint=hint, within=POINTS_OF_ACCURACY)
    demand(
        abs(means["shuffled"] - means["parts"]) > POINTS_OF_ACCURACY,
        "Shuffling changed nothing. Make the generator once, so that each bird gets its own order.",
    )
    hint = "Your measurements are right. Compare your prediction with them."
    expect(prediction, max(means, key=means.__getitem__), hint=hint)


@exercise("paired", hint="Subtract first, split by split. Then take the mean and the deviation.")
def pairing(paired: Function) -> None:
    mistakes = {
        "NumPy divides by n unless you pass `ddof=1`.": lambda a, b: ((a - b).mean(), (a - b).std())
    }
    cases = [(np.array([61.0, 75, 52, 68]), np.array([58.0, 70, 51, 61]))]
    expect_function(paired, lambda a, b: ((a - b).mean(), (a - b).std(ddof=1)), cases, mistakes)


@exercise(
    "jittered", "careless", hint="`careless` is four mean accuracies, in the order of the shares."
)
def jitter(
    jittered: Function, careless: Floats, birds: list[WordedBird], accuracies: Function
) -> None:
    rng = np.random.default_rng(0)
    box = np.array([300.0, 5, 50, 200])
    moves = np.array([_tried(jittered, POINTS, box, 0.1, rng) - POINTS for _ in range(300)])
    demand((np.isnan(moves) == np.isnan(POINTS)).all(), "Only hidden parts are NaN, and stay so.")
    demand(np.nanstd(moves, axis=1).min() > 0, "Each point needs noise of its own.")
    hint = "The deviation is `share` times the longer of the box's height and width."
    expect(np.nanstd(moves, axis=(0, 1)), [20.0, 20.0], hint=hint, within=2)
    demand(np.shape(careless) == (4,), "`careless` holds one mean for each of the four shares.")
    exact = _scores(birds, accuracies).mean()
    hint = "A share of 0 must give the mean accuracy of plain part pooling."
    expect(careless[0], exact, hint=hint, within=POINTS_OF_ACCURACY)
    demand(careless[-1] < careless[0], "Random points should do worse. Are the moved ones used?")
