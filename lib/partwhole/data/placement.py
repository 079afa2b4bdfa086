"""Bringing annotations into the pixels that ``read_image`` gives, by each image's header."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from partwhole.core.errors import InputError
from partwhole.data.annotation import Annotation
from partwhole.data.images import Header, read_header

Found = Annotation | InputError | None


def _header(image: Path, annotation: Found) -> Header | None:
    try:
        return read_header(image) if isinstance(annotation, Annotation) else None
    except InputError:
        return None  # decoding it will name the cause


def _states_stored_size(annotation: Annotation, header: Header) -> bool:
    """Whether the image is shown on its side, and the file states its size before the turn."""
    return annotation.size == header.stored != header.upright


def _portraits_are_upright(pairs: Sequence[tuple[Annotation, Header]]) -> bool:
    """One tool wrote the file, so annotations that fit only one way speak for the others."""
    fits = {
        (annotation.fits(header.upright), annotation.fits(header.stored))
        for annotation, header in pairs
        if _states_stored_size(annotation, header)
    }
    return (True, False) in fits and (False, True) not in fits


def _as_portrait(annotation: Annotation, header: Header, others_are_upright: bool) -> Annotation:
    """Label Studio states a portrait's stored size, but has its points on the upright image."""
    if not annotation.fits(header.stored) or (
        others_are_upright and annotation.fits(header.upright)
    ):
        return annotation._replace(size=header.upright)
    cause = "its EXIF orientation turns it, and the annotations state its size before the turn"
    if annotation.fits(header.upright):
        raise ValueError(
            f"{cause}. They fit both ways. If they were placed on the upright image, as in "
            "Label Studio, exchange its width and height there; if not, remove the EXIF tag"
        )
    raise ValueError(f"{cause}. They fit only the image on its side; remove the EXIF tag")


def _from_top(annotation: Annotation, header: Header) -> Annotation:
    if header.is_turned:
        raise ValueError(
            "its EXIF orientation turns it, and a TPS file does not say which way up it was "
            "annotated; save it without the tag, as it looked then"
        )
    rows, columns = annotation.points.T
    points = np.column_stack([header.stored[0] - rows, columns])
    return annotation._replace(points=points, size=header.stored, from_bottom=False)


def _reduced(annotation: Annotation, header: Header) -> Annotation:
    annotation.check(header.upright)  # while its numbers are still those that the user knows
    box = None if annotation.box is None else annotation.box / header.reduction
    points = (annotation.points + 0.5) / header.reduction - 0.5
    return annotation._replace(box=box, points=points, size=None)


def _placed(image: Path, annotation: Found, header: Header | None, are_upright: bool) -> Found:
    if header is None or not isinstance(annotation, Annotation):
        return annotation
    try:
        if annotation.from_bottom:
            annotation = _from_top(annotation, header)
        if _states_stored_size(annotation, header):
            annotation = _as_portrait(annotation, header, are_upright)
        return annotation if header.reduction == 1 else _reduced(annotation, header)
    except ValueError as error:
        return InputError(f"{image}: {error}")


def place(images: Sequence[Path], found: Sequence[Found]) -> list[Found]:
    """Each image's annotation in its decoded pixels, or an error where its place is in doubt."""
    headers = list(map(_header, images, found))
    pairs = [
        (annotation, header)
        for annotation, header in zip(found, headers, strict=True)
        if isinstance(annotation, Annotation) and header is not None
    ]
    are_upright = _portraits_are_upright(pairs)
    return [_placed(*each, are_upright) for each in zip(images, found, headers, strict=True)]
