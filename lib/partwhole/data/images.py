"""Reading image files."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pi_heif
from PIL import Image, JpegImagePlugin, UnidentifiedImageError
from PIL import ImageFile as PillowFile

from partwhole.core.arrays import Pixels
from partwhole.core.errors import InputError
from partwhole.core.pixels import from_pillow, orientation
from partwhole.data import tiff
from partwhole.data.exposure import check_depth

pi_heif.register_heif_opener()

MAX_MEGAPIXELS = 80
MAX_JPEG_MEGAPIXELS = 400
JPEG_REDUCTION = 4  # of each side, which the decoder does without ever holding the whole image
_TOO_LARGE = (
    f"it has over {MAX_MEGAPIXELS} megapixels; shrink it first, or save it as a JPEG, which may "
    f"have {MAX_JPEG_MEGAPIXELS}"
)
# Many of these are TIFF files inside, of which Pillow would read only a small preview.
RAW_ENDINGS = frozenset(
    {".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw"}
)


class Header(NamedTuple):
    """What an image file says of itself.

    ``stored`` is the height and width before the EXIF ``orientation`` is applied. ``read_image``
    divides each side by ``reduction``.
    """

    stored: tuple[int, int]
    orientation: int
    reduction: int

    @property
    def is_turned(self) -> bool:
        """Whether a viewer turns or mirrors the stored pixels."""
        return 2 <= self.orientation <= 8

    @property
    def upright(self) -> tuple[int, int]:
        """The height and width that a viewer shows."""
        return self.stored[::-1] if 5 <= self.orientation <= 8 else self.stored


@contextmanager
def _named_failures(path: Path) -> Iterator[None]:
    if Path(path).suffix.lower() in RAW_ENDINGS:
        raise InputError(f"{path}: a camera's raw file; export it as JPEG or TIFF")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=r"PIL\.")  # of damaged tags, and of size
            yield
    except MemoryError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: {_TOO_LARGE}") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: not an image in a format that Pillow reads") from error
    except Exception as error:  # a decoder may raise anything on a damaged file
        cause = getattr(error, "strerror", None) or str(error).strip()
        if "truncated" in cause:
            # Pillow can pad such a file, but then takes one that lacks half its pixels too.
            cause += (
                ". If a viewer shows it whole, it lacks only its end marker, as some phones' "
                "panoramas do: save it again from an image editor. Otherwise copy it again"
            )
        raise InputError(f"{path}: {cause}") from error


def _open(path: Path) -> PillowFile.ImageFile:
    try:
        return Image.open(path)
    except Image.DecompressionBombError as too_large:
        # Pillow's limit is the whole program's. Opening a JPEG by its class leaves it as it is.
        try:
            return JpegImagePlugin.JpegImageFile(path)
        except SyntaxError:
            raise too_large from None


def _reduction(height: int, width: int, is_jpeg: bool = False) -> int:
    """By how much each side is divided. An image that is too large even so is refused."""
    megapixels = height * width / 1e6
    if megapixels <= MAX_MEGAPIXELS:
        return 1
    if not is_jpeg:
        raise ValueError(_TOO_LARGE)
    if megapixels > MAX_JPEG_MEGAPIXELS:
        raise ValueError(f"it has over {MAX_JPEG_MEGAPIXELS} megapixels; shrink it first")
    return JPEG_REDUCTION


def _reduction_of(opened: Image.Image) -> int:
    is_jpeg = isinstance(opened, JpegImagePlugin.JpegImageFile)
    return _reduction(opened.height, opened.width, is_jpeg)


def read_header(path: Path) -> Header:
    """The size and orientation of an image, without decoding it."""
    with _named_failures(path):
        if tiff.is_tiff(path):
            with tiff.first_page(path) as page:
                stored = page.imagelength, page.imagewidth
                return Header(stored, tiff.orientation_of(page), _reduction(*stored))
        with _open(path) as opened:
            stored = opened.height, opened.width
            return Header(stored, orientation(opened), _reduction_of(opened))


def _has_sixteen_bits(opened: PillowFile.ImageFile) -> bool:
    """Pillow opens deep colour as plain RGB, and only its plan for decoding tells."""
    if opened.format == "PNG":
        return ";16" in str(opened.tile[0].args)
    if opened.format == "PPM":
        return any(sign in str(opened.tile[0].args) for sign in (";16", "65535"))
    return opened.mode.startswith("I;16")


def _decode_tiff(path: Path, upright: bool) -> tuple[Pixels, bool]:
    with tiff.first_page(path) as page:
        _reduction(page.imagelength, page.imagewidth)
        with tiff.read_unusual(path, page) or Image.open(path) as image:
            return from_pillow(image, upright), page.bitspersample == 16


def _decode(path: Path, upright: bool) -> tuple[Pixels, bool]:
    """The pixels, and whether they are the highest bytes of 16 bits."""
    if tiff.is_tiff(path):
        return _decode_tiff(path, upright)
    with _open(path) as opened:
        if (reduction := _reduction_of(opened)) > 1:
            opened.draft(None, (opened.width // reduction, opened.height // reduction))
        is_deep = _has_sixteen_bits(opened)
        return from_pillow(opened, upright), is_deep


def _through_jpeg(pixels: Pixels, quality: int) -> Pixels:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=quality)
    return np.asarray(Image.open(buffer))


def read_image(path: Path, upright: bool = True, resave: int | None = None) -> Pixels:
    """Decode a file to (height, width, 3) bytes, with transparent pixels laid on white.

    ``upright`` applies the EXIF orientation. ``resave`` passes the pixels through JPEG at that
    quality. A JPEG of over 80 megapixels comes at a quarter of its height and width.
    """
    with _named_failures(path):
        pixels, is_deep = _decode(path, upright)
        if is_deep:
            check_depth(pixels)
    return pixels if resave is None else _through_jpeg(pixels, resave)


@dataclass(frozen=True)
class ImageFile:
    """An image that is decoded when NumPy asks for it, so a data set need not fit in memory."""

    path: Path
    upright: bool = True
    resave: int | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Pixels:
        return np.array(read_image(self.path, self.upright, self.resave), dtype=dtype, copy=copy)
