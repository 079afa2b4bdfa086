"""Measured differences, and published against measured."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from partwhole.core.arrays import Floats
from partwhole.plots.style import BLUE, ORANGE


def draw_gains(axis: Axes, gains: Mapping[str, tuple[float, float]]) -> None:
    """A bar for each named difference, with its margin."""
    means, margins = np.array(list(gains.values())).T
    colours = np.where(means > 0, BLUE, ORANGE)
    axis.barh(list(gains), means, 0.6, xerr=margins, color=colours, capsize=2)
    axis.axvline(0, color="black", lw=0.8)
    axis.invert_yaxis()


def draw_agreement(axis: Axes, tolerance: float) -> None:
    """The diagonal of a plot of published against measured, and the band that counts as equal."""
    ends = np.array([0, 75])
    axis.fill_between(ends, ends - tolerance, ends + tolerance, color="0.88", lw=0)
    axis.set(xlim=ends, ylim=ends, xlabel="published, per cent", ylabel="measured, per cent")


def draw_climb(axis: Axes, steps: Sequence[str], published: Floats, measured: Floats) -> None:
    """A method's accuracy after each of its steps, from the top down: the paper's, and ours."""
    axis.plot(published, steps, "s--", color=ORANGE, label="the paper")
    axis.plot(measured, steps, "o-", color=BLUE, label="ours")
    axis.grid(axis="y", color="0.93")
    axis.set(xlabel="accuracy, per cent", ylim=(len(steps) - 0.5, -0.5))
    axis.legend(loc="upper right")
