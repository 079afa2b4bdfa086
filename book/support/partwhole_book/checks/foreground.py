"""Checks for "Foreground"."""

import numpy as np

from partwhole.core.arrays import Bools
from partwhole.core.specimen import Specimen
from partwhole.xie import crop_to_box
from partwhole_book.checks import demand, exercise, expect, expect_function


@exercise(
    "tipping_price", hint="Compare what pixel 2 saves in colour with what the new borders cost."
)
def tipping(tipping_price: float) -> None:
    mistakes = {
        "Pixel 2 has a neighbour on each side.": 1.0,
        "The border between pixels 3 and 4 is there in both labellings.": 1 / 3,
    }
    expect(tipping_price, 0.5, mistakes)


@exercise(
    "box_overlap",
    hint="One shape lies inside the other. Which is the intersection, and which the union?",
)
def ellipse(box_overlap: float) -> None:
    mistakes = {
        "That is the union over the intersection. An overlap is at most 1.": 4 / np.pi,
        "That is the share of the box which is background.": 1 - np.pi / 4,
    }
    expect(box_overlap, np.pi / 4, mistakes, within=0.006)


@exercise("thinnest", hint="Weigh what one row of the leg saves against what its borders cost.")
def leg(thinnest: object) -> None:
    mistakes = {
        "A leg has a border on each side.": lambda saving, price: price / saving,
        "A higher price should demand a wider leg.": lambda saving, price: saving / (2 * price),
    }
    cases = [(1.0, 3.0), (0.5, 2.0), (4.0, 50.0)]
    expect_function(thinnest, lambda saving, price: 2 * price / saving, cases, mistakes)


@exercise(
    "prediction",
    "blind_mask",
    hint="Crop `blind` with `crop_to_box`, and give the result to `infer_foreground`.",
)
def noise(prediction: str, blind_mask: Bools, blind: Specimen) -> None:
    frame = crop_to_box(blind)
    mask = np.asarray(blind_mask, bool)
    demand(mask.shape == frame.image.shape[:2], "The mask should have the shape of the crop.")
    rows, columns = frame.points[~np.isnan(frame.points[:, 0])].astype(int).T
    demand(mask[rows, columns].all(), "An inferred mask always keeps the part locations.")
    demand(mask.mean() < 0.25, "That mask holds a whole bird. Is it that of `blind`?")
    expect(prediction, "background", hint="Compare your prediction with the mask's mean.")
