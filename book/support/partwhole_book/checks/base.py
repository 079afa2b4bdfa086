"""Checks for "Base compositions"."""

import numpy as np

from partwhole.core.arrays import Floats
from partwhole_book.checks import exercise, expect, expect_function


@exercise(
    "needed",
    hint="Find the first curve's saliency by eq. 8, and solve eq. 8 for the second's length.",
)
def equal_saliency(needed: float) -> None:
    mistakes = {
        "That is the first curve's saliency. Not all of the second curve counts.": 30.0,
        "A curve that is only partly marked must be longer than its saliency.": 22.5,
    }
    expect(needed, 40.0, mistakes)


@exercise(
    "largest_ratio",
    hint="Write the determinant and the trace with the eigenvalues, and solve R = 0 for r.",
)
def harris_constant(largest_ratio: object) -> str:
    def roots(kappa: float) -> np.ndarray:
        return np.roots([kappa, 2 * kappa - 1, kappa])

    mistakes = {
        "That root is the smaller eigenvalue over the larger.": lambda kappa: roots(kappa).min(),
        "The trace holds both eigenvalues: keep all of (1 + r) squared.": lambda kappa: 1 / kappa,
    }
    expect_function(largest_ratio, lambda kappa: roots(kappa).max(), [0.04, 0.1, 0.2], mistakes)
    return "A larger constant admits fewer corners."


@exercise(
    "factor",
    "dimmed",
    hint="Follow the factor of a half through the gradients, through S, and into R.",
)
def contrast(factor: float, dimmed: Floats, R: Floats) -> None:
    expect(dimmed, R / 16, hint="Call `harris` on `square / 2`, with the same scale.")
    mistakes = {
        "That is the factor on the gradients. S holds products of two of them.": 0.5,
        "That is the factor on S. Both terms of R are products of two of its entries.": 0.25,
        "R shrinks, so the factor is below one.": 16.0,
    }
    expect(factor, 1 / 16, mistakes)


@exercise(
    "overlap",
    hint="Join the arrays into one, and compare its length with that of its unique entries.",
)
def nested_copies(overlap: object) -> None:
    def ratio(leaves: list[Floats]) -> float:
        return sum(map(len, leaves)) / len(set().union(*leaves))

    cases = [[np.arange(4)] * 7, [np.arange(3), np.arange(3, 8)], [np.arange(4), np.arange(2, 8)]]
    mistakes = {"The fraction is upside down.": lambda leaves: 1 / ratio(leaves)}
    expect_function(overlap, ratio, cases, mistakes)
