"""Without the data, GrabCut fails where the captions say that it does."""

import numpy as np
import pytest

from partwhole.xie import Specimen, crop_to_box, infer_foreground
from partwhole_book.datasets import examples

# For each case, places on the object and places off it, as rows and columns of the photograph.
PROBES = [
    ([(340, 300), (200, 440)], [(40, 100), (370, 460)]),  # the saucer; the table
    ([(330, 60), (200, 130)], [(450, 250), (80, 60)]),  # the coat; grass and sky
    ([(230, 300)], [(210, 590)]),  # the frame; a red crate behind it
    ([(200, 225)], [(60, 60)]),  # the collar; the flag
]


@pytest.fixture(autouse=True)
def without_data(monkeypatch):
    monkeypatch.setattr(examples, "present", lambda name: None)


def kept(specimen, places):
    points = crop_to_box(Specimen(specimen.image, specimen.box, places)).points.astype(int)
    return infer_foreground(crop_to_box(specimen))[tuple(points.T)]


@pytest.mark.parametrize(
    ("case", "has_object", "has_background"),
    [(0, True, False), (1, True, False), (2, True, True), (3, False, False)],
)
def test_the_mask_cases_are_two_successes_and_two_failures(case, has_object, has_background):
    on, off = PROBES[case]
    found = kept(examples.mask_cases()[0][case], on + off)
    assert found[: len(on)].all() == has_object and found[len(on) :].any() == has_background


def test_the_cat_has_a_name_for_each_point():
    cat, source = examples.running_bird()
    places = dict(zip(examples.running_part_names(), cat.points, strict=True))
    assert "model-labelled" in source and np.isnan(places["tail"]).all()
    row, column = places["right eye"].astype(int)
    assert cat.image[row, column].max() < 60  # the pupil
