"""Image files and their annotations as an estimator's inputs, checked before any work starts."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Pixels
from partwhole.core.errors import InputError
from partwhole.core.parallel import map_images
from partwhole.core.resizing import box_corners
from partwhole.core.specimen import Item, Specimen
from partwhole.data.annotation import Annotation
from partwhole.data.annotations import Annotations
from partwhole.data.exposure import check_contrast
from partwhole.data.images import ImageFile


@dataclass(frozen=True, eq=False)
class Photograph:
    """An image file under the name that the user gave it, and its annotation if it has one.

    ``file`` has the absolute path, since a worker may have been started in another folder.
    ``problem`` says why it cannot be used, where that is known without decoding it.
    """

    name: str
    file: ImageFile
    annotation: Annotation | None = None
    problem: str | None = None

    @property
    def has_points(self) -> bool:
        """Whether any of its parts has a keypoint."""
        return self.annotation is not None and len(self.annotation.visible_points) > 0

    def as_input(self, image: ArrayLike) -> Item:
        """What an estimator takes for it, given what stands for its pixels."""
        if self.annotation is None:
            return image
        return Specimen(image, self.annotation.enclosure(), self.annotation.points)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Pixels:
        """The file's pixels, which are checked as they are decoded."""
        return np.array(checked_pixels(self), dtype=dtype, copy=copy)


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
    lacks = "no annotation" if photograph.annotation is None else "no visible part"
    problem = f"{photograph.name}: {source} has {lacks} for it, and xie needs points on every image"
    return replace(photograph, problem=problem)


def photographs(
    names: Sequence[str], annotations: Annotations | None, points_needed: bool = False
) -> list[Photograph]:
    """Pair each file with its annotation. No image is decoded yet."""
    if annotations is None:
        return [_photograph(name, None) for name in names]
    found = list(map(_photograph, names, annotations.match(list(map(Path, names)))))
    return [_lacking(each, annotations.source) for each in found] if points_needed else found


def checked_pixels(photo: Photograph) -> Pixels:
    """Decode it. InputError says why it cannot be used, if it cannot."""
    if photo.problem:
        raise InputError(photo.problem)
    try:
        pixels = np.asarray(photo.file)
        check_contrast(pixels)
        if photo.annotation is not None:
            photo.annotation.check(pixels.shape[:2])
            box_corners(photo.annotation.enclosure(), pixels.shape)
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
