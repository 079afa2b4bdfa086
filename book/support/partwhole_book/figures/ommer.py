"""Curves, patches, hierarchies and the tree of classes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm, to_rgba
from matplotlib.patches import Circle, Rectangle
from scipy.cluster.hierarchy import dendrogram

from partwhole.core.arrays import Floats, Ints, Pixels
from partwhole.ommer.patches import PATCH, patch_centres
from partwhole.plots.style import GREY, picture


def draw_patches(axis: Axes, image: Pixels, patches: Ints, title: str = "") -> None:
    """The image, veiled except under the given patches."""
    veil = np.full((*image.shape[:2], 4), to_rgba("white", 0.85))
    for row, column in (patch_centres(image.shape)[patches] - (PATCH - 1) / 2).astype(int):
        veil[row : row + PATCH, column : column + PATCH, 3] = 0
    picture(axis, image, title)
    axis.imshow(veil)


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
