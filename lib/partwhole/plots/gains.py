"""What a method gains over each of its controls."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from partwhole.plots.style import BLUE, GREY, ORANGE


def draw_intervals(axis: Axes, gains: Mapping[str, tuple[float, float, float]]) -> None:
    """Each named gain, between the two ends of its interval. One that includes zero is grey."""
    means, lows, highs = np.array(list(gains.values())).T
    places = np.arange(len(gains))
    colours = np.select([lows > 0, highs < 0], [BLUE, ORANGE], GREY).tolist()
    axis.hlines(places, lows, highs, colors=colours, alpha=0.35, lw=7)
    axis.scatter(means, places, color=colours, zorder=3)
    axis.axvline(0, color="black", lw=0.8)
    axis.set_yticks(places, list(gains))
    axis.set(xlabel="the method's gain, in points", ylim=(len(gains) - 0.5, -0.5))
