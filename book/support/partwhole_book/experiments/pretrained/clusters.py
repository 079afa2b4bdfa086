"""Ommer's ideas on patch tokens, with no annotation: parts by clustering, shifts, and merging."""

from collections.abc import Sequence
from math import isqrt

import numpy as np

from partwhole.core.arrays import Floats
from partwhole.features.pooling import unit_length
from partwhole.features.views import grid_places
from partwhole.fisher_grid.representation import UNIFORM_SPREAD, shift_bins
from partwhole.learning.kernels import gaussian_kernel
from partwhole.ommer.patches import soft_assign
from partwhole.xie.structure import Group, agglomerate

TEMPERATURE = 0.1  # of the soft assignment, in squared distances between unit tokens
_NEARNESS = 0.1  # of the view's side; patches so near to each other are neighbours
_FAINTEST = 1e-9  # added to weights that may all be zero


def assign(tokens: Floats, words: Floats) -> Floats:
    """Ommer's soft assignment of each unit token to the words: (words, patches)."""
    return soft_assign(unit_length(tokens), words, TEMPERATURE).T


def pool_by_size(members: Floats, tokens: Floats) -> Floats:
    """As ``pool``, but each region's squared length is its share of the weight.

    Most clusters are absent from any one image, and so must count for little there.
    """
    sizes = members.sum(axis=1, keepdims=True) + _FAINTEST
    return unit_length(members @ unit_length(tokens)) * np.sqrt(sizes / sizes.sum())


def objectness(tokens: Floats) -> Floats:
    """How unlike each token is to every one on the view's border. The values sum to one."""
    directions = unit_length(tokens)
    places = grid_places(len(tokens))
    on_border = abs(places - 0.5).max(axis=1) > 0.5 - 1 / isqrt(len(tokens))
    unlike = np.maximum(1 - (directions @ directions[on_border].T).max(axis=1), 0) + _FAINTEST
    return unlike / unlike.sum()


def by_shift(weights: Floats) -> Floats:
    """The patches' weights, filed under 3 x 3 shifts from their own centre: (9, patches)."""
    places = grid_places(len(weights))
    centre = weights @ places
    spread = np.sqrt(weights @ (places - centre) ** 2 + _FAINTEST)
    return weights * shift_bins((places - centre) / spread)


def by_place(weights: Floats) -> Floats:
    """The control for ``by_shift``: the same weights, in 3 x 3 bins that never move."""
    return weights * shift_bins((grid_places(len(weights)) - 0.5) / UNIFORM_SPREAD)


def contacts(members: Floats) -> Floats:
    """How much of each cluster lies beside each other one, in one view: (words, words)."""
    places = grid_places(members.shape[1]) / _NEARNESS
    return members @ gaussian_kernel(places, places) @ members.T


def merge(total_contacts: Floats, count: int) -> list[Group]:
    """Join the clusters that most often touch, ``count`` times, into nested groups."""
    own = np.sqrt(total_contacts.diagonal() + _FAINTEST)
    return agglomerate(1 - total_contacts / own / own[:, None], count)


def grid_cells(patches: int, cells: Sequence[int]) -> Floats:
    """A fixed grid of so many rows and columns. Each patch lies in the cell that has its middle."""
    rows, columns = (grid_places(patches) * cells).astype(int).T
    return np.eye(cells[0] * cells[1], dtype=np.float32)[rows * cells[1] + columns].T
