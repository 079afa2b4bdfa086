"""Checks for "Segmentation into parts"."""

import numpy as np

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.xie import segment
from partwhole_book.checks import demand, exercise, expect, expect_function


@exercise("absorbing_eta", hint="Weigh the extra distance against the borders that vanish.")
def speck(absorbing_eta: float) -> None:
    mistakes = {
        "The pixel has a border with each of its neighbours.": 0.2,
        "Each pair of neighbours counts once, and not once from each side.": 0.025,
        "The pixel has four neighbours here, and not two as in a row.": 0.1,
    }
    expect(absorbing_eta, 0.05, mistakes)


def _within_steps(r: int) -> int:
    offsets = abs(np.arange(-r, r + 1))
    return int((offsets[:, None] + offsets <= r).sum())


@exercise(
    "diamond", hint="Count the pixels that are exactly 1, 2 and 3 steps away, and find the pattern."
)
def area(diamond: object) -> None:
    mistakes = {
        "That is the area of a smooth diamond. Count whole pixels.": lambda r: 2 * r * r,
        "The part's own pixel belongs to the region too.": lambda r: _within_steps(r) - 1,
        "That is a square. A walker cannot step diagonally.": lambda r: (2 * r + 1) ** 2,
    }
    expect_function(diamond, _within_steps, [(1,), (2,), (7,), (20,)], mistakes)


def _cost(labels: Ints, distances: Floats) -> float:
    """Eq. 11 for two parts, with eta = 1."""
    borders = sum(np.count_nonzero(np.diff(labels, axis=axis)) for axis in (0, 1))
    return float(np.where(labels == 1, distances[0], distances[1]).sum() + borders)


@exercise(
    "cheaper", hint="Look for a pixel that would save more in borders than it pays in distance."
)
def greedy(cheaper: Ints, stuck: Floats) -> None:
    labels = np.asarray(cheaper)
    demand(labels.size == stuck[0].size, "Give three rows of four labels.")
    demand(np.isin(labels, (1, 2)).all(), "Use only the labels 1 and 2.")
    cost = _cost(labels.reshape(stuck[0].shape), stuck)
    to_beat = _cost(stuck.argmin(axis=0) + 1, stuck)
    advice = "Try moving a single pixel."
    demand(cost < to_beat, f"Yours costs {cost:g}, and the naive labels {to_beat:g}. {advice}")


@exercise(
    "prediction",
    "without_forehead",
    hint="Copy `distances`, set the forehead's map to `np.inf`, and call `segment` with the mask.",
)
def hiding(
    prediction: str, without_forehead: Ints, distances: Floats, mask: Bools, forehead: int
) -> None:
    is_hidden = np.arange(len(distances)) == forehead
    right = segment(np.where(is_hidden[:, None, None], np.inf, distances), mask)
    expect(
        without_forehead, right, {"The forehead still has its region.": segment(distances, mask)}
    )
    expect(prediction, "none", hint="Compare the two segmentations outside the forehead's region.")
