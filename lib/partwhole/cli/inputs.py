"""Image files and their annotations as an estimator's inputs, checked before any work starts."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from partwhole.cli.outputs import printable
from partwhole.core.arrays import Pixels
from partwhole.core.errors import InputError
from partwhole.core.parallel import map_images
from partwhole.core.specimen import Specimen
from partwhole.data.annotation import Annotation
from partwhole.data.annotations import Annotations
from partwhole.data.exposure import check_contrast
from partwhole.data.images import ImageFile
from partwhole.xie.frame import crop_to_box


def note(text: str) -> None:
    """Tell the user something, apart from the results, which a program may be reading."""
    print(f"partwhole: {printable(text)}", file=sys.stderr)


@dataclass(frozen=True, eq=False)
class Photograph:
    """An image file under the name that the user gave it, and its marks if it has any.

    ``file`` has the absolute path, since a worker may have been started in another folder.
    ``problem`` says why it cannot be used, where that is known without decoding it.
    """

    name: str
    file: ImageFile
    marks: Annotation | None = None
    problem: str | None = None

    @property
    def has_points(self) -> bool:
        """Whether any of its parts is marked."""
        return self.marks is not None and len(self.marks.marked_points) > 0

    def as_input(self) -> Any:
        """What an estimator takes: a Specimen, or the bare file."""
        if self.marks is None:
            return self.file
        return Specimen(self.file, self.marks.enclosure(), self.marks.points)


def _photograph(name: str, found: Annotation | InputError | None) -> Photograph:
    file = ImageFile(Path(name).absolute())
    if os.path.isdir(name) and os.access(name, os.R_OK | os.X_OK):
        return Photograph(name, file, problem=f"{name}: found no image in this folder")
    if isinstance(found, InputError):
        return Photograph(name, file, problem=str(found))
    return Photograph(name, file, found)


def _lacking(photograph: Photograph, source: Path) -> Photograph:
    if photograph.problem or photograph.has_points:
        return photograph
    lacks = "no annotation" if photograph.marks is None else "no visible part"
    problem = f"{photograph.name}: {source} has {lacks} for it, and xie needs points on every image"
    return replace(photograph, problem=problem)


def photographs(
    names: Sequence[str], annotations: Annotations | None, points_needed: bool = False
) -> list[Photograph]:
    """Pair each file with its marks. No image is decoded yet."""
    if annotations is None:
        return [_photograph(name, None) for name in names]
    found = list(map(_photograph, names, annotations.match(list(map(Path, names)))))
    return [_lacking(each, annotations.source) for each in found] if points_needed else found


def note_marks(photos: Sequence[Photograph]) -> None:
    """Say what is missing from the marks, and what is done about it."""
    usable = [photo for photo in photos if not photo.problem]
    marks = [photo.marks for photo in usable if photo.marks is not None]
    whole = sum(photo.has_points for photo in usable)
    if whole < len(usable):
        note(
            f"images with points: {whole}; with a box alone: {len(marks) - whole}; with no marks: "
            f"{len(usable) - len(marks)}. The model finds what is not marked"
        )
    if boxless := sum(each.box is None for each in marks):
        note(f"images with points and no box: {boxless}. Their boxes are made from their points")


def checked_pixels(photo: Photograph) -> Pixels:
    """Decode it. InputError says why it cannot be used, if it cannot."""
    if photo.problem:
        raise InputError(photo.problem)
    try:
        pixels = np.asarray(photo.file)
        check_contrast(pixels)
        if photo.marks is not None:
            photo.marks.check(pixels.shape[:2])
            crop_to_box(Specimen(pixels, photo.marks.enclosure(), photo.marks.points))
    except MemoryError as error:
        cause = "there is not enough memory to read it; shrink it first"
        raise InputError(f"{photo.name}: {cause}") from error
    except ValueError as error:
        cause = str(error).removeprefix(f"{photo.file.path}: ")
        raise InputError(f"{photo.name}: {cause}") from error
    return pixels


def _problem(photo: Photograph) -> str | None:
    try:
        checked_pixels(photo)
    except InputError as error:
        return str(error)
    return None


def find_problems(photos: Sequence[Photograph]) -> list[str | None]:
    """Decode each image, and say why it cannot be used, if it cannot."""
    return map_images(_problem, photos, label="checking images")
