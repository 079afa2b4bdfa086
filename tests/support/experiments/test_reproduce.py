import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from partwhole.cli import main
from partwhole.models import CompositionalClassifier
from partwhole_book.datasets import manifest
from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.records import read_records, write_record
from worlds import write_arrangements

CLASSES = ("ant", "bass", "cup")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_arrangements(folder / "101_ObjectCategories", 36, CLASSES)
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
        while len(list(tmp_path.glob("cache/*/??/[!.]*"))) < 60 and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    assert not list(tmp_path.glob("out/*"))
    assert main(words) == 0
    resumed = read_records(tmp_path / "out")
    assert resumed.keys() == straight.keys() and resumed["ommer.full"].about["subset"]
    for name, record in resumed.items():
        np.testing.assert_equal(record.arrays, straight[name].arrays)


def test_the_estimator_answers_without_a_cache_as_its_experiment_does(root, straight):
    data = manifest.load("caltech101", root)
    train = straight["ommer.full"]["predicted"][0] == -1
    images = np.array([np.asarray(file) for file in data.images])
    model = CompositionalClassifier(side=None).fit(images[train], data.labels[train])
    posteriors, record = model.predict_proba(images[~train]), straight["ommer.full"]
    np.testing.assert_array_equal(posteriors.argmax(axis=1), record["predicted"][0, ~train])
    np.testing.assert_allclose(posteriors.max(axis=1), record["confidence"][0, ~train], atol=0.01)


def test_a_subset_cannot_replace_the_books_records(root, tmp_path, capsys):
    assert main([*command(root, tmp_path), "--out", str(tmp_path / "book" / "results")]) == 1
    assert "only a full run" in capsys.readouterr().err and not (tmp_path / "book").exists()


def test_a_subset_cannot_replace_a_readers_full_run(root, tmp_path, capsys):
    write_record(tmp_path / "out", "ommer.baseline", {"subset": False}, {})
    assert main(command(root, tmp_path, "--row", "ommer.baseline")) == 1
    assert "only a full run" in capsys.readouterr().err and not (tmp_path / "cache").exists()


def test_a_class_with_no_test_image_is_refused(tmp_path, capsys):
    write_arrangements(tmp_path / "data" / "101_ObjectCategories", 5, CLASSES)
    assert main(command(tmp_path / "data", tmp_path)) == 1
    assert "leave no test image" in capsys.readouterr().err


def test_other_images_do_not_pass_for_caltech(tmp_path, capsys):
    write_arrangements(tmp_path / "data" / "101_ObjectCategories", 31, ("ant", "bee", "cup"))
    assert main(command(tmp_path / "data", tmp_path)) == 1
    assert "Caltech-101 has no class 'bee'" in capsys.readouterr().err


def test_experiments_are_listed_run_by_name_and_refused_if_unknown(root, tmp_path, capsys):
    for paper in ("ommer", "xie", "beyond", "pretrained"):
        assert main(["reproduce", paper, "--list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(EXPERIMENTS)
    assert main(command(root, tmp_path, "--row", "ommer.sparseness", "--jobs", 1)) == 0
    assert list(read_records(tmp_path / "out")) == ["ommer.sparseness"]
    assert main(command(root, tmp_path, "--row", "xie.gpp40")) == 1
    assert "no experiment 'xie.gpp40'" in capsys.readouterr().err


def test_a_run_is_a_subset_only_if_it_lacks_a_split_of_its_own(root, tmp_path, monkeypatch):
    monkeypatch.setattr(manifest, "is_whole", lambda _: True)
    for splits, is_subset in ((1, True), (2, False)):
        assert (
            main(
                command(
                    root, tmp_path, "--row", "ommer.sparseness", "--splits", splits, "--jobs", 1
                )
            )
            == 0
        )
        assert read_records(tmp_path / "out")["ommer.sparseness"].about["subset"] == is_subset


def test_the_cache_stays_out_of_the_data_root(root, capsys):
    assert main(command(root, root)) == 1
    assert "cannot lie in the data root" in capsys.readouterr().err


def test_originals_without_their_group_are_refused(root, tmp_path, capsys):
    assert main(command(root, tmp_path, "--originals", root)) == 1
    assert "--only copy" in capsys.readouterr().err
