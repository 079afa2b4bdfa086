"""What cross-validation on a user's images found."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from partwhole.booktools.figures.style import BLUE, GREY, ORANGE, PAGE_WIDTH, picture
from partwhole.models.contrasts import CROPS, Contrast
from partwhole.models.validation import CurvePoint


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


def draw_collections(axis: Axes, study: Mapping[str, Any], title: str) -> None:
    """For each collection of a field study, the interval, the truth, and the estimate by files."""
    order = np.argsort(study["accuracy"], kind="stable")
    places = np.arange(1, len(order) + 1)
    axis.vlines(places, *study["interval"][order].T, color=BLUE, alpha=0.3, lw=5, label="interval")
    axis.plot(places, study["accuracy"][order], "o", ms=4, color=BLUE, label="new photographs")
    axis.plot(places, study["estimate_by_file"][order], "x", color=ORANGE, label="counting files")
    axis.set(title=title, xlabel="collection", xticks=[], ylim=(0, 103))


def draw_contrast(found: Contrast) -> Figure:
    """Each region's gap between two classes, and under that the best region's crops from both."""
    figure = Figure(figsize=(PAGE_WIDTH, 6), layout="constrained", facecolor="white")
    above, below = np.ravel(np.asarray(figure.subfigures(2, height_ratios=[1, 1.2])))
    bars = above.subplots()
    colours = [ORANGE if region == found.best else BLUE for region in found.ranking]
    bars.barh([found.names[r] for r in found.ranking], found.gaps[found.ranking], color=colours)
    bars.invert_yaxis()
    bars.set_xlabel("gap between the two classes' scores")
    for axes, name, crops in zip(below.subplots(2, CROPS), found.classes, found.crops, strict=True):
        for axis, crop in zip(axes, crops, strict=False):
            picture(axis, crop)
        for axis in axes[len(crops) :]:
            axis.set_axis_off()
        axes[0].set_ylabel(name)
    return figure
