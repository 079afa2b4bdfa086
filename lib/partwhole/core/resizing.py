"""Bringing an image, or a box in it, to the size at which a method works."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from partwhole.core.arrays import Floats, Pixels, as_rgb
from partwhole.core.runner import Step, stage
from partwhole.core.specimen import Item, bare

LONGEST_SIDE = 600  # a departure: 103 of Caltech-101's images are larger, up to 3,999 pixels
SHORTEST_SIDE = 20  # room for one of Ommer's patches
SHORTEST_CROP = 24  # room for one of Xie's descriptors


def resize(image: Item, side: int | None = None) -> Pixels:
    """Scale the longer side to ``side``, or only shrink a huge image. One patch always fits."""
    pixels = as_rgb(bare(image))
    longest = max(pixels.shape[:2])
    scale = (side or min(longest, LONGEST_SIDE)) / longest
    height, width = (max(round(n * scale), SHORTEST_SIDE) for n in pixels.shape[:2])
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=how), np.uint8)


def resize_stage(images: Sequence[ArrayLike], side: int | None) -> list[Step]:
    """Each image, decoded and scaled."""
    return stage(resize, images, side=side)


def box_corners(box: ArrayLike, shape: Sequence[int]) -> tuple[Floats, Floats]:
    """Where a box starts and stops within an image. It is an error if it holds no pixel."""
    numbers = np.asarray(box, float)
    if numbers.shape != (4,) or np.isnan(numbers).any():
        raise ValueError(f"box must be four numbers (top, left, height, width), not {numbers}")
    start, stop = np.clip(numbers.reshape(2, 2).cumsum(axis=0), 0, shape[:2])
    if not (stop - start >= 1).all():
        size = tuple(shape[:2])
        raise ValueError(f"the box {numbers.tolist()} holds no pixel of the {size} image")
    return start, stop


@dataclass(frozen=True, eq=False)
class Crop:
    """A resized box, ``context[window]``, with a margin of real background."""

    context: Pixels
    window: tuple[slice, slice]

    @property
    def image(self) -> Pixels:
        """The box alone."""
        return self.context[self.window]


def crop(image: Pixels, box: ArrayLike, side: int, margin: int) -> Crop:
    """Scale a box's longer side to ``side``. The margin is narrower where the image ends."""
    extent = np.array(image.shape[:2])
    start, stop = box_corners(box, image.shape)
    box_shape = stop - start
    crop_shape = np.maximum(np.rint(box_shape * side / box_shape.max()), SHORTEST_CROP)
    scale = crop_shape / box_shape

    margin_before = np.minimum(np.floor(start * scale), margin)
    margin_after = np.minimum(np.floor((extent - stop) * scale), margin)
    top, left = np.maximum(start - margin_before / scale, 0)
    bottom, right = np.minimum(stop + margin_after / scale, extent)
    height, width = (margin_before + crop_shape + margin_after).astype(int)
    context = Image.fromarray(image).resize(
        (width, height), Image.Resampling.BICUBIC, box=(left, top, right, bottom)
    )
    rows, columns = (
        slice(int(first), int(first + length))
        for first, length in zip(margin_before, crop_shape, strict=True)
    )
    return Crop(np.asarray(context), (rows, columns))
