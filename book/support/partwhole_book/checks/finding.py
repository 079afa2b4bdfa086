"""Checks for "Finding the parts"."""

from collections.abc import Sequence

import numpy as np

from partwhole.core.arrays import Floats
from partwhole_book.checks import exercise, expect, expect_function


@exercise(
    "column",
    "lesser",
    hint="Least squares answers with the mean, of the coordinates or of the maps.",
)
def three_to_one(column: float, lesser: float) -> None:
    places = {
        "That is the likeliest place, but not the one with the least squared error.": 10,
        "The two places are not equally likely.": 50,
    }
    expect(column, 30.0, places)
    weights = {
        "That is the map's height. Turn it into a weight.": 0.25,
        "Now take the fourth power.": 1 / 3,
        "Divide by the map's maximum first.": 0.25**4,
    }
    expect(lesser, 1 / 81, weights)


@exercise(
    "narrowed", hint="Write the Gaussian as an exponential, and move the power into its exponent."
)
def narrowing(narrowed: object) -> None:
    mistakes = {"It is the variance that is divided by n.": lambda s, n: s / n}
    expect_function(narrowed, lambda s, n: s / np.sqrt(n), [(9.0, 4), (2.0, 3)], mistakes)


@exercise(
    "hardest", hint="Take `np.nanmedian` down each column. A plain median is NaN if any entry is."
)
def hardest_part(hardest: str | int, misses: Floats, titles: Sequence[str]) -> None:
    medians = np.nanmedian(misses, axis=0)
    mistakes = {"That one is the easiest.": int(medians.argmin())}
    expect(hardest, int(medians.argmax()), mistakes, names=titles)


@exercise(
    "prediction",
    "far_out",
    hint="Call `to_map` on an array with one row and one column, as for `no_hint`.",
)
def far_from_training(prediction: str, far_out: Floats, maps: Floats) -> None:
    expect(far_out, maps.mean(axis=0))
    expect(prediction, "two spots", hint="Plot your map. What is left of F far from all bumps?")
