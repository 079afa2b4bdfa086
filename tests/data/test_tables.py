import csv

import pandas as pd
import pytest

from partwhole.core.errors import InputError
from partwhole.data.tables import is_table, seal_of, write_table
from stops import after_kills


def written(path, text):
    write_table(path, ["name", "score"], [[text, -0.5]])
    with path.open(encoding="utf-8-sig", newline="") as stream:
        heading, (name, score) = csv.reader(stream, quoting=csv.QUOTE_NONNUMERIC)
    assert heading == ["name", "score"] and score == -0.5
    return name


@pytest.mark.parametrize(
    "text",
    ["wren", 'a, "b"; c', "two\nlines", "Ωμέγα é", "7", "001.bird", "2024/a.jpg", "mayfly2"],
)
def test_text_comes_back_as_it_was(tmp_path, text):
    assert written(tmp_path / "a.csv", text) == text


@pytest.mark.parametrize(
    "text",
    ["=1+1", "+a", "-a.jpg", "@b", "\t=a\nb", "007", "1.10", "3-4", "2E5", "MARCH1", "1" * 16],
)
def test_what_a_spreadsheet_would_run_or_rewrite_is_marked_as_text(tmp_path, text):
    assert written(tmp_path / "a.csv", text) == f"'{text}"


def test_a_table_has_excels_mark_and_is_known_by_its_columns(tmp_path):
    write_table(path := tmp_path / "a.csv", ["a", "b"], [])
    assert path.read_bytes() == b'\xef\xbb\xbf"a","b"\r\n'
    assert is_table(path, ["a", "b"]) and not is_table(path, ["a"])


def write(path, label):
    write_table(path, ["image", "label"], [["a.jpg", label]])


@pytest.mark.parametrize(
    "change",
    [
        lambda path: path.write_bytes(path.read_bytes().replace(b"wren", b"crow")),
        lambda path: path.write_bytes(path.read_bytes() + b"b.jpg,wren\r\n"),
        lambda path: pd.read_csv(path).assign(note="seen").to_csv(path, index=False),
    ],
)
def test_a_table_is_replaced_until_it_is_changed(tmp_path, change):
    write(path := tmp_path / "a.csv", "crow")
    write(path, "wren")
    assert pd.read_csv(path).to_dict("list") == {"image": ["a.jpg"], "label": ["wren"]}
    change(path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=r"a\.csv: it has been changed"):
        write(path, "wren")
    assert path.read_bytes() == before


def test_a_table_without_a_seal_gives_way_only_to_its_equal(tmp_path):
    write(path := tmp_path / "a.csv", "wren")
    seal_of(path).unlink()
    with pytest.raises(InputError, match=r"a\.csv: it may hold your changes"):
        write(path, "crow")
    write(path, "wren")
    write(path, "crow")
    assert pd.read_csv(path).label.tolist() == ["crow"]


def test_a_kill_leaves_a_whole_table_that_can_be_replaced(tmp_path):
    write(tmp_path / "out/a.csv", "old")
    for folder in after_kills(lambda out: write(out / "a.csv", "new"), tmp_path / "out"):
        assert pd.read_csv(folder / "a.csv").label.item() in ("old", "new")
        write(folder / "a.csv", "newer")
        assert pd.read_csv(folder / "a.csv").label.item() == "newer"
