"""Records of both formats, frozen. Each pair measured the same experiment on the same images."""

import json
from pathlib import Path

import numpy as np
import pytest

from partwhole_book.experiments.records import FORMAT, read_record

FIXTURES = Path(__file__).parents[2] / "fixtures" / "record_pairs"
NAMES = sorted(path.name for path in (FIXTURES / "format2").glob("*.json"))


def without_timing(trial):
    return {key: value for key, value in trial.items() if key != "processor_seconds"}


@pytest.mark.parametrize("name", NAMES)
def test_format_one_reads_as_format_two(name):
    paths = [FIXTURES / folder / name for folder in ("format1", "format2")]
    assert [json.loads(path.read_text())["format"] for path in paths] == [1, 2]
    old, new = map(read_record, paths)
    assert old.about["format"] == new.about["format"] == FORMAT

    for key in old.parameters.keys() - {"milliseconds", "trials"}:
        assert old.parameters[key] == new.parameters[key], key
    if "trials" in new.parameters:
        assert [*map(without_timing, old.trials)] == [*map(without_timing, new.trials)]
    if "right" in old.arrays:
        correct = new["held_out"] == new["labels"][new["used"]]
        np.testing.assert_array_equal(old.arrays.pop("right"), correct)
        assert "class_scores" in old.arrays
    for key, array in old.arrays.items():
        np.testing.assert_array_equal(array, new[key], key)
