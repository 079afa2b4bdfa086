"""The bag of features, step by step: SIFT's bins, LLC's blends, the pyramid and the SVM."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Polygon, Rectangle

from partwhole.core.arrays import Floats, Ints, Pixels
from partwhole.plots.regions import HALO
from partwhole.plots.style import BLUE, GREEN, GREY, ORANGE, RED, picture

_LONGEST_RAY = 0.35  # the value of a unit descriptor whose ray reaches its bin's edge
_PLANE = 1.35  # half the width of the SVM's picture


def draw_gradients(axis: Axes, channel: Floats, down: Floats, across: Floats, title: str) -> None:
    """A patch with an arrow for the gradient at every second pixel."""
    picture(axis, channel, title, cmap="gray", vmin=-0.6, vmax=1)
    rows, columns = np.mgrid[: channel.shape[0], : channel.shape[1]]
    length = np.hypot(down, across)
    shown = (rows % 2 == 0) & (columns % 2 == 0) & (length > 0.1 * length.max())
    arrows = columns[shown], rows[shown], across[shown], down[shown]
    scale = length.max() / 3
    axis.quiver(*arrows, color=RED, angles="xy", scale_units="xy", scale=scale, width=0.01)


def draw_stars(axis: Axes, descriptor: Floats, title: str = "") -> None:
    """One channel's 128 values, of length one: 4 x 4 bins, with a ray for each direction."""
    rows, columns, directions = np.indices((4, 4, 8)).reshape(3, -1)
    starts = np.column_stack([columns, rows]) + 0.5
    angles = directions * np.pi / 4
    lengths = 0.5 * np.maximum(descriptor, 0) / _LONGEST_RAY
    ends = starts + lengths[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    axis.add_collection(LineCollection(list(np.stack([starts, ends], 1)), colors=BLUE, lw=1.8))
    axis.plot(*starts[::8].T, ".", color="black", ms=2)
    axis.hlines(range(5), 0, 4, "0.8", lw=0.8)
    axis.vlines(range(5), 0, 4, "0.8", lw=0.8)
    axis.set(title=title, aspect="equal", xlim=(-0.02, 4.02), ylim=(4.02, -0.02))
    axis.axis("off")


def draw_square(axis: Axes, centre: Ints, side: int) -> None:
    """The square that one descriptor occupies."""
    top, left = centre - side / 2
    axis.add_patch(Rectangle((left, top), side, side, fill=False, edgecolor=GREEN, lw=2))


def draw_blend(axis: Axes, words: Floats, descriptor: Floats, code: Floats, title: str) -> None:
    """Words in a plane, each used one with its weight; a descriptor; and what its code rebuilds."""
    used = code != 0
    rebuilt = code @ words
    axis.add_patch(Polygon(words[used], facecolor=(BLUE, 0.12), edgecolor=BLUE))
    axis.scatter(words[:, 0], words[:, 1], 45, np.where(used, BLUE, "0.75"), marker="s", zorder=2)
    axis.plot(*np.transpose([descriptor, rebuilt]), ":", color=RED)
    axis.plot(*rebuilt, "o", ms=11, mfc="none", color="black")
    axis.plot(*descriptor, "*", ms=10, color=RED)
    for word, weight in zip(words[used], code[used], strict=True):
        offset = (0, 8) if word[1] > descriptor[1] else (0, -17)
        axis.annotate(f"{weight:.2f}", word, offset, textcoords="offset points", ha="center")
    axis.set(title=title, aspect="equal", xticks=[], yticks=[])
    axis.margins(0.12, 0.3)
    axis.spines[:].set(visible=True, color="0.8")


def draw_cells(axis: Axes, image: Pixels, side: int, marked: int, title: str = "") -> None:
    """One level of the pyramid, ``side`` cells across, with all but the ``marked`` cell veiled."""
    height, width = image.shape[:2]
    rows, columns = np.indices((height, width))
    cells = rows * side // height * side + columns * side // width
    picture(axis, np.where((cells == marked)[..., None], image, 165 + image // 3), title)
    for share in np.arange(1, side) / side:
        axis.axhline(share * height, color="black", lw=0.8)
        axis.axvline(share * width, color="black", lw=0.8)


def draw_codes(axis: Axes, rows: dict[str, Floats], title: str = "") -> None:
    """A few short codes as a table, each entry shaded by its size."""
    values = np.array(list(rows.values()))
    axis.imshow(values, vmin=0, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        ink = "black" if value > 0.55 else "white"
        axis.text(column, row, f"{value:.2f}", ha="center", va="center", color=ink)
    axis.set_yticks(range(len(rows)), list(rows))
    axis.set(title=title, xticks=[])
    axis.spines[:].set(visible=True, color="0.8")


def draw_margin(axis: Axes, samples: Floats, signs: Ints, weights: Floats, title: str) -> None:
    """Samples in a plane, the lines where the score is -1, 0 and 1, and rings on those that pay."""
    x, y = np.mgrid[-_PLANE:_PLANE:2j, -_PLANE:_PLANE:2j]
    scores = weights[0] * x + weights[1] * y
    axis.contourf(x, y, scores, [-1, 1], colors="0.92")
    axis.contour(x, y, scores, [-1, 0, 1], colors=GREY, linestyles=["--", "-", "--"])
    axis.plot(*samples[signs > 0].T, "o", color=BLUE)
    axis.plot(*samples[signs < 0].T, "s", color=ORANGE)
    paying = signs * (samples @ weights) < 1
    axis.plot(*samples[paying].T, "o", ms=13, mfc="none", color="black")
    tip = 0.5 * weights / np.linalg.norm(weights)
    axis.annotate("", tuple(tip), (0, 0), arrowprops={"arrowstyle": "->", "lw": 1.5})
    axis.text(
        1.2 * tip[0], 1.2 * tip[1], "v", weight="bold", ha="center", va="center", path_effects=HALO
    )
    axis.set(title=title, aspect="equal", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
