"""Annotations as COCO keypoints, as annotation tools export them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from partwhole.core.arrays import Floats
from partwhole.core.errors import InputError
from partwhole.data.annotation import Annotation, drawn_box, within
from partwhole.data.folders import plain_name
from partwhole.data.text import read_json

Entry = dict[str, Any]

NEEDED = (
    "COCO keypoints are needed, or DeepLabCut's CSV, a TPS file, or a folder in CUB's layout. The "
    'book\'s page "Images and annotations" says how to export them'
)
_OTHER_FORMATS = {
    ".xml": "XML, such as CVAT's or Pascal VOC's",
    ".txt": "text, such as YOLO's",
    ".yaml": "settings, such as YOLO's or DeepLabCut's",
    ".yml": "settings, such as YOLO's or DeepLabCut's",
    ".h5": "HDF5, such as DeepLabCut's, which keeps a CSV file beside it",
    ".zip": "an archive, which must be unpacked first",
}
_NO_PLACE = ((0, 0), (-1, -1))  # what stands for a part without a keypoint, whatever its flag
_ROUNDING = 1.01  # pixels, by which a tool's box around the points may miss them
_PER_CENT_IMAGES = 5  # fewer might all show their object in the top left corner


class _Shape(NamedTuple):
    """One entry of "annotations". A plain box has no list of points, not even of hidden ones."""

    annotation: Annotation
    is_plain_box: bool
    is_crowd: bool


def _by_id(entries: Sequence[Entry], kind: str, path: Path) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for entry in entries:
        if found.setdefault(str(entry["id"]), entry) != entry:
            raise InputError(
                f"{path}: two {kind} have the id {entry['id']}; joined exports need new ids"
            )
    return found


def _part_names(category: Entry, path: Path) -> list[str]:
    names = [plain_name(str(name)) for name in category.get("keypoints") or ()]
    if len(set(names)) < len(names):
        raise InputError(f'{path}: the "keypoints" of category {category["id"]} repeat a name')
    return names


def _empty(image: Entry, parts: int) -> Annotation:
    stated = image.get("height"), image.get("width")
    size = (int(float(image["height"])), int(float(image["width"]))) if all(stated) else None
    return Annotation(str(image["file_name"]), None, np.full((parts, 2), np.nan), size)


def _numbers(entry: Entry, key: str, where: str) -> Floats:
    try:
        return np.array(entry.get(key) or (), float)
    except (ValueError, TypeError) as error:
        raise InputError(f"{where} needs a list of numbers in {key} ({error})") from error


def _box(entry: Entry, where: str) -> Floats | None:
    numbers = _numbers(entry, "bbox", where)
    if not numbers.size:
        return None
    if numbers.shape != (4,) or not np.isfinite(numbers).all():
        raise InputError(f"{where} needs 4 numbers in bbox")
    x, y, width, height = numbers
    return drawn_box(np.array([y, x, height, width]))


def _points(entry: Entry, own: Sequence[str], names: Sequence[str], where: str) -> Floats:
    """The entry's points, whose names are ``own``, in the order of ``names``."""
    points = np.full((len(names), 2), np.nan)
    triples = _numbers(entry, "keypoints", where)
    if not triples.size:
        return points
    if not own:
        raise InputError(f'{where} has points, so its category needs their names in "keypoints"')
    if triples.size != 3 * len(own):
        raise InputError(f"{where} needs 3 numbers in keypoints for each of the {len(own)} parts")
    for name, (x, y, visibility) in zip(own, triples.reshape(-1, 3), strict=True):
        if visibility != 0 and not np.isfinite([x, y, visibility]).all():
            raise InputError(f"{where} needs three numbers for {name!r}; a hidden part is 0, 0, 0")
        if visibility > 0 and (x, y) not in _NO_PLACE:
            points[names.index(name)] = y, x
    return points


def _is_extent(box: Floats, points: Floats) -> bool:
    if not len(points):
        return False
    corners = np.array([box[:2], box[:2] + box[2:]])
    return np.allclose(corners, [points.min(axis=0), points.max(axis=0)], rtol=0, atol=_ROUNDING)


def _without_computed_box(annotation: Annotation, entry: Entry) -> Annotation:
    """Where no box was drawn, tools give the points' extent, some with the hidden ones too."""
    if annotation.box is None or not len(annotation.visible_points):
        return annotation
    listed = np.array(entry["keypoints"], float).reshape(-1, 3)[:, 1::-1]
    placed = listed[(listed > 0).any(axis=1)]
    is_computed = _is_extent(annotation.box, annotation.visible_points) or _is_extent(
        annotation.box, placed
    )
    return annotation._replace(box=None) if is_computed else annotation


def _one_object(shapes: Sequence[_Shape], empty: Annotation) -> Annotation:
    """An image's shapes as one annotation, which says how many objects they are."""
    # A crowd is no object. Some tools flag any object with a mask so, but that one has points.
    objects = [shape for shape in shapes if not shape.is_crowd]
    objects = objects or [shape for shape in shapes if len(shape.annotation.visible_points)]
    if not objects:
        return empty
    if len(objects) == 2:
        skeleton, frame = sorted(objects, key=lambda shape: shape.is_plain_box)
        points = skeleton.annotation.visible_points
        box = frame.annotation.box
        are_apart = frame.is_plain_box and not skeleton.is_plain_box
        if are_apart and box is not None and 2 * within(points, box, 0).sum() >= len(points):
            return skeleton.annotation._replace(box=box)
    return objects[0].annotation._replace(objects=len(objects))


def _in_per_cent(annotations: Sequence[Annotation]) -> bool:
    """Whether every point lies within 100 pixels of the corner, in images over twice that."""
    with_points = [each for each in annotations if len(each.visible_points)]
    if len(with_points) < _PER_CENT_IMAGES or not all(
        a.size and min(a.size) > 200 for a in with_points
    ):
        return False
    return bool(2 < max(each.visible_points.max() for each in with_points) <= 100)


def _annotations(content: Entry, path: Path) -> tuple[tuple[str, ...], list[Annotation]]:
    categories = _by_id(content["categories"], "categories", path)
    parts = {key: _part_names(category, path) for key, category in categories.items()}
    in_order = sorted(parts, key=lambda key: categories[key]["id"])
    names = tuple(dict.fromkeys(name for key in in_order for name in parts[key]))
    images = _by_id(content["images"], "images", path)
    empty = {key: _empty(image, len(names)) for key, image in images.items()}
    shapes = defaultdict(list)
    for entry in content["annotations"]:
        image = str(entry["image_id"])
        category = str(entry["category_id"])
        for kind, key, known in (("image", image, images), ("category", category, parts)):
            if key not in known:
                raise InputError(f"{path}: an annotation has {kind}_id {key}, which no {kind} has")
        where = f"{path}: the annotation of {empty[image].file}"
        points = _points(entry, parts[category], names, where)
        annotation = empty[image]._replace(box=_box(entry, where), points=points)
        annotation = _without_computed_box(annotation, entry)
        if not annotation.is_empty:
            is_crowd = entry.get("iscrowd") in (1, "1")
            shapes[image].append(_Shape(annotation, not entry.get("keypoints"), is_crowd))
    found = [_one_object(shapes[key], empty[key]) for key in images]
    if _in_per_cent(found):
        raise InputError(f"{path}: no point's x or y exceeds 100; export pixels, not per cent")
    return names, found


def _read_json(path: Path) -> Entry:
    try:
        content = read_json(path)
    except InputError:
        raise
    except ValueError as error:
        if other := _OTHER_FORMATS.get(path.suffix.lower()):
            raise InputError(f"{path}: it is {other}. {NEEDED}") from error
        raise InputError(f"{path}: not JSON in UTF-8 ({error}). {NEEDED}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: it is no JSON object; Label Studio's own is a list. {NEEDED}")
    if "shapes" in content:
        raise InputError(f"{path}: it looks like labelme's own format. {NEEDED}")
    return content


def read_coco(path: Path) -> tuple[tuple[str, ...], list[Annotation]]:
    """The parts' names, and an annotation for each image that the file lists, even if empty."""
    content = _read_json(path)
    try:
        return _annotations(content, path)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{path}: the key {error} is missing. {NEEDED}") from error
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path}: a value has the wrong type ({error}). {NEEDED}") from error
