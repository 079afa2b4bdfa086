"""The accuracy against the number of training images."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from partwhole.models.validation import CurvePoint
from partwhole.plots.style import BLUE, GREY


def draw_learning_curve(axis: Axes, curve: Sequence[CurvePoint]) -> None:
    """The accuracy and its interval at each number of training images, over the level of chance."""
    images = [point.images for point in curve]
    lows, highs = np.array([point.estimate.interval for point in curve]).T
    accuracies = [point.estimate.accuracy for point in curve]
    axis.vlines(images, lows, highs, color=BLUE, alpha=0.3, lw=6, label="95% interval")
    axis.plot(images, accuracies, "o-", color=BLUE, clip_on=False, label="held-out images")
    axis.axhline(curve[-1].estimate.chance, color=GREY, ls="--", label="chance")
    axis.set(xlabel="training images in a class", ylabel="accuracy, per cent")
    axis.set(xlim=(0, 1.1 * images[-1]), ylim=(0, 100))
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axis.legend(loc="lower center", bbox_to_anchor=(0.5, 1.02), ncols=3, columnspacing=1)
