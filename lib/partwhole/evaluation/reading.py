"""The one pass in which training decodes each file: to check it, to sketch it, and to shrink it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from partwhole.core.arrays import Pixels
from partwhole.core.cache import Cache
from partwhole.core.errors import InputError
from partwhole.core.keys import Keyed, digest
from partwhole.core.parallel import map_images
from partwhole.core.resizing import LONGEST_SIDE, resize
from partwhole.data.images import ImageFile
from partwhole.data.photographs import Photograph, checked_pixels
from partwhole.data.problems import refuse
from partwhole.features.copies import Sketch, sketch


class WorkingCopies(NamedTuple):
    """Where images are kept at the ``side`` that a method works at."""

    cache: Cache
    side: int | None


@dataclass(frozen=True)
class Shrunken(Keyed):
    """An image file that is read from its working copy, if it has one on this machine."""

    file: ImageFile
    pixel_digest: str
    copies: WorkingCopies | None

    @property
    def key(self) -> str:
        return self.pixel_digest

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Pixels:
        if self.copies is None:
            return self.file.__array__(dtype, copy)
        pixels = self.copies.cache.fetch(
            self.pixel_digest, partial(resize, self.file, self.copies.side)
        )
        return np.array(pixels, dtype=dtype, copy=copy)


class Read(NamedTuple):
    """A usable photograph, what an estimator takes for it, and a digest and a sketch of it."""

    photo: Photograph
    input: Any
    pixel_digest: str
    sketch: Sketch


def _read(copies: WorkingCopies | None, photo: Photograph) -> Read | str:
    try:
        pixels = checked_pixels(photo)
    except InputError as error:
        return str(error)
    if copies is None or max(pixels.shape) <= LONGEST_SIDE:
        pixel_digest = digest(pixels)
        given = (
            photo.as_input(photo.file)
            if copies is None
            else Shrunken(photo.file, pixel_digest, None)
        )
        return Read(photo, given, pixel_digest, sketch(pixels))
    small = resize(pixels, copies.side)
    pixel_digest = digest(small)
    copies.cache.fetch(pixel_digest, lambda: small)
    return Read(photo, Shrunken(photo.file, pixel_digest, copies), pixel_digest, sketch(small))


def read_photographs(photos: Sequence[Photograph], copies: WorkingCopies | None) -> list[Read]:
    """Read them all, or raise InputError with every one that cannot be used."""
    results = map_images(partial(_read, copies), photos, label="reading images")
    refuse([each for each in results if isinstance(each, str)])
    return [each for each in results if isinstance(each, Read)]
