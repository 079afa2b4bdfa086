"""Base compositions: the salient curves and three groups of interest points (Ommer eq. 8)."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from partwhole.core.arrays import Bools, Floats, Ints, Pixels, as_rgb
from partwhole.core.compiled import compiled
from partwhole.ommer.curves import circularity, curve_length
from partwhole.ommer.patches import (
    PATCH,
    STEP,
    grid_shape,
    nearest_cells,
    nearest_patches,
    patch_centres,
)

SALIENT = 7  # curves chosen by eq. 8
CIRCULAR = 4  # curves chosen by eq. 2
SEEDS = 3
SEED_RADIUS = 50  # pixels

_SCALES = 1.1 * 1.4 ** np.arange(7)  # pixels; the first and the last only serve as neighbours
_DERIVATIVE_SCALE = 0.7  # of the scale over which Harris's measure sums
_TRACE_WEIGHT = 0.04  # Harris's k
_WEAKEST_CORNER = 1  # in grey levels to the fourth power; below it lies rounding noise


def _harris_measure(grey: Floats, scale: float) -> Floats:
    """det - k trace^2 of the structure tensor, with derivatives normalised for the scale."""
    smooth = cv2.GaussianBlur(grey, (0, 0), _DERIVATIVE_SCALE * scale)
    normaliser = _DERIVATIVE_SCALE / 2 * scale  # a central difference spans two pixels
    across = cv2.Sobel(smooth, -1, 1, 0, ksize=1, scale=normaliser)
    down = cv2.Sobel(smooth, -1, 0, 1, ksize=1, scale=normaliser)
    xx = cv2.GaussianBlur(across * across, (0, 0), scale)
    yy = cv2.GaussianBlur(down * down, (0, 0), scale)
    xy = cv2.GaussianBlur(across * down, (0, 0), scale)
    return np.asarray(xx * yy - xy**2 - _TRACE_WEIGHT * (xx + yy) ** 2, np.float32)


def interest_points(image: Pixels, threshold: float = 0.01) -> Floats:
    """Harris-Laplace points: maxima of Harris's measure, at a scale where the Laplacian peaks.

    Parameters
    ----------
    image : (height, width, 3) or (height, width) uint8 array
    threshold : float
        The weakest point that is kept, as a share of the image's strongest.

    Returns
    -------
    (points, 3) array
        Row, column and scale, in pixels. The strongest comes first.
    """
    grey = np.asarray(
        cv2.cvtColor(as_rgb(image).astype(np.float32), cv2.COLOR_RGB2GRAY), np.float32
    )
    laplacians = [cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), scale), -1) for scale in _SCALES]
    found = []
    for level, scale in enumerate(_SCALES[1:-1], start=1):
        harris = _harris_measure(grey, scale)
        is_peak = harris == cv2.dilate(harris, np.ones((3, 3), np.uint8))
        peaks = np.flatnonzero(is_peak & (harris > _WEAKEST_CORNER))
        finer, own, coarser = (
            abs(laplacians[near].take(peaks)) * _SCALES[near] ** 2
            for near in (level - 1, level, level + 1)
        )
        peaks = peaks[own > np.maximum(finer, coarser)]
        places = np.unravel_index(peaks, grey.shape)
        found.append(np.column_stack([*places, np.full(len(peaks), scale), harris[places]]))
    table = np.vstack(found)
    points = table[:, :3]
    strengths = table[:, 3]
    strong = strengths >= threshold * strengths.max(initial=0)
    return points[strong][np.argsort(-strengths[strong], kind="stable")]


def marked_patches(points: Floats, shape: tuple[int, ...]) -> Bools:
    """Which patches cover at least one interest point.

    Parameters
    ----------
    points : (points, 2 or more) array
        Row and column come first.
    shape : tuple of int
        The image's.

    Returns
    -------
    (patches,) bool array
    """
    cells = np.zeros((shape[0] // STEP + 1, shape[1] // STEP + 1), bool)
    cell_rows, cell_columns = (points[:, :2] // STEP).astype(int).T
    cells[cell_rows, cell_columns] = True
    windows = np.lib.stride_tricks.sliding_window_view(cells, (PATCH // STEP, PATCH // STEP))
    rows, columns = grid_shape(shape)
    return np.ravel(windows[:rows, :columns].any(axis=(2, 3)))


@compiled
def _saliency(curve: Floats, marked: Bools, rows: int, columns: int) -> float:
    return curve_length(curve) * marked[nearest_cells(curve, rows, columns)].mean()


def saliency(curve: Floats, marked: Bools, shape: tuple[int, ...]) -> float:
    """xi: a curve's length, times the share of its patches that cover an interest point.

    Parameters
    ----------
    curve : (n, 2) array
    marked : (patches,) bool array
        From ``marked_patches``.
    shape : tuple of int
        The image's.

    Returns
    -------
    float
        In pixels.

    References
    ----------
    Ommer, Sauter and Buhmann, eq. 8.
    """
    return _saliency(curve, marked, *grid_shape(shape))


class BaseCompositions(NamedTuple):
    """The leaves of an image's tree.

    Parameters
    ----------
    curves : list of (n, 2) arrays
    seeds : (seeds, 2) array
        Rows and columns.
    patches : list of int arrays
        The patches of each curve, and then those of each seed.
    """

    curves: list[Floats]
    seeds: Floats
    patches: list[Ints]


def base_compositions(
    curves: Sequence[Floats], points: Floats, shape: tuple[int, ...]
) -> BaseCompositions:
    """Choose the 7 most salient curves, the 4 most circular of the rest, and 3 seeded groupings.

    The paper has no rule for the seeds. Each of ours is the interest point farthest from the
    chosen curves and the earlier seeds, since their purpose is to cover what the curves miss.

    Parameters
    ----------
    curves : sequence of (n, 2) arrays
        From ``group_curves``.
    points : (points, 3) array
        From ``interest_points``.
    shape : tuple of int
        The image's.

    Returns
    -------
    BaseCompositions
        Fewer than 14 where the image offers fewer.
    """
    marked = marked_patches(points, shape)
    ranked = sorted(curves, key=lambda c: (-saliency(c, marked, shape), -curve_length(c)))
    roundest = sorted(ranked[SALIENT:], key=circularity, reverse=True)
    chosen = ranked[:SALIENT] + roundest[:CIRCULAR]
    patches = [nearest_patches(curve, shape) for curve in chosen]

    centres = patch_centres(shape)
    places = points[:, :2]
    on_curves = np.vstack([np.zeros((0, 2)), *chosen])
    clearance = cdist(places, on_curves).min(axis=1, initial=np.inf)
    seeds: list[Floats] = []
    while len(seeds) < SEEDS and clearance.max(initial=0) > 0:
        seed = places[clearance.argmax()]
        seeds.append(seed)
        clearance = np.minimum(clearance, np.hypot(*(places - seed).T))
        near = marked & (np.hypot(*(centres - seed).T) <= SEED_RADIUS)
        patches.append(np.flatnonzero(near) if near.any() else nearest_patches(seed, shape))
    return BaseCompositions(chosen, np.reshape(seeds, (-1, 2)), patches)
