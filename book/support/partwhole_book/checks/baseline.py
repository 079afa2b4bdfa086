"""Checks for "A bag of features for birds"."""

import numpy as np

from partwhole.core.arrays import Floats
from partwhole_book.checks import exercise, expect, expect_function


@exercise(
    "two_weights",
    hint="Drop a perpendicular on the line through the words. The weights must sum to one.",
)
def code(two_weights: Floats) -> None:
    mistakes = {
        "That is the nearest word alone. The blend may leave the segment between them.": [0.0, 1.0],
        "The order is the other way round: first the word at (0, 0).": [1.25, -0.25],
    }
    expect(two_weights, [-0.25, 1.25], mistakes, within=0.01)


@exercise(
    "from_sixteenths",
    hint="Each patch is in one small cell. Where is a word's strongest response of all?",
)
def upper_levels(from_sixteenths: object) -> None:
    expect_function(
        from_sixteenths,
        lambda cells: cells.max(axis=0),
        cases=[(np.random.default_rng(0).random((16, 5)),)],
        mistakes={
            "That would be right for average pooling.": lambda cells: cells.mean(axis=0),
            "Pool over the cells, and keep one value a word.": lambda cells: cells.max(axis=1),
        },
    )


@exercise(
    "lone_score",
    hint="Write the score in terms of alpha and r, and put it in the condition on alpha.",
)
def scale(lone_score: object) -> None:
    mistakes = {
        "A score of 1 needs a longer v than the last bit of shortfall is worth.": lambda c, r: 1.0,
        "That holds for r = 1. The Gram matrix's entry is r².": lambda c, r: 2 * c / (1 + 2 * c),
        "That is alpha. The score is alpha times r².": lambda c, r: 2 * c / (1 + 2 * c * r**2),
    }
    expect_function(
        lone_score,
        lambda c, r: 2 * c * r**2 / (1 + 2 * c * r**2),
        cases=[(10, 1.0), (1, 0.5), (0.2, 3.0)],
        mistakes=mistakes,
    )


@exercise("prediction", "negative", hint="Call `sift` on `1 - disc`, at the same centre as before.")
def inversion(prediction: str, negative: Floats, described: Floats) -> None:
    turned = np.roll(described.reshape(16, 8), 4, axis=1).ravel()
    expect(negative, turned, {"That is the bright disc's descriptor.": described})
    expect(prediction, "permuted", hint="Print both as 16 rows of 8, and compare a row of each.")
