"""The equations written plainly, with stock tools: what the library is compared to."""

import numpy as np
from scipy import sparse
from scipy.special import expit


def llc(descriptors, codebook, bases, ridge=1e-4):
    distances = (codebook**2).sum(axis=1) - 2 * descriptors @ codebook.T
    words = np.argpartition(distances, bases - 1, axis=1)[:, :bases]
    shifted = codebook[words] - descriptors[:, None]
    gram = shifted @ shifted.transpose(0, 2, 1)
    gram += (
        ridge * np.trace(gram, axis1=1, axis2=2)[:, None, None] * np.eye(bases, dtype=gram.dtype)
    )
    weights = np.linalg.solve(gram, np.ones((*words.shape, 1), gram.dtype))[..., 0]
    return words, weights / weights.sum(axis=1, keepdims=True)


def pixel_graph(intensity, step_penalty):
    index = np.arange(intensity.size).reshape(intensity.shape)
    first = np.concatenate([index[:-1].ravel(), index[:, :-1].ravel()])
    second = np.concatenate([index[1:].ravel(), index[:, 1:].ravel()])
    tails, heads = np.append(first, second), np.append(second, first)
    weights = intensity.ravel()[heads] + step_penalty
    return sparse.csr_matrix((weights, (tails, heads)), shape=(intensity.size,) * 2)


def phrase_pool(centre, side, centres, members, order):
    pooled = np.zeros((len(members), centre.shape[1]), centre.dtype)
    for region in np.flatnonzero(members.any(axis=1)):
        inside = np.flatnonzero(members[region])
        rows, columns = centres[inside].T
        squared = (rows[:, None] - rows) ** 2 + (columns[:, None] - columns) ** 2
        near = inside[np.argsort(squared, axis=1, kind="stable")[:, 1 : order + 1]]
        sides = np.array([side[k].max(axis=0) for k in near]) if near.size else 0
        pooled[region] = (centre[inside] + sides).max(axis=0)
    return pooled


def pairwise_matrix(log_odds, classes):
    i, j = np.triu_indices(classes, 1)
    r = np.zeros((classes, classes))
    r[i, j], r[j, i] = expit(log_odds), expit(-log_odds)
    return r


def hastie_tibshirani(r, residual):
    """The published iteration, one class at a time, until the equations hold to ``residual``."""
    wins = r.sum(axis=1)
    p = wins / wins.sum()
    while np.abs((p[:, None] / (p[:, None] + p)).sum(axis=1) - 0.5 - wins).max() > residual:
        for i in range(len(p)):
            p[i] *= wins[i] / ((p[i] / (p[i] + p)).sum() - 0.5)
        p /= p.sum()
    return p
