"""Images that decode, but show too little to be what the user meant."""

import cv2
import numpy as np

from partwhole.core.arrays import Pixels

LEAST_CONTRAST = 16  # of 255
MOST_CAMERA_BITS = 14


def check_contrast(pixels: Pixels) -> None:
    """Raise ValueError for an image of nearly one colour, to which any label would be a guess."""
    # Over the rows first, which runs along memory and is many times faster.
    highest = pixels.max(axis=0).max(axis=0)
    lowest = pixels.min(axis=0).min(axis=0)
    if (highest - lowest).max() >= LEAST_CONTRAST:
        return
    if highest.max() < LEAST_CONTRAST:
        raise ValueError("there is nothing to see: it is nearly black")
    raise ValueError("there is nothing to see: it is all of one colour")


def check_depth(highest_bytes: Pixels) -> None:
    """Raise ValueError for a 16-bit image that leaves its highest bits unused.

    The file does not say whether the camera had fewer bits or the scene was dark.
    """
    without_hot_pixels = cv2.medianBlur(np.ascontiguousarray(highest_bytes), 3)
    bits = 8 + int(without_hot_pixels.max()).bit_length()
    if bits <= MOST_CAMERA_BITS:
        raise ValueError(
            f"it uses at most {bits} bits of a 16-bit file, and would be read too dark; stretch "
            "it to the whole range, or save it with 8 bits"
        )
