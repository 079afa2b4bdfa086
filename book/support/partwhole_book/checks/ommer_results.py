"""Checks for "Results, and the tree of classes"."""

import numpy as np

from partwhole_book.checks import exercise, expect, expect_function
from partwhole_book.experiments.accuracy import TRAINING
from partwhole_book.experiments.records import Record


@exercise(
    "cat_to_dog",
    hint="Turn the counts into probabilities by eq. 19 first, each row by its own class's size.",
)
def distance_by_hand(cat_to_dog: float) -> None:
    mistakes = {
        "Count the mistakes in both directions.": 1.7,
        "That is how much the two are confused. Eq. 20 subtracts it from a constant.": 0.4,
        "Eq. 20 adds the two directions, and does not average them.": 1.8,
    }
    expect(cat_to_dog, 1.6, mistakes)


@exercise(
    "merge_cost", hint="Find the merged cluster's mean. How far does each old mean lie from it?"
)
def ward_cost(merge_cost: object) -> None:
    def growth(m: int, n: int, gap: float) -> float:
        return float((m + n) * np.repeat([0, gap], [m, n]).var())

    mistakes = {
        "That holds for two single points only.": lambda m, n, gap: gap**2 / 2,
        "That is D, which is twice the cost.": lambda *sizes: 2 * growth(*sizes),
    }
    expect_function(merge_cost, growth, [(1, 1, 2.0), (2, 5, 3.0), (4, 4, 0.5)], mistakes)


@exercise(
    "rescued",
    "lost",
    hint="`full.predictions(30)[0]` holds the first split's answers. Compare it with `truth`.",
)
def rescued_and_lost(rescued: int, lost: int, bag: Record, full: Record) -> None:
    by_bag, by_model = (
        set(np.flatnonzero(record.predictions(30)[0] == record["labels"])) for record in (bag, full)
    )
    right = len(by_model - by_bag), len(by_bag - by_model)
    mistakes = {
        "The two counts are swapped.": right[::-1],
        "Leave out the images that both get right.": (len(by_model), len(by_bag)),
    }
    expect((rescued, lost), right, mistakes)


@exercise(
    "follows",
    "same_answer",
    hint="Compare the first line of the two records' predictions, on the test images only.",
)
def following_the_bag(
    follows: str, same_answer: float, bag: Record, full: Record, leaves: Record
) -> None:
    predicted = bag.predictions(30)[0]
    tested = predicted != TRAINING
    flat, whole = (record.predictions(30)[0] == predicted for record in (leaves, full))
    mistakes = {"The training images agree too, in being marked -1. Leave them out.": flat.mean()}
    expect(same_answer, flat[tested].mean(), mistakes)
    word = "less" if flat[tested].mean() < whole[tested].mean() else "more"
    expect(follows, word, hint="Measure the same share for `full`, and compare.")
