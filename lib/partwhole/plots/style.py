"""One look for every figure: a white ground in either theme, and colour-blind-safe colours."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from partwhole.core.arrays import Floats, Numbers

# Okabe and Ito's palette. Where there are more things than colours, labels tell them apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, GREY = "#CC79A7", "#56B4E9", "#F0E442", "#666666"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW)

# One colour scale for each quantity, in every chapter.
STRENGTH_SCALE = "gray_r"  # of an edge or a contour: ink on paper
DISTANCE_SCALE = "viridis"  # a distance or a cost
WEIGHT_SCALE = "cividis"  # a probability, a similarity, a score or a count
SIGNED_SCALE = "RdBu_r"  # a difference, with limits that put zero in the middle

PAGE_WIDTH = 7  # inches

mpl.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "font.size": 9,
        "image.cmap": WEIGHT_SCALE,
        "legend.frameon": False,
        "savefig.dpi": 150,
        "text.parse_math": False,  # a class may be called "$5"
    }
)


def panels(
    columns: int = 1, rows: int = 1, height: float = 2.8, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page, and its axes."""
    figure = Figure(figsize=(PAGE_WIDTH, height), layout="constrained", facecolor="white")
    return figure, figure.subplots(rows, columns, **options)


def picture(axis: Axes, image: Numbers, title: str = "", fade: float = 0, **options: Any) -> None:
    """An image with no ticks. ``fade`` pales it, as a ground for lines."""
    axis.imshow(image, alpha=1 - fade, **options)
    axis.set(title=title, xticks=[], yticks=[])
    axis.spines[:].set(visible=True, color="0.8")
    axis.autoscale(False)


def gallery(
    images: Sequence[Floats],
    titles: Sequence[str],
    rows: int = 1,
    height: float = 2.2,
    **options: Any,
) -> Figure:
    """Images side by side, under their titles."""
    figure, axes = panels(len(images) // rows, rows, height, squeeze=False)
    for axis, image, title in zip(axes.flat, images, titles, strict=True):
        picture(axis, image, title, **options)
    return figure
