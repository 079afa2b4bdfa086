"""Our own methods: Fisher vectors, poses that are given or found, and bins of shifts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, Rectangle
from numpy.typing import ArrayLike

from partwhole.core.arrays import Floats, Pixels
from partwhole.core.specimen import Groups
from partwhole.part_finding.pose import Pose
from partwhole.plots.regions import HALO, part_colour
from partwhole.plots.style import BLUE, GREY, ORANGE, RED, YELLOW, picture
from partwhole_book.figures.xie import add_part_key


def region_names(regions: Groups, names: Sequence[str]) -> list[str]:
    """A name for each region. One that holds a left and a right part loses the side."""
    return [names[parts[0]].removeprefix("left ").removeprefix("right ") for parts in regions]


def add_region_key(figure: Figure, names: Sequence[str]) -> None:
    """Under the figure, the colour, number and name of each region of ``draw_pose``."""
    add_part_key(figure, names, np.arange(1, len(names) + 1))


def draw_pose(axis: Axes, image: ArrayLike, pose: Pose, title: str = "") -> None:
    """The box, and each region tinted by its weight and numbered from one."""
    pixels = np.asarray(image)
    places = np.indices(pixels.shape[:2], np.float32).reshape(2, -1).T
    members = pose.members(places)
    tint = part_colour(members.argmax(axis=0) + 1)
    tint[:, 3] = 0.85 * members.max(axis=0)
    picture(axis, pixels, title, fade=0.3)
    axis.imshow(tint.reshape(*pixels.shape[:2], 4))
    top, left, height, width = pose.box - (0.5, 0.5, 0, 0)  # a pixel is drawn about its centre
    axis.add_patch(Rectangle((left, top), width, height, fill=False, edgecolor=RED, lw=1.5))
    for number, weights in enumerate(members, 1):
        if weights.max() > 0.5:
            row, column = places[weights.argmax()]
            axis.text(column, row, str(number), ha="center", va="center", path_effects=HALO)


def draw_patch_sizes(axis: Axes, image: Pixels, centre: Floats, sides: Floats, title: str) -> None:
    """Squares of these sides around one point."""
    picture(axis, image, title)
    for side in sides:
        row, column = centre - side / 2
        axis.add_patch(Rectangle((column, row), side, side, fill=False, edgecolor=YELLOW, lw=1))


def draw_mixture(axis: Axes, means: Floats, deviations: Floats, points: Floats) -> None:
    """Gaussians in the plane, outlined at one and two deviations, and a region's descriptors."""
    for mean, deviation in zip(means, deviations, strict=True):
        for reach in (1, 2):
            axis.add_patch(Ellipse(mean, *(2 * reach * deviation), fill=False, edgecolor="0.7"))
    axis.scatter(means[:, 0], means[:, 1], 40, "black", marker="+", zorder=3)
    axis.scatter(points[:, 0], points[:, 1], 9, RED)
    axis.set(aspect="equal", xticks=[], yticks=[])
    axis.spines[:].set(visible=False)


def draw_bag_and_pulls(axes: Sequence[Axes], bag: Floats, pulls: Floats, limit: float) -> None:
    """The shares of three words in a row, and u and v of the middle one, across and up."""
    axes[0].bar(["left", "middle", "right"], bag, color=GREY)
    axes[0].set(title="the bag", ylim=(0, 1.05))
    labels = ["u across", "u up", "v across", "v up"]
    axes[1].bar(labels, pulls, color=[BLUE, BLUE, ORANGE, ORANGE])
    axes[1].axhline(0, color="black", lw=0.8)
    axes[1].set(title="the middle word's Fisher vector", ylim=(-limit, limit))


def draw_bins(axis: Axes, image: Pixels, members: Floats, title: str) -> None:
    """Each pixel tinted by the bin that takes most of it. ``members`` is (bins, pixels)."""
    tint = part_colour(members.argmax(axis=0) + 1)
    tint[:, 3] = 0.75 * np.minimum(members.max(axis=0), 1)
    picture(axis, image, title, fade=0.3)
    axis.imshow(tint.reshape(*image.shape[:2], 4))


def add_bin_key(axis: Axes) -> None:
    """The colours of ``draw_bins``, in the bins' own arrangement."""
    picture(axis, part_colour(np.arange(1, 10).reshape(3, 3)), "the nine bins", fade=0.25)
    _name_bins(axis)


def _name_bins(axis: Axes) -> None:
    axis.set_xticks(range(3), ["left", "middle", "right"])
    axis.set_yticks(range(3), ["above", "level", "below"])


def draw_shares(axis: Axes, shares: Floats, place: Floats, title: str) -> None:
    """One shift's shares (3, 3) in the bins, and its row and column in units of their spacing."""
    picture(axis, shares, title, vmin=0, vmax=1)
    _name_bins(axis)
    for (row, column), share in np.ndenumerate(shares):
        ink = "black" if share > 0.55 else "white"
        axis.text(column, row + 0.3, f"{share:.2f}", ha="center", va="center", color=ink)
    axis.scatter(place[1] + 1, place[0] + 1, 50, RED, edgecolors="white")


def draw_cell_map(
    axis: Axes, values: Floats, shape: Sequence[int], title: str = "", **limits: float
) -> None:
    """A grid of values, stretched to the proportions of the photograph that it covers."""
    picture(axis, values, title, extent=(0, shape[1], shape[0], 0), **limits)
