"""Checks for the third assignment: audit a published claim."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from scipy import stats

from partwhole.core.arrays import Floats, Ints
from partwhole_book.checks import exercise, expect, expect_function
from partwhole_book.experiments.accuracy import TRAINING
from partwhole_book.experiments.statistics import Records, difference

Function = Callable[..., Any]
SIZE = 20
TRUTH = np.array([0, 0, 0, 1, 1, 1, 1])
LINES = np.array([[-1, 0, 1, -1, 1, 1, 0], [0, -1, 0, 0, 0, -1, 1]])


def _verdict(gain: float, margin: float, claimed: float) -> str:
    low, high = gain - margin, gain + margin
    outcomes = {"not shown": low <= 0, "smaller": high < claimed, "larger": low > claimed}
    return next((outcome for outcome, holds in outcomes.items() if holds), "as claimed")


@exercise(
    "verdict",
    hint="Work out the interval's two ends. Compare them with zero first, and then with the claim.",
)
def rule(verdict: Function) -> None:
    cases = [(2, 0.5, 2.2), (2, 0.5, 3), (2, 0.5, 1), (1, 3, 2), (-2, 0.5, 1), (0.5, 0.5, 2)]
    mistakes = {
        "An interval that holds zero shows nothing, even if it holds the claim too.": (
            lambda g, m, claimed: "as claimed" if abs(g - claimed) <= m else _verdict(g, m, claimed)
        )
    }
    expect_function(verdict, _verdict, cases, mistakes)


def _table(lines: Ints, truth: Ints, skipped: int = TRAINING) -> list[list[float]]:
    return [
        [100 * np.mean(line[(truth == k) & (line != skipped)] == k) for k in np.unique(truth)]
        for line in lines
    ]


@exercise(
    "by_species",
    "refined_score",
    hint="For each split and species, divide the right answers by the test images.",
)
def accuracies(by_species: Function, refined_score: float, records: Records) -> None:
    mistakes = {"You count training images as errors.": lambda x, y: _table(x, y, skipped=-2)}
    expect_function(by_species, _table, [(LINES, TRUTH)], mistakes)
    hint = "The function is right. Apply it to `refined` and `truth`, and average the whole table."
    expect(refined_score, records["xie.refined"].scores(SIZE).mean(), hint=hint, within=0.051)


@exercise("is_fair", "fair", hint="Look only at where the tables hold -1.")
def fairness(is_fair: Function, fair: bool) -> None:
    lopsided = np.array([[-1, -1, 1, 0, 1, 1, 0], LINES[1]])
    other_answers = np.where(LINES == TRAINING, TRAINING, 1)
    for first, second, right, hint in (
        (LINES, other_answers, True, "Two methods may give different answers on the same splits."),
        (lopsided, lopsided, False, "Count each species' training images, not only their total."),
        (LINES, LINES[::-1], False, "The two must have the same training images in each split."),
        (LINES[[0, 1, 0]], LINES[[0, 1, 0]], False, "Yours lets a repeated split through."),
    ):
        expect(is_fair(first.copy(), second.copy(), TRUTH.copy(), 1), right, hint=hint)
    expect(fair, True, hint="The function is right. Call it with a size of 20.")


def _interval(values: Floats, ddof: int = 1) -> tuple[float, float]:
    return values.mean(), stats.t.ppf(0.975, len(values) - 1) * stats.sem(values, ddof=ddof)


@exercise(
    "interval",
    "over_splits",
    "over_species",
    hint="The margin is t times the sample deviation, over the root of n.",
)
def intervals(interval: Function, over_splits: Any, over_species: Any, records: Records) -> None:
    mistakes = {
        "NumPy divides by n unless you pass `ddof=1`.": lambda x: _interval(x, ddof=0),
        "With few values, t is well above 1.96.": lambda x: (x.mean(), 1.96 * stats.sem(x)),
    }
    expect_function(interval, _interval, [np.array([1.0, 4, 2, 7])], mistakes)
    better, worse = records["xie.refined"], records["xie.naive"]
    by_split = _interval(better.scores(SIZE) - worse.scores(SIZE))
    by_species = difference(better, worse, SIZE)
    swapped = "One gain a split comes from averaging along axis 1, and one a species along axis 0."
    hint = "`interval` is right. Give it the averages of the table of refined less naive."
    expect(over_splits, by_split, {swapped: by_species}, hint=hint, within=0.0051)
    expect(over_species, by_species, {swapped: by_split}, hint=hint, within=0.0051)


def _exact_p(values: Floats) -> float:
    sums = np.array(list(product((-1, 1), repeat=len(values)))) @ values
    return float(np.mean(abs(sums) >= abs(values.sum())))


@exercise(
    "sign_flip",
    hint="Draw a table of signs, with a row for each trial and a column for each value.",
)
def signs(sign_flip: Function) -> None:
    samples = ([3.0, -1, 4, 1, -5, 9, 2, 6], [2.0, 7, -1, -8, 2, 8], [1.0, 2, 4])
    cases = [(np.array(values), np.random.default_rng(0)) for values in samples]
    mistakes = {"Count both sides of zero.": lambda values, _: _exact_p(values) / 2}
    expect_function(sign_flip, lambda values, _: _exact_p(values), cases, mistakes, within=0.02)


@exercise("finding", hint="The claimed gain is the difference between the paper's two accuracies.")
def judgement(finding: str, records: Records, paper_naive: float, paper_refined: float) -> None:
    gain = difference(records["xie.refined"], records["xie.naive"], SIZE)
    expect(finding, _verdict(*gain, paper_refined - paper_naive))


@exercise("explained", hint="Divide one gain over the baseline by the other.")
def control(explained: float, records: Records) -> None:
    names = ("xie.baseline", "xie.control.voronoi", "xie.refined")
    low, middle, high = (records[name].scores(SIZE).mean() for name in names)
    mistakes = {"That compares accuracies. Subtract the baseline's from both.": middle / high}
    expect(explained, (middle - low) / (high - low), mistakes, within=0.0051)
