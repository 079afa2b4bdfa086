"""Temperature scaling: turning scores into a confidence, with all classes equally likely."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.learning.folds import folds
from partwhole.learning.groups import GroupedLabels

# Of the inverse temperature, for scores that have a deviation of one.
_SHARPNESS_RANGE = (0.01, 100)
_SMALLEST_DEVIATION = 1e-9


class Scaling(NamedTuple):
    """``softmax(sharpness * (scores + offsets))`` has the cross-entropy ``loss``."""

    sharpness: float
    offsets: Floats
    loss: float


def deviation(scores: Floats) -> float:
    """How far an image's scores typically lie from their mean."""
    return max(float(np.sqrt(scores.var(axis=1).mean())), _SMALLEST_DEVIATION)


def fit_scaling(scores: Floats, truth: GroupedLabels, sizes: Ints | None = None) -> Scaling:
    """The inverse temperature under which held-out images' labels are likeliest.

    Parameters
    ----------
    scores : (images, classes) array
        Of images that the classifier did not learn from.
    truth : GroupedLabels
        Of those images. Its weights make the classes count the same.
    sizes : (classes,) int array, optional
        Of the classes in training. A classifier favours its large classes, so each class then gets
        an offset too: the logarithm of its size, times one factor that is fitted.

    Returns
    -------
    Scaling
    """
    unit = deviation(scores)
    standard = scores.astype(float) / unit
    log_sizes = np.zeros(truth.classes) if sizes is None else np.log(sizes) - np.log(sizes).mean()
    # Label smoothing keeps the sharpness finite when every answer is right.
    smoothing = 1 / (truth.effective_size + 2)
    targets = (1 - smoothing) * np.eye(truth.classes)[truth.labels] + smoothing / truth.classes

    def loss_and_gradient(factors: Floats) -> tuple[float, Floats]:
        logs = log_softmax(factors[0] * standard + factors[1] * log_sizes, axis=1)
        errors = truth.weights[:, None] * (np.exp(logs) - targets)
        gradient = np.array([(errors * standard).sum(), (errors * log_sizes).sum()])
        return -truth.weights @ (targets * logs).sum(axis=1), gradient

    fit = minimize(loss_and_gradient, [1, 0], jac=True, bounds=[_SHARPNESS_RANGE, (None, None)])
    sharpness = float(fit.x[0] / unit)
    return Scaling(sharpness, fit.x[1] * log_sizes / sharpness, float(fit.fun))


def calibration_split(labels: Ints, seed: int) -> Bools:
    """Two thirds of each class learn a trial model, and the rest calibrate its confidence."""
    return folds(labels, 3, seed)[0]
