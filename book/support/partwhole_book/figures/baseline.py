"""The cells of the spatial pyramid."""

import numpy as np
from matplotlib.axes import Axes

from partwhole.core.arrays import Pixels
from partwhole.plots.style import picture


def draw_cells(axis: Axes, image: Pixels, side: int, marked: int, title: str = "") -> None:
    """One level of the pyramid, ``side`` cells across, with all but the ``marked`` cell veiled."""
    height, width = image.shape[:2]
    rows, columns = np.indices((height, width))
    cells = rows * side // height * side + columns * side // width
    picture(axis, np.where((cells == marked)[..., None], image, 165 + image // 3), title)
    for share in np.arange(1, side) / side:
        axis.axhline(share * height, color="black", lw=0.8)
        axis.axvline(share * width, color="black", lw=0.8)
