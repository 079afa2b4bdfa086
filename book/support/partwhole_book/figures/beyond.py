"""Our own methods: poses that are given or found, and bins of shifts."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from partwhole.core.arrays import Floats
from partwhole.core.specimen import Groups
from partwhole.part_finding.pose import Pose
from partwhole.plots.regions import HALO, part_colour
from partwhole.plots.style import RED, picture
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
