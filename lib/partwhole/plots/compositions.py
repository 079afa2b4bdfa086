"""Curves, a hierarchy, and the shifts from compositions to a centre."""

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from partwhole.core.arrays import Floats
from partwhole.ommer.hierarchy import Tree
from partwhole.plots.style import BLUE, GREY, ORANGE, PALETTE, RED


def draw_curves(
    axis: Axes, curves: Sequence[Floats], colour: str | None = None, width: float = 1.4
) -> None:
    """Curves in one colour, or each in the next of the palette."""
    for curve, own in zip(curves, cycle(PALETTE[:-1])):
        axis.plot(curve[:, 1], curve[:, 0], color=colour or own, lw=width)


def draw_points(
    axis: Axes, points: Floats, colour: str = RED, size: float = 8, marker: str = "o"
) -> None:
    """Points given by row and column."""
    axis.scatter(points[:, 1], points[:, 0], size, colour, marker=marker, linewidths=0, zorder=3)


def draw_tree(
    axis: Axes,
    tree: Tree,
    merges: int | None = None,
    label: Callable[[int], str] | None = None,
    size: float = 7,
) -> dict[int, tuple[float, float]]:
    """The hierarchy after so many merges, with the local maxima filled once it is whole.

    A node shows its score, or what ``label`` makes of its mask, in text of the given size.
    """
    children = {a | b: (a, b) for a, b in tree.merges}
    places: dict[int, tuple[float, float]] = {}

    def place(node: int, left: int) -> None:
        if node in children:
            a, b = children[node]
            place(a, left)
            place(b, left + a.bit_count())
            places[node] = (places[a][0] + places[b][0]) / 2, max(places[a][1], places[b][1]) + 1
        else:
            places[node] = left, 0

    if tree.scores:
        place(max(tree.scores), 0)
    hidden = {a | b for a, b in tree.merges[len(tree.merges) if merges is None else merges :]}
    chosen = [] if hidden else tree.local_maxima()
    for node, (x, y) in places.items():
        if node not in hidden:
            for child in children.get(node, ()):
                axis.plot([places[child][0], x], [places[child][1], y], color="0.7", zorder=1)
            face = ORANGE if node in chosen else "white"
            box = {"boxstyle": "round,pad=0.2", "facecolor": face, "edgecolor": GREY}
            text = label(node) if label else f"{tree.scores[node]:z.1f}"
            axis.text(x, y, text, ha="center", va="center", size=size, bbox=box)
    right, top = np.max([(0, 0), *places.values()], axis=0)
    axis.set(xlim=(-0.7, right + 0.7), ylim=(-0.6, top + 0.6))
    axis.axis("off")
    return places


def draw_shifts(axis: Axes, positions: Floats, weights: Floats, centre: Floats) -> None:
    """An arrow from each composition to the centre. A disc's area is its weight in eq. 13.

    The arrows have their heads halfway, since at the centre they would hide each other.
    """
    style = {"arrowstyle": "->", "color": BLUE}
    for position in positions:
        start, end = position[::-1], centre[::-1]
        axis.plot(*np.column_stack([start, end]), color=BLUE, lw=1)
        axis.annotate("", tuple((start + end) / 2), tuple(start), arrowprops=style)
    rows, columns = positions.T
    axis.scatter(columns, rows, 10 + 300 * weights, ORANGE, edgecolors="black", zorder=3)
    if len(positions):
        axis.scatter(centre[1], centre[0], 120, RED, marker="P", edgecolors="white", zorder=4)
