"""What evaluate finds in a collection, and what it tells the user to do next."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image

from partwhole.cli.main import make_parser
from toy_network import ToyNetwork
from worlds import write_arrangements, write_birds


@pytest.fixture
def evaluate(run, monkeypatch):
    """With a stand-in for the network."""
    monkeypatch.setattr("partwhole.features.dinov2.Dinov2", lambda *_: ToyNetwork())

    def command(folder, *words):
        status, out, err = run("evaluate", "objects", folder, "--descriptor", "dinov2", *words)
        assert status == 0, err
        return (json.loads(out) if "--json" in words else out), err

    return command


@pytest.fixture
def birds(tmp_path):
    write_birds(tmp_path / "my birds", 10)
    return tmp_path / "my birds" / "images"


def test_a_doubled_collection_gets_the_single_ones_result(evaluate, tmp_path):
    paths = write_arrangements(tmp_path, 5)
    single, _ = evaluate(tmp_path, "--json")
    for path in paths:
        Image.open(path).save(path.with_name(f"{path.stem} (1).bmp"))
    doubled, _ = evaluate(tmp_path, "--json")
    assert (doubled.pop("files"), len(doubled.pop("copies"))) == (30, 15)
    assert doubled.items() <= single.items()
    assert "30 files, 15 independent; exact copies, left out: 15" in evaluate(tmp_path)[0]


def test_a_picture_in_two_classes_is_named_and_comes_first(evaluate, birds, tmp_path):
    Image.open(birds / "001.bird" / "bird 1.png").save(birds / "002.bird" / "again.jpg", quality=95)
    found, err = evaluate(birds, "--json", "--report", tmp_path / "report")
    (names,) = found["in_two_classes"]
    assert [Path(name).name for name in names] == ["bird 1.png", "again.jpg"]
    assert found["groups"] == 30 and "one picture lies in different classes" in err
    page = (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
    assert "Give each picture that lies in two classes one class" in page


def test_a_misfiled_image_is_the_first_suspect_and_no_look_is_called_a_part(
    evaluate, birds, tmp_path
):
    moved = shutil.move(birds / "001.bird" / "bird 1.png", birds / "003.bird")
    found, _ = evaluate(birds, "--json", "--report", tmp_path / "report")
    assert found["suspects"][0] == {
        "image": str(moved),
        "label": "003.bird",
        "suggested": "001.bird",
    }
    assert {each["part"] for each in found["contrasts"]} == {None}
    page = (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
    assert 'class="part"' not in page
    wrong = 30 - sum(row[k] for k, row in enumerate(found["confusion"]))
    assert page.split('id="mistakes"')[1].split("</section>")[0].count("<img") == wrong


def test_a_table_states_the_groups(evaluate, birds, tmp_path):
    files = sorted(birds.rglob("*.png"))
    rows = [f"{p.relative_to(birds)},{p.parent.name},day {n // 2}" for n, p in enumerate(files)]
    (table := tmp_path / "labels.csv").write_text("\n".join(["file,label,group", *rows]))
    assert evaluate(birds, "--labels", table, "--json")[0]["groups"] == 15


def test_the_next_step_is_a_command_that_suits_the_result(run, evaluate, birds, tmp_path):
    def advised(out):
        program, *words = shlex.split(out.splitlines()[-1])
        assert program == "partwhole"
        return make_parser().parse_args(words)

    good = advised(evaluate(birds)[0])
    assert (good.data, good.descriptor, good.out) == (birds, "dinov2", Path("my.model"))
    for number, path in enumerate(write_arrangements(tmp_path / "sorted", 4)):
        (folder := tmp_path / "mixed" / "abc"[number // 4]).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder)
    poor = advised(run("evaluate", "objects", tmp_path / "mixed", "--words", 2)[1])
    assert (poor.descriptor, poor.words, poor.folds) == ("dinov2", None, None)
