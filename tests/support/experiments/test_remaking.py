"""The commands that the book prints, and the one that remakes everything, on drawn samples."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from partwhole.cli import main
from partwhole_book import page
from partwhole_book.datasets import manifest
from partwhole_book.experiments import reproduce
from partwhole_book.experiments.agreement import agreement
from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.records import Record, read_records
from partwhole_book.places import committed_results, shipped
from tiny_sample import small, small_protocols
from worlds import write_arrangements, write_birds

OURS = read_records(committed_results())


def save_birds(root, quality):
    for path in root.glob("CUB_200_2011/images/*/*"):
        Image.open(path).convert("RGB").save(path, "JPEG", quality=quality)


@pytest.fixture(scope="module")
def roots(tmp_path_factory):
    """A stand-in for the official archives, and a copy of it that was re-saved as ours was."""
    folder = tmp_path_factory.mktemp("roots")
    write_birds(folder / "official" / "CUB_200_2011", 5)
    write_arrangements(folder / "official" / "101_ObjectCategories", 31, ("ant", "bass", "cup"))
    save_birds(folder / "official", quality=95)
    save_birds(shutil.copytree(folder / "official", folder / "copy"), quality=75)
    return folder


@pytest.fixture
def run(roots, tmp_path, monkeypatch):
    """Runs a command with small vocabularies, and gives its exit status."""
    for name in EXPERIMENTS:
        monkeypatch.setitem(EXPERIMENTS, name, small(name))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PARTWHOLE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(reproduce, "announce", lambda *_: None)  # it may find the disk too small
    with small_protocols():
        yield lambda command, root="official": main(
            [*command.removeprefix("partwhole ").split(), f"--data={roots / root}", "--jobs=1"]
        )


@pytest.fixture
def whole(monkeypatch):
    monkeypatch.setattr(manifest, "is_whole", lambda _: True)


@pytest.fixture
def planned(monkeypatch):
    """Each experiment's run, which is noted and not made."""
    runs = {}

    def note(experiments, run, *_):
        runs.update({experiment.name: run for experiment in experiments})

    monkeypatch.setattr(reproduce, "run_experiments", note)
    return runs


def printed(name):
    shown = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(page, "display", lambda bundle, raw: shown.append(bundle["text/markdown"]))
        page.remake(name)
    return re.search("`(.*?)`", shown[0])[1]


def assert_as_ours(planned):
    for name, record in OURS.items():
        run = planned[name]
        quality = 75 if record.about["data"]["name"] == "cub" else None
        assert {file.resave for file in run.dataset.images} == {quality}, name
        assert run.strangers is None or run.strangers.images[0].resave is None
        assert not run.subset and run.seed == record.about["seed"]


def test_every_printed_command_asks_for_the_pixels_of_its_record(run, whole, planned):
    for name in OURS:
        assert run(printed(name)) == 0
    assert_as_ours(planned)


def test_one_command_asks_for_them_all(run, whole, planned):
    assert run("partwhole reproduce all") == 0
    assert_as_ours(planned)


def test_the_commands_of_the_reproducing_page_are_accepted(run, planned):
    text = (shipped() / "book" / "reproduce.md").read_text("utf-8")
    commands = re.findall("^partwhole reproduce .*", text, re.MULTILINE)
    assert {run(command) for command in commands} == {0}


@pytest.mark.parametrize("name", ["ommer.baseline", "xie.baseline", "ours.cub.parts.plain"])
def test_a_printed_command_gives_one_record_from_the_archive_and_our_copy(name, run, tmp_path):
    for root in ("official", "copy"):
        assert run(f"{printed(name)} --splits 1 --out {root}", root) == 0
    official, copy = (read_records(tmp_path / root)[name] for root in ("official", "copy"))
    assert official.about["data"]["fingerprint"] == copy.about["data"]["fingerprint"]
    np.testing.assert_equal(official.arrays, copy.arrays)


def test_records_that_differ_in_what_the_test_images_show_say_so(run, tmp_path):
    assert run("reproduce beyond --row ours.cub.box --row ours.cub.nothing") == 0
    records = read_records(tmp_path / "runs").values()
    assert [record.parameters["test_images"] for record in records] == ["with_box", "bare"]


def test_a_new_record_of_our_copy_supplies_its_own_flags(run, tmp_path):
    assert run("reproduce xie --row xie.masks --classes 2 --seed 3 --out copy", "copy") == 0
    first = read_records(tmp_path / "copy")["xie.masks"]
    assert run(EXPERIMENTS["xie.masks"].command(first)) == 0
    second = read_records(tmp_path / "runs")["xie.masks"]
    assert second.about["data"]["fingerprint"] == first.about["data"]["fingerprint"]
    assert second.about["seed"] == 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ommer.baseline", "xie.baseline"])
def test_a_printed_command_runs_on_real_images(name, samples, tmp_path):
    places = [f"--data={samples}", f"--cache={tmp_path / 'cache'}", f"--out={tmp_path}"]
    assert main([*printed(name).split()[1:], "--classes=2", "--splits=1", *places]) == 0
    record = read_records(tmp_path)[name]
    assert record.scores(record["runs"][-1]).mean() > 55


def test_all_resumes_goes_on_without_an_input_and_gives_its_verdicts(
    run, whole, tmp_path, monkeypatch, capsys
):
    code = {"commit": "a" * 40, "versions": {}}
    for module in ("reproduce", "experiment"):
        monkeypatch.setattr(f"partwhole_book.experiments.{module}.provenance", lambda: code)
    monkeypatch.setattr(reproduce, "committed_results", lambda: tmp_path / "ours")
    assert run("reproduce xie --row xie.masks --row xie.structure --out ours", "copy") == 0
    assert run("reproduce all --row xie.masks", "copy") == 0
    capsys.readouterr()

    rows = "--row xie.masks --row xie.structure --row xie.copy.resaved.baseline"
    assert run(f"reproduce all {rows}", "copy") == 1
    output = capsys.readouterr()
    assert "--originals" in output.err
    assert output.out.splitlines() == [
        "xie.structure",
        "The same as ours, 2 of 3: xie.structure, xie.masks",
        "Not remade, 1 of 3: xie.copy.resaved.baseline",
    ]
    code["commit"] = "b" * 40
    assert run("reproduce all --row xie.masks", "copy") == 0
    assert read_records(tmp_path / "runs")["xie.masks"].about["commit"] == "b" * 40


def test_another_quality_is_no_full_run_and_never_a_second_resave(run, whole, planned, capsys):
    assert run("reproduce xie --row xie.masks --resave 1") == 0
    assert planned["xie.masks"].subset
    assert run("reproduce xie --row xie.masks --resave 1", "copy") == 1
    assert "needs the original birds" in capsys.readouterr().err


@pytest.mark.parametrize("flags", ["--resave 75 --seed 1", ""])
def test_another_seed_or_other_pixels_replace_no_record(flags, run, planned, whole, capsys):
    shutil.copytree(committed_results(), "runs")
    assert run(f"reproduce xie --row xie.masks {flags}") == 1
    assert "another --seed or --resave" in capsys.readouterr().err and not planned
    assert run("reproduce xie --row xie.masks", "copy") == 0


def with_mistakes(record, count):
    """So many correct predictions of the fixed split are made wrong. Each costs about 1/58."""
    predicted = record["predicted"].copy()
    correct = np.flatnonzero(predicted[-1] == record["labels"])
    predicted[-1, correct[:count]] += 1
    return Record(record.about, record.arrays | {"predicted": predicted})


def test_the_verdicts_on_a_readers_record():
    ours = OURS["xie.gpp40"]
    originals = ours.about | {"data": ours.about["data"] | {"fingerprint": "0"}}
    for yours, verdict in (
        (with_mistakes(ours, 0), "The same"),
        (with_mistakes(ours, 30), "Within a point"),
        (with_mistakes(ours, 90), "Different"),
        (replace(ours, about=ours.about | {"subset": True}), "Not compared"),
        (replace(ours, about=ours.about | {"seed": 1}), "Not compared"),
        (replace(ours, about=originals), "Not compared"),
    ):
        assert agreement(yours, ours)[0].startswith(verdict)
    assert agreement(ours, None)[0].startswith("New")
