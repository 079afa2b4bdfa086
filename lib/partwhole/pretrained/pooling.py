"""Ways to weigh a view's patch tokens. Each gives (regions, patches), for ``pool`` to apply."""

from math import isqrt

import numpy as np
from scipy.special import softmax

from partwhole.core.arrays import Floats
from partwhole.core.specimen import Groups
from partwhole.features.pooling import unit_length
from partwhole.features.views import View


def pool(members: Floats, tokens: Floats) -> Floats:
    """Each region's weighted sum of the unit tokens, at unit length: (regions, D)."""
    return unit_length(members.astype(np.float32) @ unit_length(tokens))


def attention(maps: Floats, inverse_temperature: float) -> Floats:
    """Each region's softmax over the patches, from its map of scores."""
    return softmax(inverse_temperature * maps, axis=1)


def bumps(view: View, points: Floats) -> Floats:
    """A Gaussian about each point, as wide as one patch. A hidden point gets zeros."""
    patch = view.window[2:] / isqrt(len(view.places))
    offsets = (view.places - points[:, None]) / patch
    return np.nan_to_num(np.exp(-(offsets**2).sum(axis=-1) / 2)).astype(np.float32)


def joined(members: Floats, groups: Groups) -> Floats:
    """The weights of each group of regions: at each patch, the largest of its members'."""
    return np.array([members[list(group)].max(axis=0) for group in groups])
