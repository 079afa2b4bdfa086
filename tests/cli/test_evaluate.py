import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from partwhole.data import images
from worlds import write_arrangements, write_birds


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("method", ["objects", "ommer"])
def test_the_json_and_the_tables_agree(run, tmp_path, method):
    names = ["=1+1", "<b>$x$", "café"]
    write_arrangements(tmp_path / "photos", 4, names)
    report = tmp_path / "report"
    options = "--words", 12, "--json", "--report", report
    status, out, err = run("evaluate", method, tmp_path / "photos", *options)
    found = json.loads(out)
    assert status == 0 and "The folds share" in err
    assert list(found)[:6] == [
        "accuracy",
        "interval",
        "chance",
        "classes",
        "per_class",
        "confusion",
    ]
    assert found["groups"] == found["files"] == 12 and len(found["contrasts"]) == 3
    assert method == "objects" or {each["part"] for each in found["contrasts"]} == {None}
    assert found["classes"] == sorted(names) and found["chance"] == 33.33
    assert found["interval"][0] <= found["accuracy"] <= found["interval"][1]
    assert found["per_class"] == (25 * np.diag(found["confusion"])).tolist()
    answers = rows(report / "images.csv")
    right = [row["class"] == row["answer"] for row in answers]
    assert len(right) == 12 and 100 * np.mean(right) == pytest.approx(found["accuracy"], abs=0.01)
    assert {row["class"] for row in answers} == {"'=1+1", "<b>$x$", "café"}
    assert bool(rows(report / "parts.csv")) == (method == "objects")
    page = (report / "index.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;$x$" in page and "<b>$x$" not in page


def test_xie_keeps_the_marks_of_held_out_images(run, tmp_path):
    write_birds(known := tmp_path / "known", 4)
    status, out, err = run("evaluate", "xie", known, "--words", 48, "--report", tmp_path / "report")
    assert status == 0 and "keep their boxes" in err and "warning" not in err
    assert out.startswith("Accuracy: 100.0%") and "001.bird (4 of 4)" in out
    assert len(rows(tmp_path / "report" / "parts.csv")) == 3 * (15 + 6)
    assert "at least 40" in run("evaluate", "xie", known, "--words", 8)[2]


def test_train_warns_only_if_the_classes_cannot_be_told_apart(run, tmp_path):
    paths = write_arrangements(tmp_path / "sorted", 6)
    for number, path in enumerate(paths):
        (folder := tmp_path / "mixed" / "abc"[number // 6]).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder)
    for name in ("sorted", "mixed"):
        options = "--words", 4, "--out", tmp_path / "model"
        status, out, err = run("train", "objects", tmp_path / name, *options)
        assert status == 0 and "Held-out accuracy: " in out and "chance is 33.3%" in out
        assert ("warning" in err) == (name == "mixed")


@pytest.mark.parametrize("name", ["index.html", "classes.csv"])
def test_a_report_replaces_no_file_of_the_users(run, tmp_path, name):
    (tmp_path / name).write_text("mine")
    status, _, err = run("evaluate", "objects", tmp_path / "photos", "--report", tmp_path)
    assert status == 1 and "choose another name" in err
    assert (tmp_path / name).read_text() == "mine"


def test_a_report_does_not_become_a_class(run, tmp_path):
    status, _, err = run("evaluate", "objects", tmp_path, "--report", tmp_path / "report")
    assert status == 1 and "outside" in err and not any(tmp_path.iterdir())


def test_a_bug_of_ours_is_not_blamed_on_the_images(run, tmp_path, monkeypatch):
    write_arrangements(tmp_path / "photos", 4)
    monkeypatch.setattr("partwhole.fisher_grid.classifier.fit_vocabulary", lambda *_: int("bug"))
    for words in (["evaluate"], ["train", "--out", tmp_path / "model"]):
        with pytest.raises(ValueError, match="invalid literal"):
            run(*words, "objects", tmp_path / "photos")


def test_train_prints_evaluates_figure_or_none(run, tmp_path):
    write_arrangements(photos := tmp_path / "photos", 4)
    printed = run("evaluate", "objects", photos, "--words", 2)[1].splitlines()[0]
    trained = run("train", "objects", photos, "--words", 2, "--out", tmp_path / "model")[1]
    assert printed.replace("Accuracy", "Held-out accuracy") in trained
    assert "%" not in run("train", "ommer", photos, "--words", 12, "--out", tmp_path / "model")[1]


def test_train_decodes_a_large_file_once(run, tmp_path, monkeypatch):
    for path in write_arrangements(tmp_path / "photos", 3):
        Image.open(path).resize((700, 700)).save(path)
    decoded = []
    read = images.read_image
    monkeypatch.setattr(images, "read_image", lambda *own: decoded.append(own[0]) or read(*own))
    assert (
        run("train", "objects", tmp_path / "photos", "--words", 2, "--out", tmp_path / "m")[0] == 0
    )
    assert len(decoded) == len(set(decoded)) == 9
