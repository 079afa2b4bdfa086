"""Checks for "Results: Tables 1 to 6"."""

from collections.abc import Sequence

import numpy as np

from partwhole.core.arrays import Floats
from partwhole_book.checks import exercise, expect, expect_function
from partwhole_book.experiments.results import Results
from partwhole_book.experiments.statistics import class_scores


@exercise(
    "whole_only",
    "each_region",
    hint="Count the words that each bird's new block holds, and those that the two share.",
)
def votes(whole_only: float, each_region: float) -> None:
    expect(whole_only, 0.9, {"Divide by the lengths of both supervectors.": 18.0})
    mistakes = {
        "That is the value for two regions. The third has a cosine too.": 0.5,
        "After the blocks, scale the whole: three unit blocks have a squared length of 3.": 1.9,
        "The two whole birds share only nine of their ten words.": 2 / 3,
    }
    expect(each_region, 1.9 / 3, mistakes)


@exercise(
    "matching",
    hint="Which weights give the old scores on the new vectors? What is their squared length?",
)
def penalty(matching: object) -> None:
    mistakes = {
        "The first term holds the *square* of the weights' length.": lambda c, s: c / s,
        "Longer vectors need shorter weights, so the first term shrinks.": lambda c, s: c * s**2,
    }
    expect_function(matching, lambda c, s: c / s**2, [(10.0, 2.0), (3.0, 0.1)], mistakes)


@exercise("mixed_up", hint="Add the table to its transpose, and leave out the diagonal.")
def hardest_pair(mixed_up: object, M: Floats, species: Sequence[str]) -> None:
    def largest(table: Floats) -> set[int]:
        return set(divmod(int(table.argmax()), len(table)))

    errors = M - np.diag(M.diagonal())
    mistakes = {"That is the largest mistake in one direction. Add both.": largest(errors)}
    expect(mixed_up, largest(errors + errors.T), mistakes, names=species)


@exercise(
    "prediction",
    "losers",
    hint="Compare the two arrays of `class_scores`, species by species, and count.",
)
def every_species(prediction: str, losers: int, results: Results) -> None:
    parts, cells = (class_scores(results.ours[f"xie.{name}"], 20) for name in ("gpp40", "baseline"))
    count = int((parts < cells).sum())
    expect(losers, count, {"Those are the species that gain.": int((parts > cells).sum())})
    outcome = "under 10" if count < 10 else "10 to 50" if count <= 50 else "over 50"
    expect(prediction, outcome, hint="Compare your prediction with your count.")
