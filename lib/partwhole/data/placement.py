"""Bringing marks into the pixels that ``read_image`` gives, which takes each image's header."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from partwhole.core.errors import InputError
from partwhole.data.annotation import Annotation
from partwhole.data.images import Header, read_header

Found = Annotation | InputError | None


def _header(image: Path, marks: Found) -> Header | None:
    try:
        return read_header(image) if isinstance(marks, Annotation) else None
    except InputError:
        return None  # decoding it will name the cause


def _states_stored_size(marks: Annotation, header: Header) -> bool:
    """Whether the image is shown on its side, and the file states its size before the turn."""
    return marks.size == header.stored != header.upright


def _portraits_are_upright(pairs: Sequence[tuple[Annotation, Header]]) -> bool:
    """One tool wrote the file, so marks that fit only one way speak for those that fit both."""
    fits = {
        (marks.fits(header.upright), marks.fits(header.stored))
        for marks, header in pairs
        if _states_stored_size(marks, header)
    }
    return (True, False) in fits and (False, True) not in fits


def _as_portrait(marks: Annotation, header: Header, others_are_upright: bool) -> Annotation:
    """Label Studio states a portrait's stored size, but has its points on the upright image."""
    if not marks.fits(header.stored) or (others_are_upright and marks.fits(header.upright)):
        return marks._replace(size=header.upright)
    cause = "its EXIF orientation turns it, and the annotations state its size before the turn"
    if marks.fits(header.upright):
        raise ValueError(
            f"{cause}. Its marks fit both ways. If they were placed on the upright image, as in "
            "Label Studio, exchange its width and height there; if not, remove the EXIF tag"
        )
    raise ValueError(f"{cause}. Its marks fit only the image on its side; remove the EXIF tag")


def _from_top(marks: Annotation, header: Header) -> Annotation:
    if header.is_turned:
        raise ValueError(
            "its EXIF orientation turns it, and a TPS file does not say which way up it was "
            "marked; save it without the tag, as it looked then"
        )
    rows, columns = marks.points.T
    points = np.column_stack([header.stored[0] - rows, columns])
    return marks._replace(points=points, size=header.stored, from_bottom=False)


def _reduced(marks: Annotation, header: Header) -> Annotation:
    marks.check(header.upright)  # while its numbers are still those that the user knows
    box = None if marks.box is None else marks.box / header.reduction
    points = (marks.points + 0.5) / header.reduction - 0.5
    return marks._replace(box=box, points=points, size=None)


def _placed(image: Path, marks: Found, header: Header | None, are_upright: bool) -> Found:
    if header is None or not isinstance(marks, Annotation):
        return marks
    try:
        if marks.from_bottom:
            marks = _from_top(marks, header)
        if _states_stored_size(marks, header):
            marks = _as_portrait(marks, header, are_upright)
        return marks if header.reduction == 1 else _reduced(marks, header)
    except ValueError as error:
        return InputError(f"{image}: {error}")


def place(images: Sequence[Path], found: Sequence[Found]) -> list[Found]:
    """Each image's marks in its decoded pixels, or an error where their place is in doubt."""
    headers = list(map(_header, images, found))
    pairs = [
        (marks, header)
        for marks, header in zip(found, headers, strict=True)
        if isinstance(marks, Annotation) and header is not None
    ]
    are_upright = _portraits_are_upright(pairs)
    return [_placed(*each, are_upright) for each in zip(images, found, headers, strict=True)]
