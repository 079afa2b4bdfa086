import json
from pathlib import Path

import numpy as np
from PIL import Image

from partwhole.models import load_model
from partwhole.plots.explanations import draw_explanation
from worlds import edit_coco, stop_marking_early, write_arrangements, write_birds


def test_train_predict_and_explain_on_folders(run, tmp_path):
    names = ("$5 <b>", "café au lait", "$\\bad{$")
    write_arrangements(tmp_path / "photos", 4, names)
    (tmp_path / "photos" / names[0] / "Thumbs.db").write_bytes(b"litter")
    new = write_arrangements(tmp_path / "new", 1, names, seed=3)
    (tmp_path / "broken.JPG").write_bytes(b"not a photograph")
    model, why = tmp_path / "my.model", tmp_path / "why"
    assert run("train", "ommer", tmp_path / "photos", "--out", model, "--words", 40)[0] == 0
    asked = [new[0], tmp_path / "broken.JPG", *new[1:], new[0]]
    status, out, err = run("predict", model, *asked, "--json", "--explain", why)
    answers = json.loads(out)
    assert status == 1 and "broken.JPG: not an image" in err
    assert [answer["image"] for answer in answers] == list(map(str, asked))
    assert set(answers.pop(1)) == {"image", "error"}
    assert all(a["label"] in names and 1 / 3 <= a["confidence"] <= 1 for a in answers)
    assert len(list(why.glob("*.png"))) == 4
    title = draw_explanation(load_model(model).explain(Image.open(new[0])), "$x$.png").texts[0]
    assert answers[0]["label"] in title.get_text() and not title.get_parse_math()


def test_cubs_layout_and_coco_give_the_same_model(run, tmp_path):
    write_birds(known := tmp_path / "known", 3)
    write_birds(new := tmp_path / "new", 1, seed=2)
    sources = [known], [known / "images", "--annotations", known / "coco.json"]
    for name, source in zip("ab", sources, strict=True):
        assert run("train", "xie", *source, "--out", tmp_path / name, "--words", 48)[0] == 0
    first, second = (load_model(tmp_path / name).model_ for name in "ab")
    np.testing.assert_array_equal(first.head.weights, second.head.weights)
    assert len(first.representation.layout.groups) == 6
    images = sorted(new.rglob("*.png"))
    options = "--annotations", new / "coco.json", "--explain", tmp_path / "why"
    status, out, _ = run("predict", tmp_path / "a", *images, *options)
    assert status == 0 and len(list((tmp_path / "why").iterdir())) == 3
    assert [line.split("\t")[1] for line in out.splitlines()] == [p.parent.name for p in images]
    assert "pass --annotations" in run("predict", tmp_path / "a", images[0])[2]


def test_our_model_takes_bare_photographs_or_boxes_or_points(run, tmp_path):
    write_birds(known := tmp_path / "known", 3)
    model, images = tmp_path / "model", sorted(known.rglob("bird [123].png"))
    assert run("train", "beyond", known, "--out", model, "--words", 40)[0] == 0
    coco = json.loads((known / "coco.json").read_text())
    for entry in coco["categories"] + coco["annotations"]:
        del entry["keypoints"]
    (boxes := tmp_path / "boxes.json").write_text(json.dumps(coco))
    confidences = set()
    for options in (
        ["--explain", tmp_path / "why"],
        ["--annotations", boxes],
        ["--annotations", known],
    ):
        status, out, _ = run("predict", model, *images, "--json", *options)
        assert status == 0
        assert [answer["label"] for answer in json.loads(out)] == [p.parent.name for p in images]
        confidences.add(tuple(answer["confidence"] for answer in json.loads(out)))
    assert len(confidences) == 3 and len(list((tmp_path / "why").iterdir())) == 3
    assert '"keypoints"' in run("train", "beyond", known, "--annotations", boxes, "--out", model)[2]


def test_our_model_learns_from_images_that_are_partly_marked(run, tmp_path):
    write_birds(tmp_path, 3)
    options = "--annotations", edit_coco(tmp_path, stop_marking_early), "--words", 40
    assert run("train", "beyond", tmp_path, *options, "--out", tmp_path / "model")[0] == 0
    answers = json.loads(run("predict", tmp_path / "model", tmp_path / "images", "--json")[1])
    assert [answer["label"] for answer in answers] == [
        Path(answer["image"]).parent.name for answer in answers
    ]


def test_small_classes_and_missing_annotations_are_named_before_training(run, tmp_path):
    write_birds(tmp_path, 3)
    extra = tmp_path / "images" / "001.bird" / "unmarked.png"
    Image.new("RGB", (50, 50)).save(extra)
    status, _, err = run("train", "xie", tmp_path, "--out", tmp_path / "model")
    assert status == 1 and "unmarked.png" in err and "segmenting" not in err
    (tmp_path / "images" / "empty").mkdir()
    status, _, err = run("train", "ommer", tmp_path / "images", "--out", tmp_path / "model")
    assert status == 1 and "'empty' has 0" in err and not (tmp_path / "model").exists()
