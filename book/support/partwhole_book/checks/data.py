"""Checks for "The data, and how to keep score"."""

import numpy as np

from partwhole.core.arrays import Ints
from partwhole_book.checks import exercise, expect, expect_function
from partwhole_book.experiments.accuracy import TRAINING, class_mean

GIANT = 400  # images in a class


@exercise(
    "lazy_overall",
    "lazy_mean",
    hint="Count the right answers among the test images. Then score each class by itself.",
)
def lazy(lazy_overall: float, lazy_mean: float) -> None:
    mistakes = {
        "Training images are not scored. Leave them out of both counts.": 100 * 798 / 9144,
        "Thirty of the motorcycles are training images.": 100 * 798 / 6084,
    }
    expect(lazy_overall, 100 * 768 / 6084, mistakes)
    expect(lazy_mean, 100 / 102, {"The backgrounds count as a class too.": 100 / 101})


@exercise(
    "noise", hint="Find the variance of one class's accuracy. Variances of independent terms add."
)
def small_classes(noise: object) -> None:
    expect_function(
        noise,
        lambda counts: 100 * np.sqrt(np.sum(0.25 / counts)) / len(counts),
        cases=[np.array([1, 4, 100]), np.array([2, 10, 10, 50, 700])],
        mistakes={
            "That is the noise of the overall accuracy. Here each class weighs the same.": (
                lambda counts: 100 * np.sqrt(0.25 / counts.sum())
            ),
            "Add the classes' variances, not their standard deviations.": (
                lambda counts: 100 * np.sqrt(0.25 / counts).mean()
            ),
        },
    )


@exercise(
    "narrowing", hint="Write the variance of a difference with its covariance term, and without."
)
def pairing(narrowing: object) -> None:
    expect_function(
        narrowing,
        lambda rho: np.sqrt(1 - rho),
        cases=[0.0, 0.5, 0.96],
        mistakes={
            "That is the ratio of the variances, not of the widths.": lambda rho: 1 - rho,
            "In a difference, the covariance is subtracted.": lambda rho: np.sqrt(1 + rho),
        },
    )


@exercise(
    "prediction",
    "small_overall",
    "small_mean",
    hint="Keep the images that are tested and whose class has at most 400 images.",
)
def without_giants(
    prediction: str, small_overall: float, small_mean: float, predicted: Ints, labels: Ints
) -> None:
    small = np.bincount(labels)[labels] <= GIANT
    kept = small & (predicted[0] != TRAINING)
    right = predicted[0] == labels
    mistakes = {"Training images, marked -1, must not count as errors.": 100 * right[small].mean()}
    expect(small_overall, 100 * right[kept].mean(), mistakes)
    expect(small_mean, class_mean(labels[kept], predicted[0][kept]))
    expect(prediction, "overall", hint="Compare your two scores with the table's first split.")
