import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from partwhole.cli import main
from partwhole.data import manifest
from partwhole.experiments.ommer.features import training_images
from partwhole.experiments.records import read_records
from partwhole.experiments.results import Results
from partwhole.experiments.run import Run
from partwhole.experiments.xie import rows as xie_rows
from partwhole.models import CompositionalClassifier
from partwhole.ommer.patches import Histograms
from partwhole.ommer.settings import BagSettings, GroupingSettings, ShapeSettings
from worlds import write_arrangements


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_arrangements(folder / "101_ObjectCategories", 36)
    return folder


def command(root, folder, *options):
    places = ["--data", root, "--cache", folder / "cache", "--out", folder / "out"]
    return [str(word) for word in ["reproduce", "ommer", *places, "--splits", 1, *options]]


@pytest.fixture(scope="module")
def straight(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("straight")
    assert main(command(root, folder, "--only", "paper", "--jobs", 1)) == 0
    return read_records(folder / "out")


def test_a_killed_run_on_two_workers_resumes_to_the_same_records(root, straight, tmp_path):
    words = command(root, tmp_path, "--only", "paper", "--jobs", 2)
    with subprocess.Popen([sys.executable, "-m", "partwhole", *words], process_group=0) as process:
        while len(list(tmp_path.glob("cache/ommer/*.npz"))) < 6 and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    assert not list(tmp_path.glob("out/*"))
    assert main(words) == 0
    resumed = read_records(tmp_path / "out")
    assert resumed.keys() == straight.keys() and resumed["ommer.full"].about["subset"]
    for name, record in resumed.items():
        np.testing.assert_equal(record.arrays, straight[name].arrays)


def test_the_estimator_answers_as_the_experiment_does(root, straight, tmp_path):
    data = manifest.load("caltech101", root)
    train, images = (
        training_images(Run(data, tmp_path, tmp_path), 0),
        np.array([np.asarray(file) for file in data.images]),
    )
    model = CompositionalClassifier(side=None).fit(images[train], data.labels[train])
    posteriors, record = model.predict_proba(images[~train]), straight["ommer.full"]
    np.testing.assert_array_equal(posteriors.argmax(axis=1), record["predicted"][0, ~train])
    np.testing.assert_allclose(posteriors.max(axis=1), record["confidence"][0, ~train], atol=0.01)


def test_a_subset_cannot_replace_the_books_records(root, tmp_path, capsys):
    assert main([*command(root, tmp_path), "--out", str(tmp_path / "book" / "results")]) == 1
    assert "only a full run" in capsys.readouterr().err and not (tmp_path / "book").exists()


def test_the_cache_stays_out_of_the_data_root(root, capsys):
    assert main(command(root, root)) == 1
    assert "cannot lie in the data root" in capsys.readouterr().err


def test_originals_without_their_group_are_refused(root, tmp_path, capsys):
    assert main(command(root, tmp_path, "--originals", root)) == 1
    assert "--only copy" in capsys.readouterr().err


def test_the_defaults_are_what_the_searches_chose():
    results = Results()

    def best(record, step):
        trials = [t for t in results.parameters(record)["trials"] if t["step"] == step]
        return max(trials, key=lambda trial: trial["accuracy"])

    for record, step, settings in (
        ("ommer.selection.bags", "Histograms", vars(Histograms())),
        ("ommer.selection.bags", "BagSettings", vars(BagSettings())),
        ("ommer.selection.shape", "ShapeSettings", vars(ShapeSettings())),
        ("ommer.selection.shape", "GroupingSettings", vars(GroupingSettings())),
        ("xie.selection", "eta", vars(xie_rows.REFINED)),
        ("xie.selection", "cut-off cells", vars(xie_rows.SEGMENTERS["cut_voronoi"])),
        ("xie.selection", "parts' norm", {"per_part": xie_rows.PER_PART}),
        ("xie.selection", "pyramid's norm", {"per_part": xie_rows.PYRAMID_PER_PART}),
    ):
        chosen = {k: np.inf if v == "inf" else v for k, v in best(record, step).items()}
        assert {name: chosen[name] for name in settings} == settings
