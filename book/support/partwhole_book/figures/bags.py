"""A patch's feature, and visual words."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from partwhole.core.arrays import Floats, Pixels
from partwhole.plots.style import BLUE, GREEN, ORANGE

GROUPS = ("top left", "top right", "bottom left", "bottom right", "whole patch")
GROUP_SIZE = 8
GROUP_STRIDE = 10  # leaves a gap between the groups of bars
TILE_GAP = 0.06  # of a tile's side


def draw_feature(axis: Axes, feature: Floats) -> None:
    """The 40 values as bars: orientation and strength for each quarter, and then colour."""
    values = feature.reshape(len(GROUPS), GROUP_SIZE)
    places = GROUP_STRIDE * np.arange(len(GROUPS))[:, None] + np.arange(GROUP_SIZE)
    for kind, colour, part in (
        ("orientation", BLUE, np.s_[:4, :4]),
        ("strength", ORANGE, np.s_[:4, 4:]),
        ("colour", GREEN, np.s_[4]),
    ):
        axis.bar(places[part].ravel(), values[part].ravel(), color=colour, label=kind)
    axis.scatter(places, np.zeros(places.shape), 4, "black", clip_on=False, zorder=3)
    axis.set_xticks(places.mean(axis=1), GROUPS)
    axis.tick_params(axis="x", length=0, pad=6)
    axis.legend(loc="upper right")


def draw_words(axis: Axes, patches: Mapping[str, Sequence[Pixels]]) -> None:
    """A column of patches under each word's title."""
    for column, own in enumerate(patches.values()):
        for row, patch in enumerate(own):
            left, right = column + 2 * TILE_GAP, column + 1 - 2 * TILE_GAP
            top, bottom = row + TILE_GAP / 2, row + 1 - TILE_GAP / 2
            axis.imshow(patch, extent=(left, right, bottom, top))
    rows = max(map(len, patches.values()))
    axis.set(xlim=(0, len(patches)), ylim=(rows, 0), yticks=[], facecolor="0.85")
    axis.set_aspect((1 - 4 * TILE_GAP) / (1 - TILE_GAP))  # square tiles
    axis.set_xticks(np.arange(len(patches)) + 0.5, list(patches))
    axis.tick_params(length=0, labeltop=True, labelbottom=False)
    axis.spines[:].set_visible(False)
