"""Checks for "The shape model"."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from partwhole.core.arrays import Floats, Ints
from partwhole.ommer.calibration import Calibration
from partwhole.ommer.shape import combine
from partwhole_book.checks import exercise, expect, expect_function


def _with_global_power(power: int, whole: Floats, votes: Floats) -> Floats:
    return softmax(power * np.log(whole) + np.log(votes).sum(axis=0))


@exercise(
    "combined",
    hint="With two compositions, what is the global posterior's power? Work out both classes.",
)
def product_by_hand(combined: float) -> None:
    whole = np.array([0.8, 0.2])
    votes = np.array([[0.6, 0.4]] * 2)
    mistakes = {
        "Work out the second class too, and normalise.": 0.45,
        "The global posterior's power is negative.": _with_global_power(1, whole, votes)[0],
        "You have left out the global posterior.": _with_global_power(0, whole, votes)[0],
        "One copy of the global posterior must stay.": _with_global_power(-2, whole, votes)[0],
    }
    right = np.exp(combine(np.log([whole]), np.log(votes), np.zeros(2, int)))
    expect(combined, right[0, 0], mistakes)


@exercise(
    "blind_rule",
    hint="Start from eq. 15. What does Bayes' rule divide each local posterior by this time?",
)
def blind_classifier(blind_rule: object) -> None:
    rng = np.random.default_rng(0)
    cases = [(rng.dirichlet([4] * 3), rng.dirichlet([4] * 3, count)) for count in (1, 2, 4)]
    mistakes = {
        "Normalise the result.": lambda whole, votes: whole * votes.prod(axis=0),
        "That is eq. 17. These local posteriors hold no copy of the whole bag's evidence.": (
            lambda whole, votes: _with_global_power(1 - len(votes), whole, votes)
        ),
    }
    expect_function(blind_rule, lambda *terms: _with_global_power(1, *terms), cases, mistakes)


@exercise(
    "copies",
    hint="Work with the odds of the first class against the second. What does one copy do to them?",
)
def one_witness(copies: int) -> None:
    sure = next(n for n in range(100) if softmax(n * np.log([0.6, 0.4]))[0] >= 0.99)
    mistakes = {
        "That falls just short of 99%.": sure - 1,
        "The number of copies is whole: round up.": np.log(99) / np.log(1.5),
    }
    expect(copies, sure, mistakes)


@exercise("winner", "floored", hint="The paper's powers are a = 1, b = 1 and d = 0.")
def floor_alone(
    winner: str, floored: Floats, trap: Callable[[float], tuple[Floats, Floats, Ints]]
) -> None:
    terms = trap(1e-6)
    right = np.exp(Calibration(floor=0.01).apply(*terms))[0]
    expect(floored, right, {"That has no floor.": np.exp(combine(*terms))[0]})
    names = ["motorcycle", "clock", "chair"]
    expect(winner, int(right.argmax()), names=names, hint="Look at the largest entry of `floored`.")
