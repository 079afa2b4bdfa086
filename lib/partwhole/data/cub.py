"""Annotations in the layout of CUB-200-2011."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from partwhole.core.arrays import Floats
from partwhole.core.errors import InputError
from partwhole.data.annotation import Annotation, drawn_box
from partwhole.data.dataset import Dataset
from partwhole.data.images import ImageFile
from partwhole.data.text import read_text

Id = int | str


def _id(text: str) -> Id:
    """CUB numbers its images. Others, such as NABirds, give them names."""
    return int(text) if text.isdecimal() else text


def _in_order(ids: Iterable[Id]) -> list[Id]:
    return sorted(ids, key=lambda each: (isinstance(each, str), each))


def _finite(text: str) -> float:
    if not np.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def _rows(path: Path, **columns: Callable[[str], Any]) -> Iterator[list[Any]]:
    """The typed fields of each line. The last column takes the rest of the line, spaces too."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if fields := line.strip().split(maxsplit=len(columns) - 1):
            try:
                yield [kind(field) for kind, field in zip(columns.values(), fields, strict=True)]
            except ValueError as error:
                expected = " ".join(f"<{name}>" for name in columns)
                raise InputError(
                    f"{path}, line {number}: expected {expected}, found {line.strip()[:80]!r}"
                ) from error


class _Table(dict[Any, Any]):
    """The rows of one file by their first ``keys`` fields. A missing row names the file."""

    def __init__(self, path: Path, keys: int = 1, **columns: Callable[[str], Any]) -> None:
        self.path = path
        self.key_name = " and ".join(list(columns)[:keys])
        for row in _rows(path, **columns):
            key = row[0] if keys == 1 else tuple(row[:keys])
            value = row[keys] if len(row) == keys + 1 else row[keys:]
            if self.setdefault(key, value) != value:
                raise InputError(f"{path}: two different rows have {self.key_name} {key}")
        if not self:
            raise InputError(f"{path}: the file is empty")

    def __missing__(self, key: Any) -> Any:
        raise InputError(f"{self.path}: no row has {self.key_name} {key}")


def _annotation_tables(folder: Path) -> tuple[_Table, _Table, _Table, _Table]:
    """The files' names, the parts' names, the boxes and the parts' locations."""
    files = _Table(folder / "images.txt", image_id=_id, file=str)
    parts = _Table(folder / "parts/parts.txt", part_id=_id, name=str)
    number = _finite
    boxes = _Table(
        folder / "bounding_boxes.txt", image_id=_id, x=number, y=number, width=number, height=number
    )
    locations = _Table(
        folder / "parts/part_locs.txt",
        2,
        image_id=_id,
        part_id=_id,
        x=number,
        y=number,
        visible=int,
    )
    return files, parts, boxes, locations


def _box(boxes: _Table, image: Id) -> Floats:
    x, y, width, height = boxes[image]
    return np.array([y, x, height, width])


def _points(locations: _Table, image: Id, parts: Sequence[Id]) -> Floats:
    rows = (locations[image, part] for part in parts)
    return np.array([(y, x) if visible else (np.nan, np.nan) for x, y, visible in rows])


def read_annotations(folder: Path) -> tuple[tuple[str, ...], dict[Id, tuple[str, Any, Any]]]:
    """The parts' names, and each image id's file name, box and points in (row, column) order."""
    files, parts, boxes, locations = _annotation_tables(folder)
    part_ids = _in_order(parts)
    annotations = {
        image: (files[image], _box(boxes, image), _points(locations, image, part_ids))
        for image in _in_order(files)
    }
    return tuple(parts[part] for part in part_ids), annotations


def read_partial_annotations(folder: Path) -> tuple[tuple[str, ...], list[Annotation]]:
    """The same for a user's folder, where an image may lack its box, or all its parts' rows."""
    files, parts, boxes, locations = _annotation_tables(folder)
    part_ids = _in_order(parts)
    with_points = {image for image, _ in locations}
    for table, listed in (boxes, set(boxes)), (locations, with_points):
        if not listed & set(files):
            raise InputError(f"{table.path}: none of its image ids is in {files.path}")
    unmarked = np.full((len(parts), 2), np.nan)
    annotations = [
        Annotation(
            files[image],
            drawn_box(_box(boxes, image)) if image in boxes else None,
            _points(locations, image, part_ids) if image in with_points else unmarked,
        )
        for image in _in_order(files)
    ]
    return tuple(parts[part] for part in part_ids), annotations


def load_cub(folder: Path) -> Dataset:
    """CUB-200-2011 or any part of it, with the images in the order of their ids."""
    part_names, annotations = read_annotations(folder)
    names = _Table(folder / "classes.txt", class_id=int, name=str)
    species = _Table(folder / "image_class_labels.txt", image_id=_id, class_id=int)
    training = _Table(folder / "train_test_split.txt", image_id=_id, is_training_image=int)
    files, boxes, points = zip(*annotations.values(), strict=True)
    class_ids, labels = np.unique([species[image] for image in annotations], return_inverse=True)
    return Dataset(
        name="cub",
        classes=tuple(names[int(class_id)] for class_id in class_ids),
        ids=tuple(str(image) for image in annotations),
        # The annotations refer to the pixels as stored, whatever an EXIF tag says.
        images=tuple(ImageFile(folder / "images" / file, upright=False) for file in files),
        labels=labels,
        part_names=part_names,
        boxes=np.array(boxes),
        points=np.array(points),
        fixed_train=np.array([bool(training[image]) for image in annotations]),
    )
