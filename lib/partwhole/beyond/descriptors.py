"""Descriptors of shape and of colour at several scales, which can ignore a mirror."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from partwhole.arrays import Floats, Pixels, compiled
from partwhole.xie.descriptors import FLAT_CONTRAST, channel_sift, grid_centres

CELL = 4  # pixels; a descriptor has 4 x 4 cells


class Patches(NamedTuple):
    """Descriptors (M, D), and the row and column of each in the image that was given."""

    descriptors: Floats
    centres: Floats


# A mirror reverses the columns of cells, and reflects SIFT's eight directions.
SHAPE_MIRROR = np.arange(128).reshape(4, 4, 8)[:, ::-1, (4 - np.arange(8)) % 8].ravel()
COLOUR_MIRROR = np.arange(96).reshape(4, 4, 6)[:, ::-1].ravel()
# Both measure whether a patch gets brighter to the right, and so change sign in the mirror.
_SHAPE_SLOPE = np.tile(np.cos(np.arange(8) * np.pi / 4), 16).round(3).astype(np.float32)
_COLOUR_SLOPE = np.outer(np.arange(16) % 4 - 1.5, np.eye(6)[0]).ravel().astype(np.float32)


@compiled
def _turn(descriptors: Floats, slope: Floats, mirror: Floats) -> Floats:
    """Mirror, in place, each descriptor whose patch gets darker to the right."""
    kept = np.empty(len(mirror), np.float32)
    for m in range(len(descriptors)):
        line, total = descriptors[m], np.float32(0)
        for d in range(len(line)):
            kept[d] = line[d]
            total += line[d] * slope[d]
        if total < 0:
            for d in range(len(line)):
                line[d] = kept[np.uint32(mirror[d])]
    return descriptors


@compiled
def root_sift(sift: Pixels) -> Floats:
    """RootSIFT: the square roots of a histogram that sums to one."""
    result = np.empty(sift.shape, np.float32)
    for m in range(len(sift)):
        line, target, total = sift[m], result[m], np.float32(1e-6)
        for d in range(len(line)):
            total += np.float32(line[d])
        scale = np.float32(1) / total
        for d in range(len(line)):
            target[d] = np.sqrt(np.float32(line[d]) * scale)
    return result


def _at_scales(
    image: Floats, scales: Sequence[float], describe: Callable[[Floats], Patches]
) -> Patches:
    found, extent = [], np.array(image.shape[:2])
    for scale in scales:
        shape = CELL * np.maximum(np.rint(extent * scale / CELL), 4).astype(int)
        how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        descriptors, centres = describe(cv2.resize(image, shape[::-1].tolist(), interpolation=how))
        found.append((descriptors, (centres + 0.5) * extent / shape - 0.5))
    return Patches(*(np.vstack(part, dtype=np.float32) for part in zip(*found, strict=True)))


def shape_patches(image: Pixels, scales: Sequence[float], turn: bool) -> Patches:
    """RootSIFT of the brightness. A flat patch gives zeros."""

    def describe(grey: Floats) -> Patches:
        sift, contrast = channel_sift(cv2.GaussianBlur(grey, (5, 5), 0.6), CELL, CELL)
        sift[contrast < FLAT_CONTRAST / 4] = 0
        roots = _turn(root_sift(sift), _SHAPE_SLOPE, SHAPE_MIRROR) if turn else root_sift(sift)
        return Patches(roots, grid_centres(grey.shape, CELL, CELL))

    grey = cv2.cvtColor(image.astype(np.float32), cv2.COLOR_RGB2GRAY) / np.float32(255)
    return _at_scales(grey, scales, describe)


def colour_cells(lab: Floats, shape: Sequence[int]) -> Floats:
    """The mean and the deviation of L, a and b in each cell of a grid, (rows, columns, 6)."""
    mean, square = (cv2.resize(a, shape[::-1], interpolation=cv2.INTER_AREA) for a in (lab, lab**2))
    return np.dstack([mean, np.sqrt(np.maximum(square - mean**2, 0))])


def to_lab(image: Pixels) -> Floats:
    """CIELAB, with L from 0 to 100."""
    return cv2.cvtColor(image.astype(np.float32) / np.float32(255), cv2.COLOR_RGB2Lab)


def colour_patches(image: Pixels, scales: Sequence[float], turn: bool) -> Patches:
    """``colour_cells`` in windows of 4 x 4, under a signed square root."""

    def describe(lab: Floats) -> Patches:
        cells = colour_cells(lab, [side // CELL for side in lab.shape[:2]])
        cells = np.sign(cells) * (np.sqrt(np.abs(cells) + 1) - 1)
        windows = sliding_window_view(cells, (4, 4, 6))
        centres = np.indices(windows.shape[:2]).reshape(2, -1).T * CELL + (4 * CELL - 1) / 2
        flat = windows.copy().reshape(-1, 96)
        return Patches(_turn(flat, _COLOUR_SLOPE, COLOUR_MIRROR) if turn else flat, centres)

    return _at_scales(to_lab(image), scales, describe)


@dataclass(frozen=True)
class Channel:
    """A ``kind`` of descriptor, "shape" or "colour", and the dimensions of its vocabulary."""

    kind: str
    scales: Sequence[float]
    turn: bool
    components: int
    size: int

    def patches(self, image: Pixels) -> Patches:
        """The descriptors at every scale."""
        describe = shape_patches if self.kind == "shape" else colour_patches
        return describe(image, self.scales, self.turn)
