import shutil
import unicodedata

import numpy as np
import pytest

import worlds
from partwhole.core.errors import InputError
from partwhole.data.cub import load_cub
from partwhole.data.folders import left_out, list_files, load_folders
from partwhole.learning.folds import folds, random_split
from partwhole_book.datasets import manifest


@pytest.fixture
def birds(tmp_path):
    return worlds.write_birds(tmp_path, 2)


def test_cub_is_read_in_row_and_column_order(tmp_path, birds):
    data = load_cub(tmp_path)
    assert np.array_equal(data.points, [bird.points for bird in birds], equal_nan=True)
    assert np.array_equal(data.boxes, [bird.box for bird in birds])
    assert np.array_equal(data.images[4], birds[4].image)
    assert data.labels.tolist() == [0, 1, 2] * 2


def test_crlf_a_byte_order_mark_blank_lines_and_row_order_do_no_harm(tmp_path, birds, rng):
    clean = load_cub(tmp_path)
    for path in tmp_path.rglob("*.txt"):
        lines = rng.permutation([*path.read_text().splitlines(), "", "  "])
        path.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    messy = load_cub(tmp_path)
    assert (messy.ids, messy.images, messy.part_names) == (
        clean.ids,
        clean.images,
        clean.part_names,
    )
    assert np.array_equal(messy.points, clean.points, equal_nan=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"1 2 3 4\n", "line 1: expected <image_id> <x>"),
        (b"1 2 3 4 5\n", "no row has image_id 2"),
        (b"1 2 3 4 5\n1 2 3 4 6\n", "two different rows"),
        ("1 2 3 4 5".encode("utf-16"), "not UTF-8"),
        (b"", "empty"),
    ],
)
def test_a_bad_annotation_file_is_named(tmp_path, birds, content, message):
    (tmp_path / "bounding_boxes.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"bounding_boxes.txt.*{message}"):
        load_cub(tmp_path)


def test_folders_with_litter_accents_and_upper_case(tmp_path):
    names = "$5 <b>", unicodedata.normalize("NFD", "é t"), "z"
    first, *_ = worlds.write_arrangements(tmp_path, 2, names)
    first.rename(first.with_name("my phöto.PNG"))
    for litter in (".DS_Store", "z/.DS_Store", "z/._image_0002.png", "z/Thumbs.db", "z/tmp"):
        (tmp_path / litter).write_bytes(b"\0\5\26\7")
    for litter in ("__MACOSX", "@eaDir", "$5 <b>/@eaDir/a.png", "$5 <b>/#recycle", "$RECYCLE.BIN"):
        shutil.copytree(tmp_path / "z", tmp_path / litter)
    data = load_folders(tmp_path)
    assert data.classes == ("$5 <b>", "z", "é t")
    assert np.bincount(data.labels).tolist() == [2, 2, 2]


def test_links_are_followed_but_not_upwards_and_other_files_are_counted(tmp_path):
    worlds.write_arrangements(photos := tmp_path / "photos", 1)
    worlds.write_arrangements(elsewhere := tmp_path / "elsewhere", 1)
    (photos / "a/more").symlink_to(elsewhere / "a")
    (photos / "a/up").symlink_to(photos)
    (elsewhere / "a/loop").symlink_to(elsewhere / "a")
    (photos / "d").symlink_to(elsewhere / "b")
    for other in ("a/1.CR2", "b/2.cr2", "b/notes", "b/Thumbs.db"):
        (photos / other).write_bytes(b"II*")
    data = load_folders(photos)
    assert data.ids[:2] == ("a/image_0000.png", "a/more/image_0000.png")
    assert np.bincount(data.labels).tolist() == [2, 1, 1, 1]
    assert "2 .cr2, 1 with no ending; export raw files" in left_out(list_files(photos).others)


def test_verify_names_what_is_missing_damaged_or_surplus(tmp_path):
    paths = worlds.write_arrangements(tmp_path, 1)
    for path in paths:
        path.rename(path.with_name("image_0001.jpg"))
    described = {"classes": 3, "images": 3, "counts": {"a": 1, "b": 1, "c": 1}}
    assert manifest.verify(load_folders(tmp_path), described) == []
    shutil.rmtree(tmp_path / "a")
    (tmp_path / "b/image_0001.jpg").write_text("")
    (tmp_path / "c/image_0001.jpg").rename(tmp_path / "c/other.jpg")
    report = "\n".join(manifest.verify(load_folders(tmp_path), described))
    for line in (
        "a: the folder",
        "0001.jpg: not an image",
        "c/image_0001.jpg: missing",
        "other.jpg",
    ):
        assert line in report


def test_the_manifests_counts_add_up():
    described = manifest.read_manifest("caltech101")
    assert (len(described["counts"]), sum(described["counts"].values())) == (102, 9144)


def test_splits_nest_leave_a_test_image_and_differ(rng):
    labels = rng.permutation(np.repeat(np.arange(3), [41, 60, 30]))
    small, large = random_split(labels, 5, 0, 0), random_split(labels, 40, 0, 0)
    assert np.bincount(labels[large]).tolist() == [40, 40, 29]
    assert (small <= large).all() and (small != random_split(labels, 5, 0, 1)).any()
    assert (sum(~train for train in folds(labels, 3)) == 1).all()
