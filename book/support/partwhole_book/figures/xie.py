"""Specimens, regions, pixel graphs and phrases."""

from collections.abc import Sequence

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from partwhole.core.arrays import Bools, Floats, Ints, Pixels
from partwhole.core.specimen import Specimen
from partwhole.plots.regions import HALO, part_colour
from partwhole.plots.style import (
    BLUE,
    DISTANCE_SCALE,
    RED,
    SKY,
    STRENGTH_SCALE,
    YELLOW,
    picture,
)

FARTHEST = 3.0  # the bright end of every distance map's scale
_KEY_COLUMNS = 5


def draw_parts(axis: Axes, points: Floats, names: Sequence[str] = ()) -> None:
    """The visible parts' locations, with their names if given."""
    axis.scatter(points[:, 1], points[:, 0], 14, SKY, edgecolors="black", linewidths=0.6, zorder=3)
    for name, (row, column) in zip(names, points, strict=False):
        if not np.isnan(row):
            axis.text(column + 4, row, name, va="center", path_effects=HALO, clip_on=True)


def draw_specimen(axis: Axes, specimen: Specimen, title: str = "") -> None:
    """The photograph with its box and points."""
    picture(axis, np.asarray(specimen.image), title)
    top, left, height, width = np.asarray(specimen.box, float)
    axis.add_patch(Rectangle((left, top), width, height, fill=False, edgecolor=RED, lw=1.5))
    draw_parts(axis, np.asarray(specimen.points, float))


def add_part_key(figure: Figure, names: Sequence[str], *labellings: Ints) -> None:
    """Under the figure, the colour, number and name of each part that occurs in a labelling."""
    labels = np.unique(np.concatenate([labels[labels > 0] for labels in labellings]))
    handles = [Patch(color=tuple(part_colour(k)), label=f"{k} {names[k - 1]}") for k in labels]
    spacing = {"handlelength": 0.9, "handletextpad": 0.4, "columnspacing": 1.0}
    figure.legend(handles=handles, loc="outside lower center", ncols=_KEY_COLUMNS, **spacing)


def draw_trimap(axis: Axes, trimap: Pixels, title: str = "") -> None:
    """Certain background in black, certain foreground in white, and the rest in grey."""
    shades = np.select([trimap == cv2.GC_BGD, trimap == cv2.GC_FGD], [0.0, 1.0], 0.55)
    picture(axis, shades, title, cmap="gray", vmin=0, vmax=1)


def draw_intensity(axis: Axes, intensity: Floats, title: str = "") -> None:
    """A boundary map, from white at 0 to black at 1."""
    picture(axis, intensity, title, cmap=STRENGTH_SCALE, vmin=0, vmax=1)


def draw_distance(axis: Axes, distance: Floats, point: Floats, title: str = "") -> None:
    """A distance map, dark where it is near, and the part from which it is measured."""
    picture(axis, distance, title, cmap=DISTANCE_SCALE, vmin=0, vmax=FARTHEST)
    draw_parts(axis, point[None])


def add_distance_scale(figure: Figure, axes: Sequence[Axes]) -> None:
    """The scale of ``draw_distance``, under the axes that it drew on."""
    scale = axes[0].images[0]
    bar = figure.colorbar(scale, ax=axes, location="bottom", shrink=0.6, aspect=30, extend="max")
    bar.set_label("distance")


def draw_mask(axis: Axes, image: Pixels, mask: Bools, title: str = "") -> None:
    """The foreground outlined, and the background veiled."""
    picture(axis, np.where(mask[..., None], image, 190 + image // 4), title)
    if mask.any() and not mask.all():
        axis.contour(mask, [0.5], colors=RED, linewidths=0.8)


def draw_numbers(axis: Axes, values: Floats, title: str = "") -> None:
    """A few pixels, each with its value."""
    draw_intensity(axis, values, title)
    for (row, column), value in np.ndenumerate(values):
        ink = "white" if value > 0.5 else "black"
        axis.text(column, row, f"{value:.2f}", ha="center", va="center", color=ink)


def draw_pixel_graph(axis: Axes, weights: Floats, title: str = "") -> None:
    """Figure 4's graph. Every arc into a pixel has that pixel's entry of ``weights``."""
    pixels = np.argwhere(np.ones(weights.shape, bool))
    axis.scatter(pixels[:, 1], pixels[:, 0], 90, BLUE)
    for tail in pixels:
        for head in pixels[abs(pixels - tail).sum(axis=1) == 1]:
            step = (head - tail)[::-1]
            aside = np.array([step[1], -step[0]])
            start, end = (tail[::-1] + t * step + 0.04 * aside for t in (0.14, 0.86))
            axis.annotate("", tuple(end), tuple(start), arrowprops={"arrowstyle": "->", "lw": 0.7})
            x, y = (start + end) / 2 + (0.19, 0.09) * aside
            axis.text(x, y, f"{weights[tuple(head)]:.2f}", ha="center", va="center")
    axis.set(title=title, aspect="equal", xlim=(-0.4, weights.shape[1] - 0.6))
    axis.set_ylim(len(weights) - 0.7, -0.3)
    axis.axis("off")


def draw_phrase(axis: Axes, centre: Floats, sides: Floats) -> None:
    """A central word and its side words."""
    axis.scatter(sides[:, 1], sides[:, 0], 10, YELLOW, edgecolors="black", linewidths=0.4, zorder=3)
    axis.scatter(centre[1], centre[0], 22, RED, edgecolors="white", linewidths=0.6, zorder=4)


def draw_steps(axis: Axes, steps: Sequence[str], new: Sequence[str] = (), title: str = "") -> None:
    """A pipeline from top to bottom, with the ``new`` steps highlighted. An empty step is a gap."""
    axis.plot([0, 0], [0, len(steps) - 1], color="black", lw=1)
    for y, step in enumerate(steps):
        box = {"boxstyle": "round,pad=0.3", "facecolor": SKY if step in new else "0.93"}
        axis.text(0, y, step, ha="center", va="center", bbox=box)
    axis.set(title=title, xlim=(-1, 1), ylim=(len(steps) - 0.5, -0.5))
    axis.axis("off")
