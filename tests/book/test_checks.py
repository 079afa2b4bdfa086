"""The terms in which checks are written: what they accept, and what they say otherwise."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from partwhole.core.errors import InputError
from partwhole_book.checks import demand, exercise, expect, expect_function
from partwhole_book.checks._exercise import FaultyCheck
from partwhole_book.exercises import find, judge, rehearse

PARTS = ["back", "left wing", "tail"]
TABLE = np.array([[0, 0.75, 0.25], [0.5, 0, 0]])


def verdict(given, *arguments, compare=expect, **options):
    @exercise("answer", hint="Think again.")
    def check(answer):
        compare(answer, *arguments, **options)

    return judge(check, {"answer": given})


@pytest.mark.parametrize(
    ("given", "right"),
    [
        (25.0, 25),
        (np.array([25]), 25),
        ("25", 25),
        ((0, 4.243), [0, 6 / np.sqrt(2)]),
        ((0, 4.24), np.array([1e-17, 6 / np.sqrt(2)])),
        (1.0, 1.0049),
        (0.035, 0.0347),
        (1.23e-5, 1.2345e-5),
        (1e-9, 0.0),
        (Fraction(1, 3), 1 / 3),
        (np.inf, np.inf),
        (TABLE.ravel().tolist(), TABLE),
        (pd.DataFrame(TABLE), TABLE),
        (pd.Series([1, 2]), [1, 2]),
        ((n for n in (1, 2)), [1, 2]),
        ((7, 3), {3, 7}),
        ({np.int64(7), np.int64(3)}, {3, 7}),
        (np.array([7.0, 3.0]), {3, 7}),
        ([[5, 4, 6], (2, 1)], {frozenset({1, 2}), frozenset({4, 5, 6})}),
        (" Falls.", "falls"),
        ("yes", True),
        (np.False_, False),
        ({"b": 2, "a": 0.333}, {"a": 1 / 3, "b": 2}),
        (["Falls", 0.667], ("falls", 2 / 3)),
    ],
)
def test_a_fair_form_is_right(given, right):
    assert verdict(given, right).kind == "right"


@pytest.mark.parametrize(
    ("given", "right", "hint"),
    [
        (32751, 32752, "Think again"),
        (0.0, 1e-4, "Think again"),
        (0.72, 0.731, "close"),
        (-2, 2, "sign"),
        (73.1, 0.731, "per cent"),
        (TABLE.T, TABLE, "swapped"),
        ([1, 2], 3, "one number"),
        ("many", 3, "one number"),
        (np.nan, 0.5, "not finite"),
        (1.0, np.inf, "Think again"),
        ((7, 3), [3, 7], "Think again"),
        ([3, 3, 7], {3, 7}, "Think again"),
        ([], {3, 7}, "Think again"),
        ("rises", "falls", "Think again"),
        ("no", True, "Think again"),
        (len, 3, "one number"),
    ],
)
def test_a_wrong_answer_gets_a_hint(given, right, hint):
    kind, message = verdict(given, right)
    assert kind == "wrong" and hint in message


def test_names_and_indices_are_alike():
    for given in (["Tail", "left_wing"], (2, 1), {"tail", 1}):
        assert verdict(given, {1, 2}, names=PARTS).kind == "right"
        assert verdict(given, {"tail", "left wing"}, names=PARTS).kind == "right"
    assert verdict(["tail", "back"], {1, 2}, names=PARTS).kind == "wrong"


def test_a_likely_mistake_gets_its_own_hint_and_no_answer():
    assert verdict(0.622, 0.731, {"Divide by T.": 0.62246}).message == "**Not yet.** Divide by T."


def test_a_tolerance_replaces_the_three_digits():
    assert verdict(31, 30, within=1.5).kind == "right"
    assert verdict(0.7311, 0.731, within=1e-6).kind == "wrong"


def spoils_its_argument(x):
    x *= 2
    return x


@pytest.mark.parametrize(
    ("given", "kind", "said"),
    [
        (lambda x: x + x, "right", "Right"),
        (spoils_its_argument, "right", "Right"),
        (lambda x: x**2, "wrong", "Not the square"),
        (lambda x: x + 2, "wrong", "Think again"),
        (4, "wrong", "is a function"),
        (lambda x: ..., "unanswered", "Fill in `answer`"),
        (lambda x: x * ..., "unanswered", "Fill in `answer`"),
        (lambda x: None, "unanswered", "`return`"),
        (lambda x: x[5], "error", "IndexError"),
        (lambda: 0, "error", "TypeError"),
    ],
)
def test_a_function_is_tried_on_its_cases(given, kind, said):
    cases = [np.array([2.0]), np.array([3.0, 1.0])]
    mistakes = {"Not the square.": np.square}
    got = verdict(given, lambda x: 2 * x, cases, mistakes, compare=expect_function)
    assert got.kind == kind and said in got.message


@exercise("factor", hint="Divide.")
def divisor(factor, number):
    demand(number % factor == 0, "It leaves a remainder.")


@pytest.mark.parametrize("variables", [{}, {"factor": ...}, {"factor": [1, ...]}, {"factor": 3}])
def test_a_missing_answer_or_cell_is_reported(variables):
    assert judge(divisor, variables).kind == "unanswered"


def test_a_rehearsal_finds_each_kind_of_misjudgement():
    rehearse(divisor, {"factor": 3, "number": 12}, ["factor = 5"], ["factor = 4"])
    for number, culprit in ((8, "the solution"), (6, "factor = 4"), (60, "factor = 5")):
        with pytest.raises(FaultyCheck, match=culprit):
            rehearse(divisor, {"factor": 3, "number": number}, ["factor = 5"], ["factor = 4"])


def test_an_exercise_must_be_tried_on_a_wrong_answer():
    with pytest.raises(FaultyCheck, match="at least one"):
        rehearse(divisor, {"factor": 3, "number": 12}, wrong=[])


def test_an_unknown_exercise_is_named():
    with pytest.raises(InputError, match=r"nowhere\.nothing"):
        find("nowhere.nothing")
