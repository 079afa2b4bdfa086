"""A digest of a data set's decoded pixels, annotations and labels, which every record states.

Unlike a cache key it must stay the same from release to release, so that records can be compared.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from partwhole.core.arrays import Pixels
from partwhole.core.errors import InputError
from partwhole.core.keys import Keyed, digest
from partwhole.core.parallel import map_images, spans
from partwhole.core.runner import once
from partwhole.data.dataset import Dataset
from partwhole.data.images import ImageFile

CHUNK = 64


def _of_array(array: np.ndarray | None) -> str:
    content = b"None" if array is None else f"{array.dtype}{array.shape}".encode() + array.tobytes()
    return hashlib.sha256(content).hexdigest()


def _of_digests(digests: Sequence[str]) -> str:
    return hashlib.sha256(",".join(digests).encode()).hexdigest()


@dataclass(frozen=True)
class KnownImage(Keyed):
    """An image file with the digest of its pixels, by which the cache knows it."""

    file: ImageFile
    pixel_digest: str

    @property
    def key(self) -> str:
        return self.pixel_digest

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Pixels:
        return self.file.__array__(dtype, copy)


@dataclass(frozen=True)
class _Undecoded(Keyed):
    """An image file that the cache knows by its bytes, and by how it is to be decoded."""

    file: ImageFile

    @property
    def key(self) -> str:
        try:
            content = np.frombuffer(self.file.path.read_bytes(), np.uint8)
        except OSError as error:
            problem = f"{self.file.path}: {error.strerror}; run `partwhole data verify`"
            raise InputError(problem) from error
        return digest([content, self.file.upright, self.file.resave])


def _pixel_digest(undecoded: _Undecoded) -> str:
    return _of_array(np.asarray(undecoded.file))


def _pixel_digests(files: Sequence[_Undecoded]) -> list[str]:
    return map_images(_pixel_digest, files, label="reading images")


def known_images(files: Sequence[ImageFile]) -> list[KnownImage]:
    """Decode each file once, so that no later key needs to."""
    digests = once(_pixel_digests, [_Undecoded(file) for file in files])
    return [KnownImage(*pair) for pair in zip(files, digests, strict=True)]


def fingerprint(data: Dataset, images: Sequence[KnownImage]) -> str:
    """One SHA-256 for the whole data set."""
    chunks = []
    for span in spans(len(data), CHUNK):
        pixels = _of_array(np.array([image.pixel_digest for image in images[span]]))
        if data.boxes is None or data.points is None:
            chunks.append(pixels)
        else:
            annotations = _of_array(data.boxes[span]), _of_array(data.points[span])
            chunks.append(_of_digests([pixels, *annotations]))
    return _of_digests([_of_digests(chunks), _of_array(data.labels), _of_array(data.fixed_train)])
