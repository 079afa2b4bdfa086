"""Checks for "Contours and distances"."""

import numpy as np

from partwhole.core.arrays import Floats, Ints
from partwhole.xie import distance_maps
from partwhole.xie.frame import Frame
from partwhole_book.checks import demand, exercise, expect, expect_function

_AGREEMENT = 0.98  # of the pixels; rounding may break ties either way


@exercise(
    "last_level",
    "last_basin",
    hint="After each merge, list the borders that are left, and take the weakest.",
)
def merging(last_level: float, last_basin: str) -> None:
    mistakes = {
        "You merged C with D second. Is theirs still the weakest border then?": 0.525,
        "The last border has two pieces, and its strength is their mean.": 0.2,
    }
    expect(last_level, 0.55, mistakes)
    expect(last_basin, "C", hint="Which basin does the second merge take in?")


@exercise("h", hint="Count the extra steps of the detour, and set their cost equal to the wall's.")
def wall(h: float) -> None:
    mistakes = {
        "The detour must also come back from the gap's row.": 50.0,
        "The ten steps across are taken on both ways.": 30.0,
    }
    expect(h, 25.0, mistakes)


@exercise(
    "asymmetry", hint="Take any path, and list the pixels that it pays for in each direction."
)
def direction(asymmetry: object) -> None:
    mistakes = {
        "A step pays for the pixel that it enters, not the one it leaves.": lambda a, b: a - b,
        "The two directions do not pay for the same end of the path.": lambda a, b: 0.0,
    }
    expect_function(asymmetry, lambda a, b: b - a, [(0.1, 0.7), (0.5, 0.2)], mistakes)


@exercise(
    "prediction",
    "noisy_nearest",
    hint="Call `distance_maps` on the new map, and take the `argmin` over the parts.",
)
def floor(prediction: str, noisy_nearest: Ints, U: Floats, frame: Frame) -> None:
    given = np.asarray(noisy_nearest)
    demand(given.shape == U.shape, "Give one index for each pixel of the crop.")
    right = distance_maps(U, frame.points, step_penalty=0.21 / 0.8).argmin(axis=0)
    demand((given != right + 1).any(), "Count the parts from 0, as `argmin` does.")
    demand((given == right).mean() > _AGREEMENT, "Those are not the regions of the new map.")
    expect(prediction, "straighter", hint="Draw your regions, and compare them with the slider's.")
