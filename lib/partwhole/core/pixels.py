"""A Pillow image as the pixels that a viewer shows."""

import struct

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

# What undoes each EXIF orientation. ImageOps.exif_transpose would also write the other tags back,
# and raises on one of an unusual type.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def _load(image: Image.Image) -> None:
    """Decode from the stream: given a name, Pillow maps a TIFF, and scrambles a turned one."""
    attributes = vars(image)
    if not (name := attributes.get("filename")):
        image.load()
        return
    attributes["filename"] = ""
    try:
        image.load()
    finally:
        attributes["filename"] = name


def orientation(image: Image.Image) -> int:
    """The EXIF orientation, from 1 to 8. It decodes nothing."""
    try:
        # A PNG file's own method would decode the whole image, in case tags follow the pixels.
        return int(Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, TypeError, struct.error):
        return 1  # viewers, too, show a photograph with damaged tags as it is stored


def _eight_bits(image: Image.Image) -> Image.Image:
    """Deep grey images keep their highest bits. Pillow's own conversion clips at 255."""
    if image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM"):
        tiff_tags = getattr(image, "tag_v2", {})
        bits = tiff_tags.get(ExifTags.Base.BitsPerSample, (16,))[0]
        return Image.fromarray((np.asarray(image) >> (bits - 8)).astype(np.uint8))
    if image.mode in ("I", "F"):
        raise ValueError("32-bit pixels have no agreed range; save it with 8 or 16 bits")
    return image


def from_pillow(image: Image.Image, upright: bool = True) -> NDArray[np.uint8]:
    """The image as (height, width, 3) bytes, whatever its palette, depth or transparency.

    Transparent pixels are laid on white. ``upright`` applies the EXIF orientation.

    Examples
    --------
    >>> from_pillow(Image.new("RGBA", (1, 1), (9, 9, 9, 0))).tolist()
    [[[255, 255, 255]]]
    """
    _load(image)  # first, because loading a TIFF turns it and removes its tag
    turn = _TURNS.get(orientation(image)) if upright else None
    image = _eight_bits(image)
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    if image.mode != "RGB":
        image = image.convert("RGB")
    return np.asarray(image if turn is None else image.transpose(turn))
