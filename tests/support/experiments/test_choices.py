"""The defaults and the rows have what the committed searches chose, and the records agree."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from partwhole import models
from partwhole.ommer.patches import Histograms
from partwhole.ommer.representation import LEAF_FINDERS
from partwhole.ommer.settings import BagSettings
from partwhole.pretrained.guided import Design
from partwhole.pretrained.plain import Plain
from partwhole.xie.outline import Segmenter
from partwhole_book.experiments.ommer.readings import CONTROLS, FIRST_READING
from partwhole_book.experiments.ours.first_design import ObjectDesign
from partwhole_book.experiments.ours.selection import design_names
from partwhole_book.experiments.results import Results
from partwhole_book.experiments.rows import ROWS
from partwhole_book.experiments.rows.xie import VORONOI


@pytest.fixture(scope="module")
def results():
    return Results()


def as_recorded(estimator):
    settings = asdict(estimator.settings)
    assert settings["grouping"].pop("merge_score") is None
    return json.loads(json.dumps(settings), parse_constant=lambda _: "inf")


def test_the_papers_open_settings_are_what_the_searches_chose(results):
    cut_off = ROWS["xie.control.cut_voronoi"].estimator.background_penalty

    def best(record, step):
        trials = [t for t in results.parameters(record)["trials"] if t["step"] == step]
        return max(trials, key=lambda trial: trial["accuracy"])

    for record, step, settings in (
        ("ommer.selection.bags", "Histograms", vars(Histograms())),
        ("ommer.selection.bags", "BagSettings", vars(BagSettings())),
        ("ommer.selection.shape", "ShapeSettings", vars(FIRST_READING.shape)),
        ("ommer.selection.shape", "GroupingSettings", vars(FIRST_READING.grouping)),
        ("xie.selection", "eta", vars(Segmenter())),
        ("xie.selection", "cut-off cells", vars(VORONOI) | {"background_penalty": cut_off}),
        (
            "xie.selection",
            "parts' norm",
            {"per_part": ROWS["xie.gpp40"].estimator.variant.per_part},
        ),
        (
            "xie.selection",
            "pyramid's norm",
            {"per_part": ROWS["xie.baseline"].estimator.variant.per_part},
        ),
    ):
        chosen = {k: np.inf if v == "inf" else v for k, v in best(record, step).items()}
        assert {name: chosen.get(name) for name in settings} == settings


def test_the_hierarchys_default_and_row_are_what_the_search_chose(results):
    chosen = results.parameters("ommer.readings.search")["chosen"]
    assert as_recorded(models.CompositionalClassifier()) == chosen
    assert as_recorded(ROWS["ommer.full"].estimator) == chosen


@pytest.mark.parametrize("control", CONTROLS)
def test_a_control_has_what_its_own_search_chose(control, results):
    chosen = results.parameters("ommer.readings.controls")["chosen"][control]
    assert as_recorded(ROWS[f"ommer.control.{control}"].estimator) == chosen


def test_the_hierarchys_records_were_made_with_their_rows_settings(results):
    made = [name for name in results.ours if "nodes" in results.parameters(name)]
    assert {"ommer.full", "ommer.default", "ommer.first_reading"} <= set(made)
    for name in made:
        settings = as_recorded(ROWS[name].estimator)
        recorded = results.parameters(name)
        assert recorded["finder"] == LEAF_FINDERS[settings.pop("leaves")].__name__
        assert {key: recorded[key] for key in settings} == settings


def test_the_default_for_objects_is_what_the_search_chose(results):
    named = design_names(ObjectDesign())
    assert named == results.parameters("ours.selection.objects")["chosen"]
    assert named["terms"] == results.parameters("ours.caltech.default")["terms"]


def test_the_networks_defaults_are_what_the_search_chose(results):
    for design, search, row in (
        (
            {k.replace("overview", "glance"): v for k, v in vars(Design()).items()}
            | {"fixed": False},
            "selection",
            "cub.nothing",
        ),
        ({"view": Plain.framing, "side": Plain.side}, "selection.view", "cub.nothing.plain"),
    ):
        assert design == results.parameters(f"pretrained.{search}")["chosen"]
        assert design == results.parameters(f"pretrained.{row}")["design"]
