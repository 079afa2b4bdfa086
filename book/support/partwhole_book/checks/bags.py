"""Checks for "Patches, words and bags"."""

import numpy as np

from partwhole.core.arrays import Floats, Pixels
from partwhole.ommer.patches import patch_histograms
from partwhole_book.checks import exercise, expect, expect_function


@exercise("share", hint="Find both squared distances, divide them by T, and apply eqs. 5 and 6.")
def two_words(share: float) -> None:
    right = 1 / (1 + np.exp(-1))
    mistakes = {
        "That is the share at T = 1. Divide the distances by T.": 1 / (1 + np.exp(-0.5)),
        "That is the second word's share.": 1 - right,
        "Divide by Z, so that the two shares sum to one.": np.exp(-1 / 8),
    }
    expect(share, right, mistakes)


@exercise("unite", hint="Undo each bag's division by its number of patches, and add.")
def union(unite: object) -> str:
    first, second = np.array([0.2, 0.8]), np.array([0.6, 0.4])
    expect_function(
        unite,
        lambda g, m, h, n: (m * g + n * h) / (m + n),
        cases=[(first, 1, second, 3), (first, 10, second, 4)],
        mistakes={
            "That holds only if m equals n.": lambda g, m, h, n: (g + h) / 2,
            "A bag sums to one.": lambda g, m, h, n: m * g + n * h,
        },
    )
    return "A long curve outvotes a short one."


@exercise(
    "as_layer",
    hint="Expand the squared distance, and see which term cancels. Return the vector first.",
)
def attention(as_layer: object) -> None:
    expect_function(
        as_layer,
        lambda a, T: (2 * a / T, -(a @ a) / T),
        cases=[(np.array([1.0, 2.0]), 0.5), (np.array([0.3, -0.4, 1.0]), 4.0)],
        mistakes={
            "The cross term of a square has a factor of 2.": lambda a, T: (a / T, -(a @ a) / T),
            "The words differ in length, so that term stays.": lambda a, T: (2 * a / T, 0.0),
            "The exponent is minus the distance.": lambda a, T: (-2 * a / T, (a @ a) / T),
        },
    )


@exercise("prediction", "negative", hint="Call `patch_histograms` on the negative image.")
def negative_image(prediction: str, negative: Floats, image: Pixels) -> None:
    expect(negative, patch_histograms(255 - image))
    hint = "Compare the first 32 columns, and then the last 8. What happens to a gradient?"
    expect(str(prediction).lower().replace("color", "colour"), "colour", hint=hint)
