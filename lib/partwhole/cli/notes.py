"""What the commands tell a user about their annotations."""

from collections.abc import Sequence

from partwhole.cli.terminal import note
from partwhole.data.annotations import Annotations
from partwhole.data.photographs import Photograph
from partwhole.features.mirror import mirror_regions


def note_annotations(photos: Sequence[Photograph]) -> None:
    """Say what is missing from the annotations, and what is done about it."""
    usable = [photo for photo in photos if not photo.problem]
    given = [photo.annotation for photo in usable if photo.annotation is not None]
    whole = sum(photo.has_points for photo in usable)
    if whole < len(usable):
        note(
            f"images with points: {whole}; with a box alone: {len(given) - whole}; with neither: "
            f"{len(usable) - len(given)}. The model finds what is not annotated"
        )
    if boxless := sum(each.box is None for each in given):
        note(f"images with points and no box: {boxless}. Their boxes are made from their points")


def note_unused(annotations: Annotations, photos: Sequence[Photograph]) -> None:
    """Annotations that reach no image would otherwise go unnoticed."""
    used = {photo.annotation.file for photo in photos if photo.annotation is not None}
    unused = [e.file for e in annotations.entries if not e.is_empty and e.file not in used]
    if unused:
        note(f"annotations that no image takes: {len(unused)}, such as {unused[0]}")


def note_pairs(names: Sequence[str]) -> None:
    """Say which parts are taken for each other's mirror image."""
    pairs = [" + ".join(names[k] for k in pair) for pair in mirror_regions(names) if len(pair) > 1]
    note(f"left and right parts that share a region: {', '.join(pairs) or 'none'}")
