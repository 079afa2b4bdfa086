"""A method that adds only its own folder and one line is known to all three commands."""

import json
import sys

import pytest

import partwhole
from partwhole.cli import main
from partwhole.models.methods import METHODS, Method
from worlds import write_arrangements

CLASSIFIER = """
from dataclasses import dataclass

import numpy as np

from partwhole.core.resizing import resize
from partwhole.models.explanations import RegionPicture
from partwhole.models.linear import RegionRepresentation
from partwhole.models.linear_classifier import LinearClassifier, fit_without_bias


@dataclass(frozen=True)
class Thumbnail(RegionRepresentation):
    size: int

    @property
    def shape(self):
        return 1, 3 * self.size**2

    def vectors(self, items):
        return np.array([1 - resize(item, self.size).reshape(1, -1) / 235 for item in items], "f")

    def picture(self, item, part_names):
        return RegionPicture(["all"], resize(item, 20), np.ones((20, 20), int))


class ThumbnailClassifier(LinearClassifier):
    shared_by_folds = "Nothing is learned."

    def __init__(self, *, n_jobs=None, random_state=0):
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit_representation(self, X, seed):
        return Thumbnail(20)

    def fit_head(self, representation, vectors, truth, seed):
        return fit_without_bias(vectors, truth, 1, seed)
"""
SCHEMA = """
from partwhole.models.schema import VALUE, Fields, Linear
from partwhole.thumbnails.classifier import Thumbnail

SCHEMA = Linear(Fields(Thumbnail, size=VALUE))
"""


@pytest.fixture
def new_method(tmp_path, monkeypatch):
    (folder := tmp_path / "lib" / "thumbnails").mkdir(parents=True)
    (folder / "classifier.py").write_text(CLASSIFIER)
    (folder / "schema.py").write_text(SCHEMA)
    monkeypatch.setattr(partwhole, "__path__", [*partwhole.__path__, str(folder.parent)])
    monkeypatch.setitem(METHODS, "thumbnails", Method("thumbnails", "ThumbnailClassifier"))
    yield
    for name in [name for name in sys.modules if name.startswith("partwhole.thumbnails")]:
        del sys.modules[name]


def test_the_commands_know_a_new_method(new_method, tmp_path, capsys):
    def run(*words):
        assert main([*map(str, words), "--jobs", "1"]) == 0
        return capsys.readouterr().out

    write_arrangements(photos := tmp_path / "photos", 6)
    new = write_arrangements(tmp_path / "new", 1, seed=1)
    assert json.loads(run("evaluate", "thumbnails", photos, "--json"))["accuracy"] > 60
    run("train", "thumbnails", photos, "--out", tmp_path / "model")
    answers = json.loads(run("predict", tmp_path / "model", *new, "--json"))
    assert [answer["label"] for answer in answers] == ["a", "b", "c"]
