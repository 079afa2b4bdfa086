"""Checks for "Richer words for given parts"."""

import numpy as np

from partwhole.core.arrays import Floats
from partwhole_book.checks import exercise, expect, expect_function

ROOT_TWO = np.sqrt(2)


@exercise("by_hand", hint="Find z for each descriptor, and use the two sums for one word.")
def wide_region(by_hand: object) -> None:
    mistakes = {
        "That is the plain gradient. Divide v by the root of its variance, 2.": (0.0, 6.0),
        "Sum over the descriptors, and do not average.": (0.0, 3 / ROOT_TWO),
        "Subtract 1 from each square.": (0.0, 8 / ROOT_TWO),
    }
    expect(by_hand, (0.0, 6 / ROOT_TWO), mistakes)


@exercise("expected", hint="Return a pair. You need the mean of x, and the mean of its square.")
def expected_pull(expected: object) -> None:
    mistakes = {
        "The mean of a square is more than the variance.": lambda b, s: (b, (s**2 - 1) / ROOT_TWO),
        "Divide v by the root of 2.": lambda b, s: (b, s**2 + b**2 - 1),
    }
    expect_function(
        expected,
        lambda b, s: (b, (s**2 + b**2 - 1) / ROOT_TWO),
        [(0.5, 1.0), (-1.5, 2.0)],
        mistakes,
    )


@exercise("union", hint="Split the sums over m into those over each region.")
def groups(union: object) -> None:
    mistakes = {
        "That is max pooling. A Fisher vector is a sum.": lambda f, g: np.maximum(f, g),
        "Nothing is divided by the number of descriptors.": lambda f, g: (f + g) / 2,
    }
    expect_function(union, np.add, [(np.array([1.0, -2.0]), np.array([0.5, 3.0]))], mistakes)


@exercise(
    "factor",
    "doubled",
    hint="Pool again with `2 * weights[None]`, and pass the result to `normalise`.",
)
def twice(factor: float, doubled: Floats, f: Floats, f_hat: Floats) -> None:
    expect(doubled, f_hat, {"That is the raw vector. Normalise it.": 2 * f})
    mistakes = {
        "The raw vector doubles. What do the two steps of normalising do to that?": 2.0,
        "The roots grow by that much, but one more step follows.": ROOT_TWO,
    }
    expect(factor, 1.0, mistakes, hint="Compare `doubled` with `f_hat`.")
