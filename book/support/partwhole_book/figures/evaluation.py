"""What cross-validation found: in the field studies, and between two classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from partwhole.evaluation.contrasts import CROPS, Contrast
from partwhole.plots.style import BLUE, ORANGE, PAGE_WIDTH, picture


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
