"""The rows of Ommer, Sauter and Buhmann's paper, and our controls for them."""

from functools import partial
from typing import Any

from partwhole.ommer.baseline import BagClassifier
from partwhole.ommer.classifier import CompositionalClassifier
from partwhole.ommer.settings import Variant
from partwhole_book.experiments.ommer import selection as ommer_selection
from partwhole_book.experiments.ommer import studies as ommer_studies
from partwhole_book.experiments.ommer.notes import bag_notes, composition_notes
from partwhole_book.experiments.ommer.ranks import compare_ranks
from partwhole_book.experiments.ommer.readings import (
    CONTROLS,
    FIRST_READING,
    changed,
    select_controls,
    select_reading,
)
from partwhole_book.experiments.refit import Refit
from partwhole_book.experiments.run import Row
from partwhole_book.experiments.splits import OMMER_SPLITS, SIDE_SPLITS, caltech_splits

FIVE_TIMES = Refit(partial(caltech_splits, count=OMMER_SPLITS), composition_notes)
TWICE = Refit(partial(caltech_splits, count=SIDE_SPLITS), composition_notes)
ONCE = Refit(partial(caltech_splits, count=1), composition_notes)
BAG = Refit(partial(caltech_splits, count=OMMER_SPLITS), bag_notes)

# What `ommer.readings.controls` chose for each control, on training images.
OWN_SETTINGS: dict[str, dict[str, Any]] = {
    "leaves": {"shape.ridge": 0.1, "calibration": "offset"},
    "clusters": {"shape.ridge": 0.1, "calibration": "repair"},
    "random_tree": {"shape.ridge": 0.3, "calibration": "repair"},
    "no_shift": {"shape.ridge": 0.1, "calibration": "repair"},
    "no_retraining": {"shape.ridge": 0.3, "calibration": "repair"},
}


def hierarchy(reading: Variant | None = None, **changes: Any) -> CompositionalClassifier:
    """The compositional model on images of their own sizes, as the paper has them."""
    variant = changed(reading or Variant(), changes)
    width = variant.shape.shift_width
    return CompositionalClassifier(side=None, shift_width=width, variant=variant)


def _ommer(name: str, estimator: Any, group: str = "controls", protocol: Any = TWICE) -> Row:
    return Row(f"ommer.{name}", "caltech101", protocol, estimator, group)


def _control(name: str, protocol: Refit) -> Row:
    estimator = hierarchy(**CONTROLS[name], **OWN_SETTINGS[name])
    return _ommer(f"control.{name}", estimator, protocol=protocol)


OMMER_ROWS = [
    _ommer("baseline", BagClassifier(), "baseline", BAG),
    _ommer("full", hierarchy(), "paper", FIVE_TIMES),
    _ommer("control.powers", hierarchy(calibration="powers"), "paper"),
    _ommer("control.uncalibrated", hierarchy(calibration="none"), "paper"),
    _ommer("control.offset", hierarchy(calibration="offset"), "paper"),
    _ommer("control.local", hierarchy(calibration="local"), "paper"),
    _ommer("sparseness", hierarchy(), "paper", ommer_studies.sparseness),
    _ommer("first_reading", hierarchy(FIRST_READING)),
    _control("leaves", TWICE),
    _control("clusters", TWICE),
    _control("random_tree", TWICE),
    _control("no_shift", ONCE),
    _control("no_retraining", ONCE),
    _ommer("levels", hierarchy(), protocol=ommer_studies.levels),
    _ommer("joint", hierarchy(), protocol=ommer_studies.joint),
    _ommer("default", CompositionalClassifier(), protocol=ONCE),
    _ommer("selection.bags", BagClassifier(), "selection", ommer_selection.select_bags),
    _ommer("selection.shape", hierarchy(FIRST_READING), "selection", ommer_selection.select_shape),
    _ommer("readings.search", hierarchy(FIRST_READING), "readings", select_reading),
    _ommer("readings.controls", hierarchy(), "readings", select_controls),
    _ommer("readings.ranks", hierarchy(), "readings", compare_ranks),
]
