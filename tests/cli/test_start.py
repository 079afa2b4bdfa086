"""What the commands load, and how often they decode a file."""

import subprocess
import sys

import pytest

from partwhole.data import images
from stored_models import folder_of
from worlds import write_arrangements

LIST_MODULES = """
import sys
from partwhole.cli import main
assert main(sys.argv[1:]) == 0
print(*{name.partition(".")[0] for name in sys.modules})
"""


def loaded_by(*words):
    command = [sys.executable, "-c", LIST_MODULES, *map(str, words)]
    return set(subprocess.check_output(command, text=True).splitlines()[-1].split())


@pytest.mark.parametrize("method", ["ommer", "beyond", "objects"])
def test_predict_loads_nothing_that_only_training_or_the_book_needs(method, tmp_path):
    first, *_ = write_arrangements(tmp_path, 1)
    loaded = loaded_by("predict", folder_of(3) / f"{method}.model", first)
    assert "partwhole" in loaded
    assert not loaded & {"partwhole_book", "sklearn", "pandas", "matplotlib"}


@pytest.mark.parametrize(("command", "output"), [("train", "--out"), ("evaluate", "--report")])
def test_train_and_evaluate_load_nothing_of_the_book(command, output, tmp_path):
    write_arrangements(tmp_path / "photos", 4)
    options = "--words", 2, "--jobs", 1, output, tmp_path / "out"
    loaded = loaded_by(command, "objects", tmp_path / "photos", *options)
    assert "sklearn" in loaded and "partwhole_book" not in loaded


def test_predict_expands_a_pattern_and_decodes_each_file_once(run, tmp_path, monkeypatch):
    paths = write_arrangements(tmp_path, 1)
    decoded = []
    read = images.read_image
    monkeypatch.setattr(images, "read_image", lambda p, *a: decoded.append(p) or read(p, *a))
    status, out, _ = run("predict", folder_of(3) / "objects.model", tmp_path / "*" / "*.png")
    assert status == 0 and [line.split("\t")[0] for line in out.splitlines()] == [*map(str, paths)]
    assert decoded == paths
