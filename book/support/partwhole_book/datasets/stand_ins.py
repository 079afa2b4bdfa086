"""Photographs that come with scikit-image, annotated as CUB-200-2011 annotates its birds.

The boxes and points are model-labelled: a language model placed them by looking at each picture.
They illustrate, and no reported result uses them.
"""

from collections.abc import Sequence

import numpy as np
from skimage import data as bundled

from partwhole.core.arrays import Pixels, as_rgb
from partwhole.core.specimen import Specimen

HIDDEN = (np.nan, np.nan)

# Rows and columns. There are 15, as for a bird, and a name that birds share has a bird's index.
CAT_PARTS = {
    "bridge": (164, 256),
    "nose": (244, 262),
    "chin": (279, 246),
    "muzzle": (235, 195),
    "crown": (16, 190),
    "forehead": (65, 253),
    "left eye": (137, 319),
    "left leg": HIDDEN,
    "left cheek": (195, 326),
    "ear": (27, 362),
    "right eye": (116, 171),
    "right leg": HIDDEN,
    "right cheek": (150, 100),
    "tail": HIDDEN,
    "throat": (258, 116),
}

# Each object's top, left, height and width; then its visible points.
_ANNOTATIONS: dict[str, tuple[Sequence[float], list[tuple[float, float]]]] = {
    "chelsea": ((0, 30, 292, 362), list(CAT_PARTS.values())),
    "coffee": ((14, 76, 376, 408), [(140, 290), (45, 290), (270, 222), (285, 365), (250, 125)]),
    "camera": ((60, 0, 452, 335), [(100, 200), (160, 225), (250, 90), (440, 90)]),
    "astronaut": ((12, 20, 500, 345), [(50, 225), (125, 225), (300, 100), (400, 220)]),
    "motorcycle": ((72, 92, 382, 595), [(200, 420), (190, 260), (320, 380), (155, 537)]),
}
MASK_CASES = ("coffee", "camera", "motorcycle", "astronaut")


def photograph(name: str) -> Pixels:
    """A bundled photograph at its full size. "motorcycle" is the left one of the stereo pair."""
    pixels = bundled.stereo_motorcycle()[0] if name == "motorcycle" else getattr(bundled, name)()
    return as_rgb(pixels)


def specimen(name: str) -> Specimen:
    """A bundled photograph with its box and 15 points, of which some are hidden."""
    box, points = _ANNOTATIONS[name]
    padded = points + [HIDDEN] * (len(CAT_PARTS) - len(points))
    return Specimen(photograph(name), np.array(box, float), np.array(padded, float))
