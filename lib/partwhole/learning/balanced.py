"""The SVM of our own methods: it has a bias, and weighs all classes the same.

It sees each vector less the training images' mean, scaled to a mean square length of one, and with
a constant 1 appended, whose weight is the bias. Those statistics and each sample's penalty follow
``GroupedLabels.weights``. Short vectors are used as they are, and long ones through Gram matrices.
"""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np

from partwhole.core.arrays import Bools, Floats
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.svm import fit_dual, fit_primal
from partwhole.learning.tuning import Choices, Learner, Settings, Tuned, tune

PENALTY = "C"  # its name among the settings
PENALTIES = (1.0, 0.3, 3.0, 10.0)
KERNEL_WEIGHTS = (0.3, 0.1, 1.0)
_TOLERANCE = 0.02
_SMALLEST_SPREAD = 1e-5  # of the vectors' mean square length; less is only rounding

# A kernel is known by several names, such as its channel and its term. Each name may have a weight.
Key = tuple[Hashable, ...]
Kernels = Mapping[Key, Floats]


class Primal(NamedTuple):
    """The scores are ``vectors @ weights + bias``."""

    weights: Floats
    bias: Floats


class Dual(NamedTuple):
    """The scores are ``sum(scales[key] * kernel_rows[key]) @ coefficients + bias``."""

    scales: dict[Key, float]
    coefficients: Floats
    bias: Floats


def _penalties(truth: GroupedLabels, settings: Settings) -> Floats:
    """In equal classes of independent images, each has the setting itself."""
    return settings[PENALTY] * truth.sizes.sum() * truth.weights


def _penalty_choices(penalty: float | None) -> Choices:
    return {PENALTY: PENALTIES if penalty is None else [penalty]}


def _spread(mean_square: float, square_of_mean: float) -> float:
    return max(mean_square - square_of_mean, _SMALLEST_SPREAD * mean_square) or 1.0


def solve_primal(vectors: Floats, truth: GroupedLabels, settings: Settings) -> Primal:
    """Train on (N, D) vectors, with these settings."""
    mean = truth.weights @ vectors
    mean_square = float(truth.weights @ np.square(vectors).sum(axis=1))
    scale = _spread(mean_square, float(mean @ mean)) ** -0.5
    features = np.ones((len(vectors), vectors.shape[1] + 1), np.float32)
    features[:, :-1] = scale * (vectors - mean)
    learned = fit_primal(features, truth.labels, _penalties(truth, settings), _TOLERANCE)
    weights = np.float32(scale) * learned[:-1]
    return Primal(weights, learned[-1] - mean @ weights)


def fit_explicit(
    vectors: Floats, truth: GroupedLabels, penalty: float | None, seed: int
) -> tuple[Primal, Settings]:
    """Choose the penalty, unless it is given, and train on all the (N, D) vectors."""

    def learner(settings: Settings, train: Bools) -> Floats:
        weights, bias = solve_primal(vectors[train], truth[train], settings)
        return vectors[~train] @ weights + bias

    tuned = tune(learner, _penalty_choices(penalty), truth, seed)
    weights, bias = solve_primal(vectors, truth, tuned.settings)
    return Primal(tuned.scale * weights, tuned.scale * (bias + tuned.offsets)), tuned.settings


def _shares(kernels: Kernels, settings: Settings) -> dict[Key, float]:
    """Each kernel's part in the sum: the product of its names' settings, scaled to a sum of one."""
    products = {key: float(np.prod([settings.get(name, 1) for name in key])) for key in kernels}
    return {key: product / sum(products.values()) for key, product in products.items()}


def solve_dual(
    kernels: Kernels, truth: GroupedLabels, settings: Settings, train: Bools
) -> tuple[Dual, Floats]:
    """Train on some samples of the (N, N) Gram matrices. With the model come the others' scores."""
    trained = truth[train]
    weights = np.zeros(len(truth), np.float32)
    weights[train] = trained.weights
    scales = {}
    mixed = np.zeros((len(trained), len(truth)), np.float32)
    for key, share in _shares(kernels, settings).items():
        rows = kernels[key][train]
        mean_square = float(weights @ kernels[key].diagonal())
        scales[key] = share / _spread(mean_square, float(weights[train] @ rows @ weights))
        rows *= scales[key]
        mixed += rows

    with_mean = mixed @ weights
    gram = mixed.compress(train, axis=1)
    gram -= with_mean
    gram -= with_mean[:, None] - weights[train] @ with_mean - 1  # the 1 is the bias's
    learned = fit_dual(gram, trained.labels, _penalties(trained, settings), _TOLERANCE)
    # Taking the mean off every training vector is the same as this change to the coefficients.
    coefficients = learned - weights[train, None] * learned.sum(axis=0)
    bias = learned.sum(axis=0) - with_mean @ coefficients
    return Dual(scales, coefficients, bias), mixed.compress(~train, axis=1).T @ coefficients + bias


def kernel_learner(kernels: Kernels, truth: GroupedLabels) -> Learner:
    """``solve_dual`` as ``tune`` takes it."""
    return lambda settings, train: solve_dual(kernels, truth, settings, train)[1]


def tune_kernels(kernels: Kernels, truth: GroupedLabels, penalty: float | None, seed: int) -> Tuned:
    """Choose the penalty and the weights. In each place of the keys, the first name's is one."""
    places = (list(dict.fromkeys(names)) for names in zip(*kernels, strict=True))
    weights = {name: KERNEL_WEIGHTS for names in places for name in names[1:]}
    choices = {**_penalty_choices(penalty), **weights}
    return tune(kernel_learner(kernels, truth), choices, truth, seed)


def fit_kernels(
    kernels: Kernels, truth: GroupedLabels, penalty: float | None, seed: int
) -> tuple[Dual, Settings]:
    """Choose the kernels' weights and the penalty, and train on all the samples."""
    tuned = tune_kernels(kernels, truth, penalty, seed)
    model, _ = solve_dual(kernels, truth, tuned.settings, np.ones(len(truth), bool))
    bias = tuned.scale * (model.bias + tuned.offsets)
    return Dual(model.scales, tuned.scale * model.coefficients, bias), tuned.settings
