"""Graphs small enough to follow by hand: a cut, a merging of regions, a search and a labelling."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.plots.regions import HALO, part_colour
from partwhole.plots.style import GREY, ORANGE, RED, SKY, YELLOW

Point = tuple[float, float]
# The borders of four regions laid out as A B above C D, each from one end to the other.
_BORDERS = {
    "AB": ((1, 0), (1, 1)),
    "CD": ((1, 1), (1, 2)),
    "AC": ((0, 1), (1, 1)),
    "BD": ((1, 1), (2, 1)),
}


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


def draw_quarters(axis: Axes, borders: Mapping[str, float], title: str = "") -> None:
    """Four square regions, with each border as thick and as dark as its value."""
    for name, (row, column) in zip("ABCD", np.ndindex(2, 2), strict=True):
        axis.text(column + 0.3 + 0.4 * column, row + 0.3 + 0.4 * row, name, weight="bold")
    for name, ends in _BORDERS.items():
        value = borders[name]
        shade = str(0.8 * (1 - value))
        axis.plot(*np.transpose(ends), color=shade, lw=1 + 9 * value, solid_capstyle="butt")
        offset = (0.2, 0) if ends[0][0] == ends[1][0] else (0, -0.16)
        x, y = np.mean(ends, axis=0) + offset
        axis.text(x, y, f"{value:.1f}", ha="center", va="center")
    axis.set(title=title, aspect="equal", xlim=(0, 2), ylim=(2, 0), xticks=[], yticks=[])
    axis.spines[:].set(visible=True, color="0.8")


def draw_search(axis: Axes, distances: Floats, settled: Bools, latest: Ints, title: str) -> None:
    """Dijkstra's algorithm under way: settled pixels in blue, and the latest one in yellow."""
    for (row, column), distance in np.ndenumerate(distances):
        colour = SKY if settled[row, column] else "white"
        if (row, column) == tuple(latest):
            colour = YELLOW
        axis.bar(column, 1, 1, row - 0.5, color=colour, edgecolor="0.6")
        text = f"{distance:.2f}" if np.isfinite(distance) else "∞"
        axis.text(column, row, text, ha="center", va="center")
    axis.set(title=title, aspect="equal", ylim=(len(distances) - 0.45, -0.55))
    axis.axis("off")


def draw_row_distances(axis: Axes, distances: Floats, background_penalty: float) -> None:
    """Each part's distance along a row of pixels, and the level of the reject option."""
    for label, (line, marker) in enumerate(zip(distances, "os", strict=True), 1):
        axis.plot(line, marker=marker, color=part_colour(label), label=f"from part {label}")
    axis.axhline(background_penalty, color=GREY, ls="--", label="τ")
    axis.set(ylabel="distance", xticks=range(distances.shape[1]))
    axis.legend(loc="upper left")


def draw_row_labels(axis: Axes, labellings: Mapping[str, Ints]) -> None:
    """Named labellings of a row of pixels, one under another."""
    labels = np.array(list(labellings.values()))
    colours = part_colour(labels)
    colours[labels == 0] = 1
    axis.imshow(colours, aspect="auto", alpha=0.6)
    for (row, column), label in np.ndenumerate(labels):
        axis.text(column, row, str(label), ha="center", va="center", path_effects=HALO)
    axis.hlines(np.arange(len(labels) + 1) - 0.5, -0.5, labels.shape[1] - 0.5, "white", lw=3)
    axis.set_yticks(range(len(labels)), list(labellings))
    axis.set_xlabel("pixel")
