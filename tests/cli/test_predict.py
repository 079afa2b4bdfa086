import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stdout
from types import SimpleNamespace

import joblib
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from partwhole.cli import main, predict
from partwhole.core.errors import InputError
from partwhole.data import toys
from partwhole.models import load_model, save_model
from partwhole.models.predictor import Predictor
from worlds import STORED_MODELS, edit_coco, write_arrangements, write_birds

OMMER = STORED_MODELS / "ommer.model"


def test_a_folder_gives_the_table_of_its_files_and_a_bad_one_costs_its_own_row(
    run, tmp_path, monkeypatch
):
    paths = write_arrangements(tmp_path / "new", 1, ("=a", "b, é", "c/deeper"))
    expected = json.loads(run("predict", OMMER, *paths, "--json")[1])
    (tmp_path / "new/b.jpg").write_text("not a photograph")
    (tmp_path / "new/notes.txt").write_text("neither")
    (tmp_path / "none").mkdir()
    monkeypatch.chdir(tmp_path / "new")
    monkeypatch.setattr(predict, "AT_ONCE", 2)
    status, out, err = run("predict", OMMER, ".", "../none", "--csv", "../answers.csv")
    table = pd.read_csv(tmp_path / "answers.csv")
    names = "'=a/image_0000.png", "b, é/image_0001.png", "b.jpg", "c/deeper/image_0002.png"
    assert status == 1 and table.image.tolist() == [*names, "../none"]
    assert table.error[2].startswith("b.jpg: not an image") and "no image" in table.error[4]
    answered = table[table.error.isna()]
    assert answered.label.tolist() == [answer["label"] for answer in expected]
    assert answered.confidence.tolist() == pytest.approx([a["confidence"] for a in expected], 1e-3)
    assert len(out.splitlines()) == 3 and "1 .txt" in err


def test_each_form_of_answer_says_whether_the_image_is_familiar(run, tmp_path):
    paths = write_arrangements(tmp_path / "new", 1)
    model = load_model(OMMER)
    confidences = model.predict_proba([Image.open(path) for path in paths]).max(axis=1)
    lowest, middle, _ = np.sort(confidences)
    model.threshold_ = np.log((lowest + middle) / 2)
    save_model(model, tmp_path / "wary.model")
    words = {True: "familiar", False: "unfamiliar", None: "unknown"}
    for file, expected in (
        (tmp_path / "wary.model", (confidences > lowest).tolist()),
        (OMMER, [None] * 3),
    ):
        answers = json.loads(run("predict", file, *paths, "--json")[1])
        assert [answer["familiar"] for answer in answers] == expected
        lines = run("predict", file, *paths, "--csv", tmp_path / "table.csv")[1].splitlines()
        assert [line.split("\t")[3] for line in lines] == [words[each] for each in expected]
        column = pd.read_csv(tmp_path / "table.csv").familiar
        assert column.replace(np.nan, None).tolist() == expected


@pytest.fixture
def in_folder(monkeypatch):
    """What the model does at an image, by the name of its folder: an error, or a function."""
    events = {}

    def answer_one(image):
        np.asarray(image)
        event = events.get(name := image.file.path.parent.name, lambda: None)
        if isinstance(event, BaseException):
            raise event
        event()
        decision = {"a": "accept", "b": "check"}.get(name, "unfamiliar")
        said = {"label": name, "confidence": 0.7, "runner_up": "wren", "decision": decision}
        return SimpleNamespace(**said, familiar=decision != "unfamiliar")

    monkeypatch.setattr(Predictor, "answer", lambda _, X: list(map(answer_one, X)))
    return events


@pytest.mark.parametrize(
    ("error", "cause"), [(MemoryError(), "not enough memory"), (InputError("too thin"), "too thin")]
)
def test_an_image_that_the_model_refuses_costs_its_own_row(run, tmp_path, in_folder, error, cause):
    write_arrangements(tmp_path, 1)
    in_folder["b"] = error
    _, out, err = run("predict", OMMER, tmp_path, "--json")
    assert [answer.get("confidence") for answer in json.loads(out)] == [0.7, None, 0.7]
    assert cause in json.loads(out)[1]["error"] and err.endswith("could not be used: 1\n")


def test_a_fault_in_the_model_is_not_blamed_on_an_image(run, tmp_path, in_folder):
    write_arrangements(tmp_path, 1)
    in_folder["b"] = ValueError("shapes differ")
    with pytest.raises(ValueError, match="shapes differ"):
        run("predict", OMMER, tmp_path)


def test_each_form_of_answer_has_the_runner_up_and_the_decision(run, tmp_path, in_folder):
    first, *_ = write_arrangements(tmp_path / "new", 2)
    words = "predict", OMMER, tmp_path / "new", first
    _, out, err = run(*words, "--csv", tmp_path / "a.csv")
    assert out.splitlines()[0] == f"{first}\ta\t0.7000\tfamiliar\twren\taccept"
    assert err == "partwhole: accepted: 3; to check: 2; unfamiliar: 2\n"
    answers = json.loads(run(*words, "--json")[1])
    assert list(answers[0]) == ["image", "label", "confidence", "familiar", "runner_up", "decision"]
    assert pd.read_csv(tmp_path / "a.csv").drop(columns="error").to_dict("records") == answers


def test_the_runner_up_and_the_decision_are_the_models(run, tmp_path):
    paths = write_arrangements(tmp_path, 1)
    expected = load_model(OMMER).answer([Image.open(path) for path in paths])
    answers = json.loads(run("predict", OMMER, tmp_path, "--json")[1])
    assert [answer["runner_up"] for answer in answers] == [each.runner_up for each in expected]
    assert [answer["decision"] for answer in answers] == [each.decision for each in expected]


@pytest.mark.skipif(os.name != "posix", reason="Windows refuses such names")
def test_a_name_with_control_characters_takes_one_line(run, tmp_path, in_folder):
    odd = "two\nlines\t\x1b[2J"
    path, *_ = write_arrangements(tmp_path / "new", 1, (odd, "b", "c"))
    path.with_name("bad.jpg").write_text("not a photograph")
    path.with_name("notes.\x1b").touch()
    _, out, err = run("predict", OMMER, path.parent, "--csv", tmp_path / "a.csv")
    assert out.count("\n") == 1 and out.split("\t")[1] == r"two\nlines\t\x1b[2J"
    assert err.count("\n") == 3 and "\x1b" not in out + err
    assert pd.read_csv(tmp_path / "a.csv").image[1] == str(path)


def test_a_corrected_label_is_never_replaced(run, tmp_path, in_folder):
    write_arrangements(tmp_path / "new", 1)
    words = "predict", OMMER, tmp_path / "new", "--csv", (table := tmp_path / "a.csv")
    run(*words)
    original = table.read_bytes()
    corrected = original.replace(b'"b"', b'"c"')
    in_folder["c"] = lambda: table.write_bytes(corrected)
    status, _, err = run(*words)
    assert status == 1 and "a-new.csv" in err and (tmp_path / "a-new.csv").read_bytes() == original
    status, out, err = run(*words)
    assert (status, out, table.read_bytes()) == (1, "", corrected) and "has been changed" in err


def test_ctrl_c_keeps_the_finished_rows_and_an_older_table(run, tmp_path, in_folder, monkeypatch):
    write_arrangements(tmp_path / "new", 1)
    monkeypatch.setattr(predict, "AT_ONCE", 2)
    words = "predict", OMMER, tmp_path / "new", "--csv"
    run(*words, tmp_path / "full.csv")
    in_folder["c"] = KeyboardInterrupt()
    for asked, written in (("a.csv", "a.csv"), ("full.csv", "full-unfinished.csv")):
        status, _, err = run(*words, tmp_path / asked)
        assert status == 130 and f"2 of the 3 images are in {tmp_path / written}" in err
        assert pd.read_csv(tmp_path / written).label.tolist() == ["a", "b"]
    assert len(pd.read_csv(tmp_path / "full.csv")) == 3
    in_folder.clear()
    assert run(*words, tmp_path / "a.csv")[0] == 0 and len(pd.read_csv(tmp_path / "a.csv")) == 3


def test_a_closed_pipe_still_gives_the_whole_table(run, tmp_path, in_folder, monkeypatch):
    write_arrangements(tmp_path / "new", 1)
    monkeypatch.setattr(predict, "AT_ONCE", 1)
    for options, expected in (([], 1), (["--csv", tmp_path / "a.csv"], 0)):
        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "w") as pipe, redirect_stdout(pipe):
            assert run("predict", OMMER, tmp_path / "new", *options)[0] == expected
    assert pd.read_csv(tmp_path / "a.csv").label.tolist() == ["a", "b", "c"]


def test_the_explanations_folder_is_checked_first_and_costs_no_table(run, tmp_path, in_folder):
    photograph, *_ = write_arrangements(tmp_path / "new", 1)
    words = "predict", OMMER, photograph, "--csv", tmp_path / "a.csv", "--explain"
    status, out, err = run(*words, photograph / "why")
    assert (status, out) == (1, "") and "why: no file can be written there" in err
    in_folder["a"] = (tmp_path / "why").touch
    assert run(*words, tmp_path / "why")[0] == 1 and len(pd.read_csv(tmp_path / "a.csv")) == 1


def test_many_batches_share_one_bar(run, tmp_path, in_folder, monkeypatch):
    paths = write_arrangements(tmp_path, 6)
    monkeypatch.setattr(predict, "FIRST_BATCH", 2)
    _, out, err = run("predict", OMMER, tmp_path)
    assert [line.split("\t")[0] for line in out.splitlines()] == sorted(map(str, paths))
    bar, _ = err.rstrip().split("\n")
    assert "labelling: 100%" in bar


@pytest.mark.parametrize("method", ["ommer", "beyond"])
def test_slivers_get_an_answer_or_an_error_of_their_own(run, tmp_path, method):
    noise = np.random.default_rng(0).integers(256, size=(900, 900), dtype=np.uint8)
    for height, width in ((1, 1), (2, 2), (1, 900), (900, 3)):
        Image.fromarray(noise[:height, :width]).save(tmp_path / f"{height}x{width}.png")
    answers = json.loads(run("predict", STORED_MODELS / f"{method}.model", tmp_path, "--json")[1])
    assert len(answers) == 4 and "nothing to see" in answers[0]["error"]
    assert all("error" in answer or 0 < answer["confidence"] <= 1 for answer in answers)


def test_the_table_replaces_only_an_earlier_one(run, tmp_path):
    photograph, *_ = write_arrangements(tmp_path, 1)
    (notes := tmp_path / "field notes.csv").write_text("image,label\n1.jpg,wren\n")
    for precious in (photograph, notes):
        before = precious.read_bytes()
        status, out, err = run("predict", OMMER, photograph, "--csv", precious)
        assert (status, out, precious.read_bytes()) == (1, "", before) and "another name" in err
    for _ in range(2):
        assert run("predict", OMMER, photograph, "--csv", tmp_path / "answers.csv")[0] == 0


def test_our_model_takes_an_image_without_marks_as_bare(run, tmp_path):
    write_birds(tmp_path, 1)
    marks = edit_coco(tmp_path, lambda coco: coco["annotations"].pop())
    words = "predict", STORED_MODELS / "beyond.model", tmp_path / "images"
    bare = run(*words)[1].splitlines()
    status, out, err = run(*words, "--annotations", marks)
    assert status == 0 and "with neither: 1" in err
    assert [a == b for a, b in zip(bare, out.splitlines(), strict=True)] == [False, False, True]


def test_one_image_starts_no_worker(tmp_path, monkeypatch):
    photograph, *_ = write_arrangements(tmp_path, 1)
    monkeypatch.setattr(joblib.parallel.LokyBackend, "submit", pytest.fail, raising=False)
    assert main(["predict", str(OMMER), str(photograph), "--jobs", "2"]) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse a name that is no UTF-8")
def test_any_name_gets_its_answer_on_any_console(run, tmp_path):
    latin = os.fsdecode("café".encode("latin-1"))
    for path in write_arrangements(tmp_path / "new", 1)[:2]:
        path.rename(tmp_path / "new" / f"{latin if path.parent.name == 'a' else 'Ω'}.png")
    outputs = "--csv", tmp_path / "a.csv", "--explain", tmp_path / "why"
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)) as console:
        assert run("predict", OMMER, *(tmp_path / "new").glob("*.png"), *outputs)[0] == 0
    printed = console.buffer.getvalue()
    assert rb"caf\udce9.png" in printed and rb"\u03a9.png" in printed
    assert len(pd.read_csv(tmp_path / "a.csv")) == len(list((tmp_path / "why").iterdir())) == 2


def test_a_pillow_image_gets_the_answer_of_its_file(run, tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 6
    palette = Image.fromarray(toys.arrangements(1, seed=7)[0][0]).convert("P")
    palette.save(path := tmp_path / "a.png", exif=turned)
    (answer,) = json.loads(run("predict", OMMER, path, "--json")[1])
    posterior = load_model(OMMER).predict_proba([Image.open(path)])
    assert posterior.max() == pytest.approx(answer["confidence"], abs=1e-4)


def test_one_photograph_in_many_formats_gets_one_answer(run, tmp_path):
    image = Image.fromarray(toys.arrangements(1, seed=7)[0][0])
    turned = Image.Exif()
    turned[0x0112] = 6
    files = {
        "plain.png": (image, {}),
        "a b.TIFF": (image.convert("CMYK"), {}),
        "é.bmp": (image, {}),
        "alpha.webp": (image.convert("RGBA"), {"lossless": True}),
        "turned.png": (image.transpose(Image.Transpose.ROTATE_90), {"exif": turned}),
    }
    for name, (content, options) in files.items():
        content.save(tmp_path / name, **options)
    answers = json.loads(run("predict", OMMER, *(tmp_path / n for n in files), "--json")[1])
    assert len({answer["label"] for answer in answers}) == 1
    assert np.ptp([answer["confidence"] for answer in answers]) <= 1e-3


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_48_megapixels_work_and_100_are_refused_under_a_memory_cap(tmp_path):
    import resource

    Image.fromarray(toys.arrangements(1)[0][0]).resize((8000, 6000), 0).save(tmp_path / "phone.jpg")
    Image.new("1", (10_000, 10_000)).save(tmp_path / "huge.png")
    words = ["predict", OMMER, "phone.jpg", "huge.png", "--jobs", "1"]
    done = subprocess.run(
        [sys.executable, "-m", "partwhole", *words],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2),
    )
    assert done.returncode == 1 and done.stdout.startswith("phone.jpg\t")
    assert "huge.png: it has over 80 megapixels" in done.stderr and "Traceback" not in done.stderr
