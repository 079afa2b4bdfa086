"""The 16-bit TIFF files of scanners and microscopes, some of which Pillow misreads."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps

_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# The values of these tags, as the TIFF specification numbers them.
_WHITE_IS_ZERO = 0
_RGB = 2
_UNCOMPRESSED = 1
_SEPARATE_PLANES = 2


def is_tiff(path: Path) -> bool:
    """Whether the file is a TIFF, whatever its name."""
    with open(path, "rb") as stream:
        return stream.read(4) in _SIGNATURES


@contextmanager
def first_page(path: Path) -> Iterator[Any]:
    """The first image of a TIFF file as tifffile describes it, not yet decoded."""
    import tifffile  # slow to import, and most users have no TIFF

    with tifffile.TiffFile(path) as tiff:
        if not tiff.pages:
            raise ValueError("the TIFF file is cut short, or holds no image")
        yield tiff.pages.first


def orientation_of(page: Any) -> int:
    """The page's EXIF orientation."""
    return int(page.tags.valueof(ExifTags.Base.Orientation, 1))


def _eight_bits(samples: np.ndarray, page: Any) -> Image.Image:
    image = Image.fromarray((samples >> 8).astype(np.uint8))
    image.getexif()[ExifTags.Base.Orientation] = orientation_of(page)
    return image


def _negative(path: Path, page: Any) -> Image.Image:
    if page.compression == _UNCOMPRESSED:
        return _eight_bits(~page.asarray(), page)
    # tifffile needs a further package for LZW. Pillow decodes it and turns it, but does not invert.
    with Image.open(path) as opened:
        highest_bits = (np.asarray(opened) >> 8).astype(np.uint8)
    return ImageOps.invert(Image.fromarray(highest_bits))


def read_unusual(path: Path, page: Any) -> Image.Image | None:
    """An 8-bit image of a page that Pillow would scramble or show as a negative, else None."""
    if page.bitspersample != 16 or page.dtype != np.uint16:
        return None
    if page.photometric == _WHITE_IS_ZERO and page.samplesperpixel == 1:
        return _negative(path, page)
    has_planes = page.photometric == _RGB and page.planarconfig == _SEPARATE_PLANES
    if has_planes and page.compression == _UNCOMPRESSED:
        has_alpha = any(page.extrasamples[:1])
        planes = page.asarray()[: 4 if has_alpha else 3]
        return _eight_bits(np.moveaxis(planes, 0, -1), page)
    return None
