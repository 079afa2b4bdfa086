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

BLOCK = 192  # samples
MAX_PASSES = 1000
GRAM_LIMIT = 20_000  # samples; their Gram matrix takes 1.6 GB

_CACHED_COLUMNS = 512  # so many columns of a block's rows stay in the processor's cache
_SCORED_AT_ONCE = 512  # samples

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


@compiled
def _add_rows(scores: Floats, changes: Floats, gram: Floats, block: Ints) -> None:
    """``scores += changes.T @ gram[block]``, four rows at a time. Most changes are zero."""
    # List each class's samples that changed. Zeros pad the lists to a multiple of four.
    counts = np.zeros(len(scores), np.int64)
    changed = np.zeros((len(scores), len(block) + 4), np.int32)
    amounts = np.zeros(changed.shape, np.float32)
    for i in range(len(block)):
        for c in range(len(scores)):
            changed[c, counts[c]] = block[i]
            amounts[c, counts[c]] = changes[i, c]
            counts[c] += changes[i, c] != 0
    for start in range(0, len(gram), _CACHED_COLUMNS):
        span = slice(start, start + _CACHED_COLUMNS)
        for c in range(len(scores)):
            line = scores[c, span]
            samples = changed[c]
            factors = amounts[c]
            for n in range(0, counts[c], 4):
                row0 = gram[samples[n], span]
                row1 = gram[samples[n + 1], span]
                row2 = gram[samples[n + 2], span]
                row3 = gram[samples[n + 3], span]
                by0, by1, by2, by3 = factors[n], factors[n + 1], factors[n + 2], factors[n + 3]
                for j in range(len(line)):
                    line[j] += by0 * row0[j] + by1 * row1[j] + by2 * row2[j] + by3 * row3[j]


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
    scores = np.zeros((labels.max() + 1, len(labels)), np.float32)

    def lookup(block: Ints) -> tuple[Floats, Floats]:
        return gram.take(block[:, None] * len(gram) + block), scores[:, block].T.copy()

    def update(block: Ints, changes: Floats) -> None:
        _add_rows(scores, changes, gram, block)

    return _descend(lookup, update, labels, penalty, tolerance)


@compiled
def _copy_block(gram: Floats, rows: Ints, columns: Ints, out: Floats) -> Floats:
    """``gram[np.ix_(rows, columns)]``, written into ``out``."""
    for i in range(len(rows)):
        line = gram[rows[i]]
        target = out[i]
        for j in range(len(columns)):
            target[j] = line[np.uint32(columns[j])]
    return out


def split_scores(gram: Floats, train: Bools, labels: Ints, penalty: float = 10) -> Floats:
    """Train on some samples of a Gram matrix, and score the others.

    Parameters
    ----------
    gram : (N, N) array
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
    test_rows = np.flatnonzero(~train)

    def against_training(rows: Ints) -> Floats:
        return _copy_block(
            gram, rows, train_rows, np.empty((len(rows), len(train_rows)), np.float32)
        )

    coefficients = fit_dual(against_training(train_rows), labels, penalty)
    batches = spans(len(test_rows), _SCORED_AT_ONCE)
    return np.vstack([against_training(test_rows[batch]) @ coefficients for batch in batches])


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
