import json
from pathlib import Path

import numpy as np
import pytest

from partwhole.core.errors import InputError
from partwhole.data.annotation import Annotation
from partwhole.data.annotations import load_annotations
from partwhole.data.cub import load_cub
from partwhole.data.exports import ExportedNames
from worlds import edit_coco, write_birds


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_birds(path := tmp_path_factory.mktemp("birds"), 2)
    return path


def marks(folder, source):
    return load_annotations(source).match([file.path for file in load_cub(folder).images])


def renamed(pattern):
    def change(coco):
        for image in coco["images"]:
            path = Path(image["file_name"])
            image["file_name"] = pattern.format(folder=path.parent, name=path.name, stem=path.stem)

    return change


def respelled(pattern, space):
    def change(coco):
        for image in coco["images"]:
            stem = Path(image["file_name"]).stem.replace(" ", space)
            image["file_name"] = pattern.format(stem=stem)

    return change


def box_and_points_apart(coco):
    coco["categories"].insert(0, {"id": 0, "name": "box"})
    for entry in list(coco["annotations"]):
        box = {"image_id": entry["image_id"], "category_id": 0, "bbox": entry["bbox"]}
        coco["annotations"].insert(0, box)
        entry["bbox"] = [100, 100, 20, 20]


def with_a_crowd(coco):
    crowd = {"iscrowd": 1, "bbox": [0, 0, 230, 230], "keypoints": [0] * 45}
    coco["annotations"].insert(0, coco["annotations"][0] | crowd)


def with_an_abandoned_shape(coco):
    coco["annotations"].append(coco["annotations"][0] | {"bbox": [], "keypoints": [0] * 45})


def ids_as_text(coco):
    for entry in coco["annotations"]:
        entry["image_id"] = str(entry["image_id"])


def other_flags(coco):
    """1 counts as 2; 0 hides a point that has a place; the corner is no place."""
    for number, entry in enumerate(coco["annotations"]):
        hidden = [[90, 90, 0], [0, 0, 1], [-1, -1, 2]][number % 3]
        triples = np.reshape(entry["keypoints"], (-1, 3)).tolist()
        entry["keypoints"] = [n for x, y, seen in triples for n in ([x, y, 1] if seen else hidden)]


@pytest.mark.parametrize(
    "change",
    [
        lambda coco: coco["annotations"].reverse(),
        lambda coco: coco["images"].append(coco["images"][0]),
        renamed("C:\\birds\\{folder}\\{name}"),
        renamed("{name}"),
        renamed("JPEGImages\\{stem}.JPG"),
        renamed("..\\upload\\4\\cb0618f6-{name}"),
        renamed("images/93159b5e__{name}"),
        renamed("images/93159b5e__cb0618f6-{name}"),
        respelled("images/93159b5e__{stem}.png", "%20"),
        respelled("images/0000a001-{stem}.png", "_"),
        respelled("{stem}_png.rf.0123456789abcdef0123456789abcdef.jpg", "-"),
        box_and_points_apart,
        with_a_crowd,
        with_an_abandoned_shape,
        ids_as_text,
        other_flags,
    ],
)
def test_coco_gives_the_drawn_marks_however_it_was_exported(folder, change):
    found, drawn = marks(folder, edit_coco(folder, change)), load_cub(folder)
    assert np.array_equal([each.box for each in found], drawn.boxes)
    assert np.array_equal([each.points for each in found], drawn.points, equal_nan=True)
    for each in found:
        each.check((230, 230))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_coco_saved_on_windows(folder, tmp_path, encoding):
    text = json.dumps(json.loads((folder / "coco.json").read_text()), indent=1)
    (tmp_path / "a.json").write_text(text, encoding, newline="\r\n")
    assert load_annotations(tmp_path / "a.json").part_names == load_cub(folder).part_names


def test_a_name_alone_is_never_enough_where_folders_tell_images_apart(folder):
    def only_the_first_class(coco):
        coco["images"] = coco["images"][::3]
        coco["annotations"] = coco["annotations"][::3]

    namesake = folder / "images/002.bird/bird 1.png"
    assert load_annotations(folder / "coco.json").match([Path("new/bird 1.png")]) == [None]
    assert load_annotations(edit_coco(folder, only_the_first_class)).match([namesake]) == [None]
    exported = load_annotations(edit_coco(folder, renamed("JPEGImages/{name}")))
    for found in exported.match([folder / "images/001.bird/bird 1.png", namesake]):
        assert "fits several images" in str(found)


@pytest.mark.parametrize("box", [[0, 0, 0, 0], [], None])
def test_a_missing_box_is_made_from_the_points(folder, box):
    first, *_ = marks(folder, edit_coco(folder, lambda c: c["annotations"][0].update(bbox=box)))
    first.check((230, 230))
    assert first.box is None
    by_hand = first._replace(points=np.array([[20, 30], [70, 130], [np.nan, np.nan]]))
    assert by_hand.enclosure().tolist() == [8, 18, 74, 124]


def test_images_may_lack_their_points_or_all_marks_in_both_formats(tmp_path):
    def stop_early(coco):
        del coco["annotations"][1]["keypoints"]
        del coco["annotations"][2]

    write_birds(tmp_path, 1)
    images = [file.path for file in load_cub(tmp_path).images]
    for name, kept in (("bounding_boxes.txt", 2), ("parts/part_locs.txt", 15)):
        lines = (tmp_path / name).read_text().splitlines()
        (tmp_path / name).write_text("\n".join(lines[:kept]))
    for source in (tmp_path, edit_coco(tmp_path, stop_early)):
        whole, boxed, bare = load_annotations(source).match(images)
        assert len(whole.visible_points) == 14 and bare is None
        assert boxed.box is not None and np.isnan(boxed.points).all()


@pytest.mark.parametrize(
    "second", [{}, {"keypoints": [0] * 45}, {"keypoints": [], "bbox": [0, 0, 20, 20]}]
)
def test_a_second_object_is_not_merged_with_the_first(folder, second):
    source = edit_coco(folder, lambda c: c["annotations"].append(c["annotations"][0] | second))
    with pytest.raises(ValueError, match="2 annotated objects"):
        marks(folder, source)[0].check((230, 230))


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"points": np.array([[0.4, 0.8], [0.5, 1.02]])}, "points are in fractions"),
        ({"box": np.array([0.1, 0.6, 0.5, 0.3])}, "box is in fractions"),
        ({"points": np.array([[80.0, 320], [100, 480]])}, "point lies far outside"),
        ({"box": np.array([20.0, 200, 80, 280])}, "box reaches far outside"),
        ({"points": np.array([[40.0, 70], [50, 80]])}, "outside its box"),
        ({"box": None, "points": np.array([[40.0, 210]])}, "one point"),
        ({"size": (300, 100)}, "annotated at"),
    ],
)
def test_marks_that_cannot_be_meant_are_refused_with_their_cause(wrong, cause):
    overrunning = Annotation("a", np.array([20.0, 200, 90, 80]), np.array([[40, 210], [105, 240]]))
    overrunning.check((100, 300))
    with pytest.raises(ValueError, match=cause):
        overrunning._replace(**wrong).check((100, 300))


def in_per_cent(coco):
    for entry in coco["annotations"]:
        entry["bbox"] = [number / 2.3 for number in entry["bbox"]]
        entry["keypoints"] = [number / 2.3 for number in entry["keypoints"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c["images"][1].update(id=1), "two images have the id 1"),
        (lambda c: c["categories"].append({"id": 1}), "two categories have the id 1"),
        (lambda c: c["annotations"][0].update(image_id=77), "image_id 77, which no image has"),
        (lambda c: c["annotations"][0].update(bbox=[1, 2]), "bird 1.png needs 4 numbers"),
        (lambda c: c["annotations"][0]["keypoints"].pop(), "each of the 15 parts"),
        (lambda c: c["annotations"][0].update(keypoints=[None, 1, 2] * 15), "numbers for 'back'"),
        (lambda c: c["categories"][0].pop("keypoints"), 'their names in "keypoints"'),
        (lambda c: c["categories"][0]["keypoints"].append("tail"), "repeat a name"),
        (lambda c: c["annotations"][0].update(bbox=["n/a"] * 4), "bird 1.png needs a list"),
        (in_per_cent, "not per cent"),
    ],
)
def test_a_mistake_in_the_file_is_named(folder, change, message):
    with pytest.raises(InputError, match=rf"edited\.json: .*{message}"):
        load_annotations(edit_coco(folder, change))


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("annotations.xml", "<annotations></annotations>", "CVAT"),
        ("01.json", '{"shapes": [], "imagePath": "01.jpg"}', "labelme"),
        ("project.json", '[{"id": 1, "annotations": []}]', "Label Studio"),
        ("01.txt", "0 0.5 0.5 0.2 0.2", "YOLO"),
        ("CollectedData.csv", "scorer,a,a\nbodyparts,beak,beak", "DeepLabCut"),
        ("export.zip", "PK\3\4", "unpacked"),
        ("a.json", "", "not JSON"),
        ("a.json", '{"categories": [{"id": 1}]}', "'images' is missing"),
        ("a.json", '{"categories": 5}', "wrong type"),
    ],
)
def test_another_format_is_told_that_coco_keypoints_are_needed(tmp_path, name, text, named):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: .*{named}.*COCO keypoints are needed"):
        load_annotations(tmp_path / name)
    with pytest.raises(InputError, match="COCO keypoints are needed"):
        load_annotations(tmp_path)


def test_an_exported_name_keeps_its_numbers_apart():
    uploads = ExportedNames(["0000a001-IMG_1.jpg", "0000a002-1_11.jpg", "0000a003-11_1.jpg"])
    assert [uploads.find(name) for name in ("IMG (1).JPG", "11 1.jpg", "111.jpg")] == [[0], [2], []]
    assert ExportedNames([f"IMG-1-_JPG.rf.{'a' * 32}.jpg"]).find("IMG (1).JPG") == [0]
    assert ExportedNames(["a_b.jpg"]).find("a b.jpg") == []


@pytest.mark.parametrize("extra", [0, 1])
def test_a_box_that_is_the_points_extent_counts_as_not_drawn(folder, extra):
    def tighten(coco):
        entry = coco["annotations"][0]
        triples = np.reshape(entry["keypoints"], (-1, 3))
        points = triples[triples[:, 2] > 0, :2]
        entry["bbox"] = [*points.min(axis=0).tolist(), *(np.ptp(points, axis=0) + extra).tolist()]

    tight, drawn, *_ = marks(folder, edit_coco(folder, tighten))
    assert tight.box is None and drawn.box is not None


def test_namesakes_in_two_folders_are_told_to_name_their_folders(folder):
    def one_name(coco):
        for image in coco["images"]:
            image["file_name"] = "frame.png"

    found = load_annotations(edit_coco(folder, one_name)).match(
        [Path(f"{n}/frame.png") for n in "ab"]
    )
    assert all("its folder" in str(each) and "keep one" not in str(each) for each in found)


def test_cubs_layout_may_have_text_for_ids(tmp_path):
    write_birds(tmp_path, 1)
    drawn = load_cub(tmp_path)
    for name in ("images.txt", "bounding_boxes.txt", "parts/part_locs.txt"):
        lines = (tmp_path / name).read_text().splitlines()
        (tmp_path / name).write_text("\n".join(f"0f3a-{line}" for line in lines))
    found = load_annotations(tmp_path).match([file.path for file in drawn.images])
    assert np.array_equal([each.box for each in found], drawn.boxes)
    assert np.array_equal([each.points for each in found], drawn.points, equal_nan=True)
    (tmp_path / "bounding_boxes.txt").write_text("other 1 2 3 4")
    with pytest.raises(InputError, match=r"bounding_boxes\.txt: none of its image ids"):
        load_annotations(tmp_path)


@pytest.mark.parametrize("depth", [101, 2000, 200_000])
def test_deeply_nested_json_is_refused_by_name(tmp_path, depth):
    (tmp_path / "a.json").write_text('{"a":' * depth + "1" + "}" * depth)
    with pytest.raises(InputError, match=r"a\.json: .*limit of 100 levels"):
        load_annotations(tmp_path / "a.json")


@pytest.mark.parametrize("name", ["a.json", "a.csv", "a.tps", "images.txt"])
def test_a_huge_file_is_refused_by_name(tmp_path, name):
    with (tmp_path / name).open("wb") as stream:
        stream.truncate(120_000_000)
    with pytest.raises(InputError, match=f"{name}: it has 120 MB, and the limit is 100 MB"):
        load_annotations(tmp_path / name)
