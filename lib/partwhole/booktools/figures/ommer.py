"""Curves, patches, hierarchies and the tree of classes."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm, to_rgba
from matplotlib.patches import Circle, Rectangle
from scipy.cluster.hierarchy import dendrogram

from partwhole.booktools.figures.style import BLUE, GREY, ORANGE, PALETTE, RED, picture
from partwhole.core.arrays import Floats, Ints, Pixels
from partwhole.ommer.hierarchy import Tree
from partwhole.ommer.patches import PATCH, patch_centres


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


def draw_patches(axis: Axes, image: Pixels, patches: Ints, title: str = "") -> None:
    """The image, veiled except under the given patches."""
    veil = np.full((*image.shape[:2], 4), to_rgba("white", 0.85))
    for row, column in (patch_centres(image.shape)[patches] - (PATCH - 1) / 2).astype(int):
        veil[row : row + PATCH, column : column + PATCH, 3] = 0
    picture(axis, image, title)
    axis.imshow(veil)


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


def draw_named_parts(
    axis: Axes, shifts: Floats, names: Sequence[str], colours: Sequence[str]
) -> None:
    """A schematic object: a labelled disc at each (row, column), within one unit of the centre."""
    for (row, column), name, colour in zip(shifts, names, colours, strict=True):
        axis.add_patch(Circle((column, row), 0.48, facecolor=colour, edgecolor=GREY))
        axis.text(column, row, name, ha="center", va="center", size=10)
    axis.set(xlim=(-1.55, 1.55), ylim=(1.55, -1.55), aspect="equal")
    axis.axis("off")


def draw_network(
    axis: Axes,
    nodes: Mapping[str, tuple[float, float]],
    arrows: Sequence[tuple[str, str]],
    observed: Sequence[str],
    plate: tuple[float, float, float, float],
) -> None:
    """A Bayesian network, with observed nodes shaded and a plate around the repeated ones."""
    for name, place in nodes.items():
        face = "0.8" if name in observed else "white"
        axis.add_patch(Circle(place, 0.3, facecolor=face, edgecolor="black", zorder=2))
        axis.text(*place, name, ha="center", va="center", size=14, parse_math=True)
    for tail, head in arrows:
        start, end = np.array(nodes[tail]), np.array(nodes[head])
        margin = 0.3 * (end - start) / np.hypot(*(end - start))
        style = {"arrowstyle": "-|>", "color": "black"}
        axis.annotate("", tuple(end - margin), tuple(start + margin), arrowprops=style)
    axis.add_patch(Rectangle(plate[:2], *plate[2:], fill=False, edgecolor=GREY))
    axis.text(plate[0] + 0.05, plate[1] + 0.05, "each composition j", color=GREY, size=10)
    axis.autoscale_view()
    axis.set(aspect="equal")
    axis.axis("off")


def draw_class_tree(
    axes: Sequence[Axes], table: Floats, tree: Floats, names: Sequence[str]
) -> None:
    """Figure 6a: the confusion table in the order of the tree that stands beside it."""
    lifted = tree.copy()
    lifted[:, 2] -= 0.95 * tree[:, 2].min()  # eta only adds a stem to every leaf
    options = {"no_labels": True, "link_color_func": lambda _: GREY}
    order = dendrogram(lifted, ax=axes[0], orientation="left", **options)["leaves"]
    axes[0].invert_yaxis()
    axes[0].axis("off")
    ordered = table[np.ix_(order, order)]
    cells = axes[1].imshow(ordered, norm=PowerNorm(0.5, 0, 1), aspect="auto")
    axes[1].set(xticks=[], xlabel="predicted class, in the same order")
    axes[1].set_yticks(range(len(order)), [names[k] for k in order])
    axes[1].tick_params(length=0)
    key = axes[1].figure.colorbar(cells, location="top", aspect=30, pad=0.005, fraction=0.02)
    key.set_ticks([0, 0.05, 0.2, 0.5, 1])
    key.set_label("probability")
