"""A graph cut that is small enough to follow by hand."""

import numpy as np
from matplotlib.axes import Axes

from partwhole.core.arrays import Bools, Floats
from partwhole.plots.style import GREY, ORANGE, RED, SKY

Point = tuple[float, float]


def _link(axis: Axes, start: Point, end: Point, capacity: float, cut: bool) -> None:
    (line,) = axis.plot(*np.transpose([start, end]), color=GREY, lw=1.2, zorder=1)
    if cut:
        line.set(color=RED, lw=2.5, ls="--")
    x, y = np.mean([start, end], axis=0)
    box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "edgecolor": "none"}
    axis.text(x, y, f"{capacity:g}", ha="center", va="center", bbox=box)


def _node(axis: Axes, place: Point, name: str, bird: bool) -> None:
    box = {"boxstyle": "round,pad=0.45", "facecolor": ORANGE if bird else SKY}
    axis.text(*place, name, ha="center", va="center", bbox=box)


def draw_cut(axis: Axes, as_bird: Floats, as_background: Floats, price: float, bird: Bools) -> None:
    """The graph of a row of pixels, with the links that the labelling ``bird`` cuts dashed."""
    middle = (len(bird) - 1) / 2
    source, sink = (middle, 1), (middle, -1)
    for pixel, is_bird in enumerate(bird):
        _link(axis, source, (pixel, 0), as_background[pixel], not is_bird)
        _link(axis, (pixel, 0), sink, as_bird[pixel], is_bird)
        if pixel:
            _link(axis, (pixel - 1, 0), (pixel, 0), price, is_bird != bird[pixel - 1])
        _node(axis, (pixel, 0), f"pixel {pixel + 1}", is_bird)
    _node(axis, source, "source: bird", True)
    _node(axis, sink, "sink: background", False)
    axis.margins(0.12)
    axis.axis("off")
