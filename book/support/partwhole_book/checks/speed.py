"""Checks for "Speed"."""

import numpy as np

from partwhole.core.arrays import Floats, Ints
from partwhole.xie import distance_maps
from partwhole_book.checks import exercise, expect, expect_function


@exercise(
    "overall",
    "ceiling",
    hint="Take a run of 100 seconds, and work out how long it takes afterwards.",
)
def amdahl(overall: float, ceiling: float) -> None:
    mistakes = {
        "Speed-ups do not scale with the share. Add up the new times.": 1.6,
        "That is the new time over the old. A speed-up is its reciprocal.": 0.7,
    }
    expect(overall, 1 / 0.7, mistakes)
    expect(ceiling, 1 / 0.6, {"It is the other steps' share that remains.": 1 / 0.4})


@exercise(
    "test_rows",
    hint="A test image is scored by its products with the training images. Try `np.ix_`.",
)
def shared_gram(test_rows: Floats, gram: Floats, train: Ints, test: Ints) -> str:
    mistakes = {
        "Those are the test images' products with each other.": gram[np.ix_(test, test)],
        "Keep only the training images' columns.": gram[test],
    }
    expect(test_rows, gram[np.ix_(test, train)], mistakes)
    return "The products among the test images are never read."


@exercise(
    "squared_distances",
    hint="Multiply out the square of a difference. Where in the Gram matrix is each term?",
)
def cosines_backward(squared_distances: object) -> None:
    def right(gram: Floats) -> Floats:
        return gram.diagonal()[:, None] + gram.diagonal() - 2 * gram

    points = np.array([[0.0, 1.0], [3.0, 5.0], [-2.0, 1.0]])
    mistakes = {
        "That holds only for vectors of length one.": lambda gram: 2 - 2 * gram,
        "The mixed term occurs twice.": lambda gram: right(gram) + gram,
    }
    expect_function(squared_distances, right, [(points @ points.T,)], mistakes)


@exercise(
    "prediction",
    "dearer",
    hint="Call `bucket_distances` with the new step penalty, and a width of 0.1.",
)
def dearer_steps(prediction: str, dearer: Floats, intensity: Floats, start: tuple[int, int]) -> str:
    (exact,) = distance_maps(intensity, np.array([start], float), step_penalty=0.1)
    expect(dearer, exact.astype(float))
    expect(prediction, "vanish", hint="Can a step now end in the bucket in which it began?")
    return "What counts is the width against the cheapest step."
