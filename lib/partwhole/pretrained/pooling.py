"""Ways to weigh a look's patch tokens. Each gives (regions, patches), for ``pool`` to apply."""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from scipy.special import softmax

from partwhole.core.arrays import Floats
from partwhole.features.looks import Look, grid_places
from partwhole.features.pooling import unit_length
from partwhole.xie.regions import Groups


def pool(members: Floats, tokens: Floats) -> Floats:
    """Each region's weighted sum of the unit tokens, at unit length: (regions, D)."""
    return unit_length(members.astype(np.float32) @ unit_length(tokens))


def attention(maps: Floats, sharpness: float) -> Floats:
    """Each region's softmax over the patches, from its map of scores."""
    return softmax(sharpness * maps, axis=1)


def bumps(look: Look, points: Floats) -> Floats:
    """A Gaussian about each point, as wide as one patch. A hidden point gets zeros."""
    patch = look.window[2:] / isqrt(len(look.places))
    offsets = (look.places - points[:, None]) / patch
    return np.nan_to_num(np.exp(-(offsets**2).sum(axis=-1) / 2)).astype(np.float32)


def joined(members: Floats, groups: Groups) -> Floats:
    """The weights of each group of regions: at each patch, the largest of its members'."""
    return np.array([members[list(group)].max(axis=0) for group in groups])


def grid_cells(patches: int, cells: Sequence[int]) -> Floats:
    """A fixed grid of so many rows and columns. Each patch lies in the cell that has its middle."""
    rows, columns = (grid_places(patches) * cells).astype(int).T
    return np.eye(cells[0] * cells[1], dtype=np.float32)[rows * cells[1] + columns].T
