"""Checks for the first assignment: a bag-of-words classifier from nothing."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.cluster.vq import vq
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, recall_score

from partwhole.core.arrays import Floats, Ints, Pixels
from partwhole_book.checks import demand, exercise, expect, expect_function

Function = Callable[..., Any]
PRECISE = 1e-5
WORD_MAPS = [(np.array([[0, 2, 2], [1, 2, 0]]), 5), (np.arange(35).reshape(5, 7) ** 2 % 3, 3)]


def _noise(*shape: int, seed: int = 0) -> Pixels:
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def _windows(image: Pixels, size: int, step: int) -> Pixels:
    return sliding_window_view(image, (size, size, 3))[::step, ::step, 0]


@exercise(
    "cut_patches",
    hint="List the rows and the columns at which a patch starts, and slice the image at each pair.",
)
def patches(cut_patches: Function) -> None:
    mistakes = {
        "A patch that just fits, against the bottom or the right edge, counts too.": (
            lambda image, size, step: _windows(image[:-1, :-1], size, step)
        )
    }
    cases = [(_noise(10, 13, 3), 4, 3), (_noise(9, 7, 3), 2, 4)]
    expect_function(cut_patches, _windows, cases, mistakes)


def _described(patches: Pixels, weight: float = 5, axes: tuple[int, int] = (0, 1)) -> Floats:
    def one(patch: Floats) -> list[float]:
        changes = [weight * abs(np.diff(patch.mean(axis=2), axis=axis)).mean() for axis in axes]
        return [*patch.mean(axis=(0, 1)), *changes]

    return np.array([one(patch / 255) for patch in patches])


@exercise(
    "describe",
    hint="Average over axes 1 and 2, which run over a patch's pixels. `np.diff` gives differences.",
)
def descriptors(describe: Function) -> None:
    mistakes: dict[str, Function] = {
        "Multiply the last two numbers by 5.": partial(_described, weight=1),
        "The last two numbers are swapped: downwards comes first.": partial(
            _described, axes=(1, 0)
        ),
        "Divide the values by 255 first.": lambda patches: 255 * _described(patches),
    }
    expect_function(describe, _described, [_noise(3, 4, 4, 3), _noise(2, 6, 6, 3)], mistakes)


def _nearest(descriptors: Floats, codebook: Floats) -> Ints:
    return vq(descriptors, codebook)[0]


def _moved(descriptors: Floats, codebook: Floats, unused: float | None = None) -> Floats:
    given = np.eye(len(codebook))[_nearest(descriptors, codebook)].T
    counts = given.sum(axis=1, keepdims=True)
    means = given @ descriptors / np.maximum(counts, 1)
    return np.where(counts > 0, means, codebook if unused is None else unused)


@exercise(
    "nearest_word",
    "improve",
    hint="In `improve`, each word in use becomes the mean of the descriptors nearest to it.",
)
def k_means(nearest_word: Function, improve: Function) -> None:
    rng = np.random.default_rng(0)
    far_word = np.full((1, 3), -9.0)
    cases = [(rng.random((30, 3)), np.vstack([far_word, rng.random((4, 3))]))]
    by_product = {"The largest dot product is not the nearest.": lambda x, a: (x @ a.T).argmax(1)}
    hint = "In `nearest_word`, take the smallest distance along the axis of the words."
    expect_function(nearest_word, _nearest, cases, by_product, hint=hint)
    mistakes: dict[str, Function] = {
        "A word that was given nothing became NaN. Keep it.": partial(_moved, unused=np.nan),
        "A word that was given nothing went to zero. Keep it.": partial(_moved, unused=0),
    }
    expect_function(improve, _moved, cases, mistakes, within=PRECISE)


def _bag(word_map: Ints, count: int) -> Floats:
    return np.eye(count)[word_map].mean(axis=(0, 1))


@exercise("bag_of", hint="Count each word from 0 to `count - 1`, even those that do not occur.")
def bags(bag_of: Function) -> None:
    mistakes = {
        "Those are counts. Divide by the number of patches.": lambda m, n: _bag(m, n) * m.size,
        "`len` counts the map's rows, not its patches.": lambda m, n: _bag(m, n) * m.shape[1],
    }
    expect_function(bag_of, _bag, WORD_MAPS, mistakes)


def _ridge(bags: Floats, labels: Ints, penalty: float) -> Floats:
    targets = labels[:, None] == np.unique(labels)
    return Ridge(penalty, fit_intercept=False).fit(bags, targets).coef_.T


@exercise(
    "fit_weights",
    hint="The gradient is linear in W. Gather its terms in W, and use `np.linalg.solve`.",
)
def weights(fit_weights: Function) -> None:
    rng = np.random.default_rng(0)
    cases = [(rng.random((9, 4)), np.arange(9) % 3, penalty) for penalty in (0.3, 2.0)]
    mistakes = {
        "The penalty is missing.": lambda x, y, penalty: _ridge(x, y, 1e-12),
        "Both terms of the gradient have a factor of 2.": lambda x, y, p: _ridge(x, y, 2 * p),
    }
    expect_function(fit_weights, _ridge, cases, mistakes)


def _class_mean(truth: Ints, predicted: Ints) -> float:
    return 100 * recall_score(truth, predicted, labels=np.unique(truth), average="macro")


@exercise("class_mean", hint="Score each class on its own images, and then average those scores.")
def scoring(class_mean: Function) -> None:
    cases = [
        (np.array([0, 0, 0, 0, 1]), np.array([0, 0, 0, 1, 0])),
        (np.array([0, 2, 2, 2]), np.array([0, 1, 2, 0])),
    ]
    plain = {"That lets a large class count for more.": lambda *both: 100 * accuracy_score(*both)}
    expect_function(class_mean, _class_mean, cases, plain)


def _tinted(labels: Ints, seed: int) -> list[Pixels]:
    """Noise in which the class's colour is brighter."""
    tints = (100 * np.eye(3)).astype(np.uint8)
    return list(_noise(len(labels), 44, 44, 3, seed=seed) // 2 + tints[labels, None, None])


def _word_maps(classify: Function, train: list[Pixels], labels: Ints, new: Any) -> set:
    """Every word map that `classify` makes on the way."""
    seen = set()

    def spy(word_map: Ints, count: int) -> Floats:
        seen.add(np.asarray(word_map).tobytes())
        return _bag(word_map, count)

    classify(train, labels, new, pool=spy)
    return seen


@exercise(
    "classify",
    "score",
    hint="Learn the codebook, pool each known image, fit the weights, and score the new images.",
)
def classifier(
    classify: Function,
    score: float,
    train_images: list[Pixels],
    train_labels: Ints,
    test_images: list[Pixels],
    test_labels: Ints,
) -> None:
    labels = np.arange(9) % 3
    train, new = _tinted(labels, seed=1), _tinted(labels[::-1], seed=2)
    hint = "Yours cannot yet tell red, green and blue images apart. Return one label a new image."
    expect(classify(train, labels, new), labels[::-1], hint=hint)
    alone, together = (_word_maps(classify, train, labels, n) for n in (new[:1], new))
    demand(alone, "Call `pool` on each word map, so that another pooling can be passed in.")
    demand(
        alone <= together,
        "Your words change with the new images. Learn them from the known ones, and seed the draw.",
    )
    measured = _class_mean(test_labels, classify(train_images, train_labels, test_images))
    hint = "`classify` works. Train it on the training images, and score it on the test images."
    expect(score, measured, hint=hint, within=0.5)


@exercise(
    "prediction",
    "with_bags",
    hint="Train on `drawn_train`, and compare the answers with `drawn_test_labels`.",
)
def blindness(prediction: str, with_bags: float) -> None:
    expect(with_bags, 100 / 3, within=25)
    hint = "Compare your prediction with what you measured. How do the three classes' bags differ?"
    expect(str(prediction).lower().removeprefix("near "), "chance", hint=hint)


def _quarters(word_map: Ints, count: int, order: tuple[int, ...] = (0, 1, 2, 3)) -> Floats:
    rows, columns = np.indices(word_map.shape)
    quarter = 2 * (rows >= len(word_map) // 2) + (columns >= word_map.shape[1] // 2)
    return np.concatenate([_bag(word_map[quarter == k][None], count) for k in order])


@exercise(
    "quarter_bags",
    "with_quarters",
    hint="Cut at `rows // 2` and `columns // 2`, and make a bag of each quarter.",
)
def quarters(quarter_bags: Function, with_quarters: float) -> None:
    mistakes = {"Reading order has the top right second.": partial(_quarters, order=(0, 2, 1, 3))}
    expect_function(quarter_bags, _quarters, WORD_MAPS, mistakes)
    hint = "The function is right, so the score should be high. Did you pass it as `pool`?"
    expect(with_quarters, 100.0, hint=hint, within=15)
