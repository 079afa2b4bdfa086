"""Distances between parts, and the groups that they give."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from partwhole.core.arrays import Floats, Ints
from partwhole.plots.style import BLUE, DISTANCE_SCALE, ORANGE


def draw_part_table(axis: Axes, values: Floats, names: Sequence[str], title: str) -> AxesImage:
    """A number from 0 to 1 for each pair of parts."""
    drawn = axis.imshow(values, cmap=DISTANCE_SCALE, vmin=0, vmax=1, aspect="auto")
    axis.set_xticks(range(len(names)), names, rotation=90)
    axis.set_yticks(range(len(names)), names)
    axis.set_title(title)
    return drawn


def draw_group_sizes(axis: Axes, candidates: Ints, accepted: Ints, published: Ints) -> None:
    """How many groups there are of each size. Each argument lists the sizes of its groups."""
    axis.bar(*np.unique(candidates, return_counts=True), color="0.88", label="candidates")
    axis.bar(*np.unique(accepted, return_counts=True), color=BLUE, label="accepted")
    sizes, counts = np.unique(published, return_counts=True)
    axis.scatter(sizes, counts, color=ORANGE, edgecolors="black", zorder=3, label="all of Table 1")
    axis.set(yscale="log", ylim=(0.6, 2e4), xlabel="parts in the group", ylabel="groups")
    axis.set_xticks(np.unique(candidates))
    axis.yaxis.set_major_formatter("{x:,.0f}")
    axis.legend(loc="upper right")
