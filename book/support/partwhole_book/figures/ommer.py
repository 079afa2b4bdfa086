"""Which patches of an image a composition holds."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from partwhole.core.arrays import Ints, Pixels
from partwhole.ommer.patches import PATCH, patch_centres
from partwhole.plots.style import picture


def draw_patches(axis: Axes, image: Pixels, patches: Ints, title: str = "") -> None:
    """The image, veiled except under the given patches."""
    veil = np.full((*image.shape[:2], 4), to_rgba("white", 0.85))
    for row, column in (patch_centres(image.shape)[patches] - (PATCH - 1) / 2).astype(int):
        veil[row : row + PATCH, column : column + PATCH, 3] = 0
    picture(axis, image, title)
    axis.imshow(veil)
