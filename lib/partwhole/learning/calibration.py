"""Temperature scaling: turning scores into a confidence, with all classes equally likely."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from partwhole.core.arrays import Floats, Ints
from partwhole.learning.groups import GroupedLabels

Bounds = tuple[float | None, float | None]

# Of the inverse temperature, for scores that have a deviation of one.
_INVERSE_TEMPERATURES = (0.01, 100)
_SMALLEST_DEVIATION = 1e-9


def fit_softmax(
    terms: Floats,
    labels: Ints,
    weights: Floats,
    sample_size: float,
    start: Sequence[float],
    bounds: Sequence[Bounds],
    offsets: Floats | float = 0.0,
) -> tuple[float, Floats]:
    """The least cross-entropy of ``softmax(offsets + terms @ factors)``, and those factors.

    Parameters
    ----------
    terms : (samples, classes, k) array
    labels : (samples,) int array
    weights : (samples,) array
        They sum to one.
    sample_size : float
        How many independent samples those are worth. The labels are smoothed by one over two more
        than that, which keeps the factors finite when every answer is right.
    start, bounds : sequences of length k
    offsets : (samples, classes) array or float
    """
    classes = terms.shape[1]
    smoothing = 1 / (sample_size + 2)
    targets = (1 - smoothing) * np.eye(classes)[labels] + smoothing / classes

    def loss_and_gradient(factors: Floats) -> tuple[float, Floats]:
        logs = scipy.special.log_softmax(offsets + terms @ factors, axis=1)
        errors = weights[:, None] * (np.exp(logs) - targets)
        return -weights @ (targets * logs).sum(axis=1), np.einsum("nc,nck->k", errors, terms)

    fit = scipy.optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds)
    return float(fit.fun), fit.x


class Scaling(NamedTuple):
    """``softmax(inverse_temperature * (scores + offsets))`` has the cross-entropy ``loss``."""

    inverse_temperature: float
    offsets: Floats
    loss: float


def deviation(scores: Floats) -> float:
    """How far an image's scores typically lie from their mean."""
    return max(float(np.sqrt(scores.var(axis=1).mean())), _SMALLEST_DEVIATION)


def fit_temperature(scores: Floats, truth: GroupedLabels, sizes: Ints | None = None) -> Scaling:
    """Temperature scaling with label smoothing, on held-out images.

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
    log_sizes = np.zeros(truth.classes) if sizes is None else np.log(sizes) - np.log(sizes).mean()
    terms = np.stack(np.broadcast_arrays(scores.astype(float) / unit, log_sizes), axis=-1)
    bounds = [_INVERSE_TEMPERATURES, (None, None)]
    loss, (of_scores, of_sizes) = fit_softmax(
        terms, truth.labels, truth.weights, truth.effective_size, [1, 0], bounds
    )
    inverse_temperature = float(of_scores / unit)
    return Scaling(inverse_temperature, of_sizes * log_sizes / inverse_temperature, loss)
