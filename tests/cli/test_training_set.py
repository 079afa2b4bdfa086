import shutil

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from partwhole.cli.training_set import load_training_set
from partwhole.core.errors import InputError
from partwhole.core.specimen import Specimen
from partwhole.data.folders import list_files
from partwhole.plots import explanations
from worlds import STORED_MODELS, edit_coco, stop_marking_early, write_arrangements, write_birds


@pytest.fixture(scope="module")
def birds(tmp_path_factory):
    write_birds(path := tmp_path_factory.mktemp("birds"), 3)
    return path


def test_beyond_takes_every_image_and_says_what_was_not_marked(birds, capsys):
    training = load_training_set("beyond", birds, edit_coco(birds, stop_marking_early), words=40)
    assert [isinstance(item, Specimen) for item in training.inputs] == [True] * 6 + [False] * 3
    assert np.isnan(training.inputs[1].points).all() and np.isfinite(training.inputs[2].box).all()
    assert training.estimator.words == 40 and len(training.labels) == 9
    notes = capsys.readouterr().err
    assert "with points: 5; with a box alone: 1; with neither: 3" in notes
    assert "no box: 1. Their boxes are made from their points" in notes


def test_xie_names_each_image_that_lacks_points(birds):
    with pytest.raises(InputError) as refusal:
        load_training_set("xie", birds, edit_coco(birds, stop_marking_early))
    lines = str(refusal.value).splitlines()[1:]
    assert [line.split(".png")[0][-1] for line in lines] == ["4", "3", "6", "9"]


def test_the_pairs_that_were_found_are_printed(birds, capsys):
    def short_sides(coco):
        names = coco["categories"][0]["keypoints"]
        names[:] = [name.replace("left ", "L_").replace("right ", "R_") for name in names]

    load_training_set("beyond", birds, edit_coco(birds, short_sides))
    assert "L_eye + R_eye, L_leg + R_leg, L_wing + R_wing\n" in capsys.readouterr().err


def test_marks_that_reach_no_image_do_not_pass_in_silence(birds, capsys):
    def rename(coco, count):
        for image in coco["images"][:count]:
            image["file_name"] += ".old"

    load_training_set("beyond", birds, edit_coco(birds, lambda coco: rename(coco, 2)))
    assert "no image takes: 2, such as 001.bird/bird 1.png.old" in capsys.readouterr().err
    with pytest.raises(InputError, match="points for none of the images"):
        load_training_set("beyond", birds, edit_coco(birds, lambda coco: rename(coco, 9)))


def test_points_as_fractions_stop_the_training(birds):
    def as_fractions(coco):
        for entry in coco["annotations"]:
            entry["keypoints"] = [number / 230 for number in entry["keypoints"]]

    with pytest.raises(InputError, match=r"bird 1\.png: its points are in fractions"):
        load_training_set("beyond", birds, edit_coco(birds, as_fractions))


@pytest.mark.parametrize(
    "folders",
    [
        ("train", "val"),
        ("Training_set", "test_set"),
        ("photos",),
        ("seg_train/seg_train", "seg_test/seg_test", "seg_pred"),
        ("TrainImages", "test"),
        ("archive/photos",),
    ],
)
def test_the_folder_above_the_classes_is_refused_with_the_one_to_use(tmp_path, folders):
    for name in folders:
        write_arrangements(tmp_path / name, 1)
    with pytest.raises(InputError, match=f"use {tmp_path / folders[0]}"):
        load_training_set("ommer", tmp_path)


def test_a_class_may_be_called_train_and_a_raw_file_is_counted(tmp_path, capsys):
    write_arrangements(tmp_path, 3, ("bus", "car", "train"))
    (tmp_path / "car/IMG_1.CR3").write_bytes(b"raw")
    assert set(load_training_set("ommer", tmp_path).labels) == {"bus", "car", "train"}
    assert "1 .cr3" in capsys.readouterr().err
    Image.new("RGB", (50, 50), "white").save(tmp_path / "car/blank.png")
    with pytest.raises(InputError, match=r"blank\.png: there is nothing to see"):
        load_training_set("ommer", tmp_path)


def test_only_a_model_or_an_empty_file_may_be_replaced(run, tmp_path):
    photograph, *_ = write_arrangements(tmp_path / "photos", 1)
    np.savez(arrays := tmp_path / "mine.npz", header=np.zeros(3))
    for precious in (photograph, arrays):
        before = precious.read_bytes()
        status, _, err = run("train", "ommer", tmp_path / "photos", "--out", precious)
        assert status == 1 and "only a model may be replaced" in err
        assert precious.read_bytes() == before
    (tmp_path / "empty").touch()
    for allowed in (shutil.copy(STORED_MODELS / "xie.model", tmp_path), tmp_path / "empty"):
        reached_the_images = run("train", "ommer", tmp_path / "photos", "--out", allowed)[2]
        assert "each class needs at least 3" in reached_the_images


def test_classes_that_only_sound_like_splits_are_classes(tmp_path):
    write_arrangements(tmp_path, 3, names := ("freight_train", "test_tube", "valley"))
    assert set(load_training_set("ommer", tmp_path).labels) == set(names)


def test_our_own_plots_are_neither_photographs_nor_a_class(tmp_path, monkeypatch):
    photographs = write_arrangements(tmp_path, 3)
    monkeypatch.setattr(explanations, "draw_explanation", lambda *_: Figure((1, 1)))
    for plot in ("why/1.png", "a/why/1.png", "b/1.png", "1.png"):
        explanations.save_explanation(None, "", tmp_path / plot)
    training = load_training_set("ommer", tmp_path)
    assert training.labels.tolist() == list("aaabbbccc") and not training.audit.copies
    assert list_files(tmp_path) == (sorted(photographs), [])


def test_classes_that_differ_only_in_case_get_a_note(tmp_path, capsys):
    write_arrangements(tmp_path, 3, ("Robin", "robin", "wren"))
    if len(list(tmp_path.iterdir())) < 3:
        pytest.skip("this file system ignores case")
    load_training_set("ommer", tmp_path)
    assert "'Robin' and 'robin' differ only in case" in capsys.readouterr().err


def test_a_table_gives_the_training_set_of_the_folders_and_its_groups(tmp_path, capsys):
    paths = write_arrangements(photos := tmp_path / "photos", 3)
    in_folders = load_training_set("ommer", photos)
    rows = [
        f"{p.relative_to(photos)},{p.parent.name},{'007' * (p.parent.name == 'a')}" for p in paths
    ]
    (table := tmp_path / "labels.csv").write_text("\n".join(["file,label,group", *rows[::-1]]))
    shutil.copy(paths[0], photos / "stray\x1b[2J.png")
    training = load_training_set("ommer", photos, labels=table)
    assert training.inputs == in_folders.inputs
    assert training.labels.tolist() == in_folders.labels.tolist()
    assert training.groups.tolist() == [0, 0, 0, 1, 2, 3, 4, 5, 6]
    assert f"does not label: 1, such as {photos}/stray\\x1b[2J.png" in capsys.readouterr().err


def test_a_folder_without_classes_is_pointed_to_a_table(tmp_path):
    write_arrangements(tmp_path, 1)
    with pytest.raises(InputError, match="pass --labels"):
        load_training_set("ommer", tmp_path / "a")
