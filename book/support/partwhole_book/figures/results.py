"""Measured differences."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from partwhole.plots.style import BLUE, ORANGE


def draw_gains(axis: Axes, gains: Mapping[str, tuple[float, float]]) -> None:
    """A bar for each named difference, with its margin."""
    means, margins = np.array(list(gains.values())).T
    colours = np.where(means > 0, BLUE, ORANGE)
    axis.barh(list(gains), means, 0.6, xerr=margins, color=colours, capsize=2)
    axis.axvline(0, color="black", lw=0.8)
    axis.invert_yaxis()
