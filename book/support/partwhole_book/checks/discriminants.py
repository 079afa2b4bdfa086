"""Checks for "From a bag to a class"."""

from collections.abc import Callable

import numpy as np
from scipy.special import logit

from partwhole.core.arrays import Floats
from partwhole.ommer import couple, fit_discriminants
from partwhole_book.checks import answered, demand, exercise, expect, expect_function


@exercise(
    "direction",
    "evidence",
    hint="Write down the gap between the means and the covariance matrix, and solve.",
)
def by_hand(direction: Floats, evidence: float) -> None:
    mistakes = {
        "Divide by the variances, not by the standard deviations.": [2.0, 1.0],
        "The gap is the whole distance between the two means.": [1.0, 0.25],
        "Multiply by the inverse of the covariance matrix.": [2.0, 8.0],
    }
    expect(direction, [2.0, 0.5], mistakes)
    expect(evidence, 1.0, hint="The log-odds are the inner product of w and the point.")


@exercise(
    "lift",
    hint="Expand the square, and write each term as a function of x times the same one of x'.",
)
def lifting(lift: Callable[[float], Floats]) -> None:
    def inner_product(x: float, other: float) -> float:
        lifted = lift(x)
        answered(lifted)
        return float(np.dot(lifted, lift(other)))

    demand(callable(lift), "The answer is a function: keep the starter's `def` line.")
    expect_function(
        inner_product,
        lambda x, other: (1 + x * other) ** 2,
        cases=[(0.5, 3.0), (-1.5, 2.0), (0.0, 1.0)],
        mistakes={
            "Both vectors bring their factor to the middle term, so you get 4 and not 2.": (
                lambda x, other: 1 + 4 * x * other + (x * other) ** 2
            ),
            "The middle term of the square has a factor of 2.": (
                lambda x, other: 1 + x * other + (x * other) ** 2
            ),
        },
    )


def _opinions(above_diagonal: list[float]) -> Floats:
    upper = np.zeros((3, 3))
    upper[np.triu_indices(3, 1)] = above_diagonal
    return upper + np.tril(1 - upper.T, -1)


@exercise("best_class", hint="Look at the right side of the coupling equation.")
def winner(best_class: object) -> None:
    # In the first case, class 0 wins both its duels narrowly and is still not the most probable.
    cases = [[0.55, 0.55, 0.99], [0.8, 0.7, 0.6], [0.4, 0.1, 0.3]]
    expect_function(
        best_class,
        lambda r: couple(logit(r[np.triu_indices(3, 1)])[None]).argmax(),
        cases=[_opinions(case) for case in cases],
        mistakes={
            "A column holds a class's losses.": lambda r: r.sum(axis=0).argmax(),
            "Counting won duels forgets by how much they were won.": (
                lambda r: (r > 0.5).sum(axis=1).argmax()
            ),
        },
    )


@exercise(
    "prediction",
    "far",
    hint="Pass both points to `duel` as the rows of one array, with a ridge of 0.5.",
)
def far_away(prediction: str, far: Floats, pair: Floats, targets: Floats) -> None:
    model = fit_discriminants(pair, (targets < 0).astype(int), ridge=0.5)
    expect(far, model.log_odds(np.array([[50, 50], [-50, -50]]))[:, 0], within=0.01)
    expect(prediction, "equal", hint="What is the kernel between such a point and any sample?")
