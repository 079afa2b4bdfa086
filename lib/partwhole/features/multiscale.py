"""Descriptors of shape and of colour at several scales. Some ignore a mirror, some a negative."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from partwhole.core.arrays import Bytes, Floats, Ints, Pixels
from partwhole.core.compiled import compiled
from partwhole.features.descriptor import Patches
from partwhole.features.sift import (
    FLAT_CONTRAST,
    channel_sift,
    grid_centres,
    planes_sift,
    share_out,
)

CELL = 4  # pixels
CELLS = 4  # along each side of a descriptor
COLOUR_VALUES = 6  # in a cell: the mean and the deviation of L, a and b
SIFT_BLUR = 0.6  # pixels
EDGE_BLUR = 0.8  # pixels
WHITE = np.float32(100)  # CIELAB's L
EDGE_FLOOR = np.float32(0.5)  # added to a gradient before its root, so that noise stays flat
STRONG_EDGE = np.float32(6)  # the root of a gradient that is drawn as one

Sift = tuple[Bytes, Floats]  # descriptors and their contrasts

# A mirror reverses the columns of cells, and reflects SIFT's eight directions.
SHAPE_MIRROR = np.arange(128).reshape(4, 4, 8)[:, ::-1, (4 - np.arange(8)) % 8].ravel()
COLOUR_MIRROR = np.arange(96).reshape(4, 4, 6)[:, ::-1].ravel()
# Both measure whether a patch gets brighter to the right, and so change sign in the mirror.
_SHAPE_SLOPE = np.tile(np.cos(np.arange(8) * np.pi / 4), 16).round(3).astype(np.float32)
_COLOUR_SLOPE = np.outer(np.arange(16) % 4 - 1.5, np.eye(6)[0]).ravel().astype(np.float32)


def _floats(result: ArrayLike) -> Floats:
    """OpenCV keeps single precision, but its type annotations do not say so."""
    return np.asarray(result, np.float32)


@compiled
def _turn(descriptors: Floats, gradient: Floats, mirror: Ints) -> Floats:
    """Mirror, in place, each descriptor whose patch gets darker to the right."""
    kept = np.empty(len(mirror), np.float32)
    for m in range(len(descriptors)):
        line = descriptors[m]
        total = np.float32(0)
        for d in range(len(line)):
            kept[d] = line[d]
            total += line[d] * gradient[d]
        if total < 0:
            for d in range(len(line)):
                line[d] = kept[np.uint32(mirror[d])]
    return descriptors


@compiled
def root_sift(sift: Bytes) -> Floats:
    """RootSIFT: the square roots of a histogram that sums to one."""
    result = np.empty(sift.shape, np.float32)
    for m in range(len(sift)):
        line = sift[m]
        target = result[m]
        total = np.float32(1e-6)  # a flat patch stays zero
        for d in range(len(line)):
            total += np.float32(line[d])
        scale = np.float32(1) / total
        for d in range(len(line)):
            target[d] = np.sqrt(np.float32(line[d]) * scale)
    return result


def _at_scales(
    image: Floats, scales: Sequence[float], describe: Callable[[Floats], Patches]
) -> Patches:
    extent = np.array(image.shape[:2])
    found = []
    for scale in scales:
        shape = CELL * np.maximum(np.rint(extent * scale / CELL), CELLS).astype(int)
        interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        scaled = cv2.resize(image, shape[::-1].tolist(), interpolation=interpolation)
        descriptors, centres = describe(_floats(scaled))
        found.append((descriptors, (centres + 0.5) * extent / shape - 0.5))
    return Patches(*(np.vstack(part, dtype=np.float32) for part in zip(*found, strict=True)))


def _root_patches(image: Floats, scales: Sequence[float], sift: Callable[..., Sift]) -> Patches:
    def describe(scaled: Floats) -> Patches:
        values, contrast = sift(cv2.GaussianBlur(scaled, (5, 5), SIFT_BLUR), CELL, CELL)
        values[contrast < FLAT_CONTRAST / 4] = 0
        return Patches(root_sift(values), grid_centres(scaled.shape, CELL, CELL))

    return _at_scales(image, scales, describe)


def shape_patches(image: Pixels, scales: Sequence[float], turn: bool = False) -> Patches:
    """RootSIFT of the brightness. A flat patch gives zeros."""
    grey = cv2.cvtColor(image.astype(np.float32), cv2.COLOR_RGB2GRAY) / np.float32(255)
    found = _root_patches(grey, scales, channel_sift)
    if turn:
        _turn(found.descriptors, _SHAPE_SLOPE, SHAPE_MIRROR)
    return found


def colour_cells(lab: Floats, shape: Sequence[int]) -> Floats:
    """The mean and the deviation of L, a and b in each cell of a grid, (rows, columns, 6)."""
    mean, square = (cv2.resize(a, shape[::-1], interpolation=cv2.INTER_AREA) for a in (lab, lab**2))
    return np.dstack([mean, np.sqrt(np.maximum(square - mean**2, 0))])


def to_lab(image: Pixels) -> Floats:
    """CIELAB, with L from 0 to 100."""
    return _floats(cv2.cvtColor(image.astype(np.float32) / np.float32(255), cv2.COLOR_RGB2Lab))


def colour_patches(image: Pixels, scales: Sequence[float], turn: bool = False) -> Patches:
    """``colour_cells`` in windows of 4 x 4, under a signed square root."""

    def describe(lab: Floats) -> Patches:
        cells = colour_cells(lab, [side // CELL for side in lab.shape[:2]])
        cells = np.sign(cells) * (np.sqrt(np.abs(cells) + 1) - 1)
        windows = sliding_window_view(cells, (CELLS, CELLS, COLOUR_VALUES))
        centres = np.indices(windows.shape[:2]).reshape(2, -1).T * CELL + (CELLS * CELL - 1) / 2
        flat = windows.copy().reshape(len(centres), -1)
        return Patches(_turn(flat, _COLOUR_SLOPE, COLOUR_MIRROR) if turn else flat, centres)

    return _at_scales(to_lab(image), scales, describe)


def _slopes(lab: Floats, size: int) -> tuple[Floats, Floats]:
    """The change of L, a and b per pixel, across and down, from a Sobel filter of size 1 or 3."""
    scale = 1 / 2 if size == 1 else 1 / 8
    across = cv2.Sobel(lab, -1, 1, 0, ksize=size, scale=scale)
    down = cv2.Sobel(lab, -1, 0, 1, ksize=size, scale=scale)
    return _floats(across), _floats(down)


def _added(lab: Floats) -> Floats:
    return _floats(cv2.transform(lab, np.ones((1, 3))))


def unsigned_planes(lab: Floats) -> Floats:
    """Each pixel's gradient, shared among eight directions in half a turn, (height, width, 8).

    A gradient x + iy is squared, which doubles its angle and loses its sign. The squares of L, a
    and b can then be added without cancelling.
    """
    x, y = _slopes(lab, 1)
    squares, angles = cv2.cartToPolar(_added(x * x - y * y), 2 * _added(x * y))
    lengths = np.sqrt(squares) / WHITE
    octants = angles * np.float32(4 / np.pi)
    planes = np.zeros((*lengths.shape, 8), np.float32)
    share_out(lengths.ravel(), octants.ravel(), planes.reshape(-1, 8))
    return planes


def _unsigned_sift(lab: Floats, step: int, bin_size: int) -> Sift:
    return planes_sift(unsigned_planes(lab), step, bin_size)


def unsigned_patches(image: Pixels, scales: Sequence[float]) -> Patches:
    """RootSIFT of ``unsigned_planes``."""
    return _root_patches(to_lab(image), scales, _unsigned_sift)


def edge_strength(image: Pixels) -> Floats:
    """The image as a line drawing: the root of its gradient in L, a and b, mostly below one."""
    x, y = _slopes(_floats(cv2.GaussianBlur(to_lab(image), (0, 0), EDGE_BLUR)), 3)
    return np.sqrt(np.sqrt(_added(x * x + y * y)) + EDGE_FLOOR) / STRONG_EDGE


def edge_patches(image: Pixels, scales: Sequence[float]) -> Patches:
    """RootSIFT of ``edge_strength``, which is taken before the image is shrunk."""
    return _root_patches(edge_strength(image), scales, channel_sift)
