"""LIBLINEAR's default model: one class against the rest, squared hinge loss, no bias.

For each class, with y = 1 for its samples and -1 for the others, the weights w minimise ::

    |w|^2 / 2 + sum_n penalty_n * max(0, 1 - y_n w . x_n)^2

The penalty is one number, or one for each sample.

The dual is solved by coordinate descent, as in LIBLINEAR, but for all classes at once and a block
of samples at a time, so that nearly all the work is one product of matrices.
"""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from partwhole.core.arrays import Bools, Floats, Ints, Numbers
from partwhole.core.compiled import compiled
from partwhole.core.parallel import spans
from partwhole.learning.kernels import SLAB, add_gram
from partwhole.learning.sparse import SparseRows, add_product, aligned_zeros, sparse_rows

BLOCK = 192  # samples
MAX_PASSES = 1000
GRAM_LIMIT = 20_000  # samples; their Gram matrix takes 1.6 GB

Penalty = float | Floats
# Given a block of samples, its own Gram matrix and its present scores.
_Lookup = Callable[[Ints], tuple[Floats, Floats]]
# Given a block of samples and the changes of their coefficients, bring the scores up to date.
_Update = Callable[[Ints, Floats], None]


@compiled
def _sweep_block(
    gram: Floats, scores: Floats, signs: Floats, coefficients: Floats, ridges: Floats
) -> Floats:
    """Minimise the dual exactly in each sample of a block in turn. Returns the changes."""
    changes = np.zeros_like(coefficients)
    for i in range(len(gram)):
        change = changes[i]
        ridge = ridges[i]
        curvature = np.float32(gram[i, i] + ridge)
        for c in range(signs.shape[1]):
            alpha = signs[i, c] * coefficients[i, c]
            gradient = signs[i, c] * scores[i, c] - np.float32(1) + np.float32(ridge) * alpha
            change[c] = signs[i, c] * max(-gradient / curvature, -alpha)
        for j in range(i + 1, len(gram)):
            product = gram[i, j]
            later_scores = scores[j]
            for c in range(signs.shape[1]):
                later_scores[c] += product * change[c]
    return changes


def _add_rows(scores: Floats, changes: Floats, gram: Floats, block: Ints) -> None:
    """``scores += changes.T @ gram[block]``. Most changes are zero."""
    starts, places, amounts = sparse_rows(changes.T)
    add_product(scores, SparseRows(starts, block.astype(np.uint32)[places], amounts), gram)


@compiled
def _copy_block(gram: Floats, samples: Ints, out: Floats) -> Floats:
    """``gram[np.ix_(samples, samples)]``, written into ``out``."""
    for i in range(len(samples)):
        line = gram[samples[i]]
        target = out[i]
        for j in range(len(samples)):
            target[j] = line[np.uint32(samples[j])]
    return out


def _among(gram: Floats, samples: Ints) -> Floats:
    """The Gram matrix of some of the samples."""
    return _copy_block(gram, samples, aligned_zeros(len(samples), len(samples)))


def _descend(
    lookup: _Lookup, update: _Update, labels: Ints, penalty: Penalty, tolerance: float
) -> Floats:
    """Pass over the samples in random blocks until they settle. Returns y * alpha, (N, classes)."""
    signs = np.where(labels[:, None] == np.arange(labels.max() + 1), 1, -1).astype(np.float32)
    coefficients = np.zeros_like(signs)
    ridges = np.ones(len(labels)) / (2 * penalty)  # what the squared loss adds to the diagonal
    rng = np.random.default_rng(0)
    for _ in range(MAX_PASSES):
        order = rng.permutation(len(labels))
        violation = 0.0
        for span in spans(len(labels), BLOCK):
            block = order[span]
            gram, scores = lookup(block)
            changes = _sweep_block(gram, scores, signs[block], coefficients[block], ridges[block])
            coefficients[block] += changes
            update(block, changes)
            gradients = abs(changes).max(axis=1) * (gram.diagonal() + ridges[block])
            violation = max(violation, gradients.max())
        if violation < tolerance:
            return coefficients
    warnings.warn(f"the SVM still moved after {MAX_PASSES} passes", ConvergenceWarning, 2)
    return coefficients


def fit_dual(gram: Floats, labels: Ints, penalty: Penalty = 10, tolerance: float = 0.05) -> Floats:
    """Train from the samples' inner products alone.

    Parameters
    ----------
    gram : (N, N) array
    labels : (N,) int array
        From 0 to ``classes - 1``.
    penalty : float or (N,) array
        LIBLINEAR's C.
    tolerance : float
        It stops when no sample of any class broke its optimality condition by so much during a
        pass. The default matches LIBLINEAR's 0.1, which bounds a range and not an absolute value.

    Returns
    -------
    (N, classes) float32 array
        Coefficients such that ``kernel_rows @ coefficients`` are the classes' scores.
    """
    gram = np.ascontiguousarray(gram, np.float32)
    scores = aligned_zeros(labels.max() + 1, len(labels))

    def lookup(block: Ints) -> tuple[Floats, Floats]:
        return _among(gram, block), scores[:, block].T.copy()

    def update(block: Ints, changes: Floats) -> None:
        _add_rows(scores, changes, gram, block)

    return _descend(lookup, update, labels, penalty, tolerance)


def split_scores(gram: Floats, train: Bools, labels: Ints, penalty: float = 10) -> Floats:
    """Train on some samples of a Gram matrix, and score the others.

    Parameters
    ----------
    gram : (N, N) array
        Symmetric.
    train : (N,) bool array
    labels : (training samples,) int array
        Of the training samples alone, so that no test label can reach the fit.
    penalty : float
        LIBLINEAR's C.

    Returns
    -------
    (other samples, classes) float32 array
    """
    train_rows = np.flatnonzero(train)
    coefficients = fit_dual(_among(gram, train_rows), labels, penalty)
    scores = np.zeros((coefficients.shape[1], len(gram)), np.float32)
    for span in spans(len(train_rows), BLOCK):
        _add_rows(scores, coefficients[span], gram, train_rows[span])
    return scores.T[~train]


def fit_primal(
    features: Numbers, labels: Ints, penalty: Penalty = 10, tolerance: float = 0.05
) -> Floats:
    """Take the steps of ``fit_dual`` on the features themselves, with no Gram matrix.

    Parameters
    ----------
    features : (N, D) array
    labels, penalty, tolerance
        As for ``fit_dual``.

    Returns
    -------
    (D, classes) float32 array
        The weights.
    """
    weights = np.zeros((features.shape[1], labels.max() + 1), np.float32)

    def lookup(block: Ints) -> tuple[Floats, Floats]:
        rows = features[block].astype(np.float32, copy=False)
        return rows @ rows.T, rows @ weights

    def update(block: Ints, changes: Floats) -> None:
        weights[:] += features[block].T @ changes

    _descend(lookup, update, labels, penalty, tolerance)
    return weights


def fit_weights(features: Numbers, labels: Ints, penalty: float = 10) -> Floats:
    """Train by way of the Gram matrix, or without it beyond ``GRAM_LIMIT`` samples.

    Parameters
    ----------
    features : (N, D) array
    labels, penalty
        As for ``fit_dual``.

    Returns
    -------
    (D, classes) array
        Weights such that ``features @ weights`` are the classes' scores.
    """
    if len(features) > GRAM_LIMIT:
        return fit_primal(features, labels, penalty)
    gram = add_gram(np.zeros((len(features), len(features)), np.float32), features)
    coefficients = fit_dual(gram, labels, penalty)
    slabs = spans(features.shape[1], SLAB)
    return np.vstack([features[:, slab].T @ coefficients for slab in slabs])
