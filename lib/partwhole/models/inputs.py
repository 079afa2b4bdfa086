"""The checks of what a classifier is given: images, their parts, and the sizes of classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from partwhole.core.arrays import as_rgb
from partwhole.core.errors import InputError
from partwhole.core.specimen import Item, Specimen, has_points
from partwhole.features.mirror import mirror_regions
from partwhole.learning.groups import GroupedLabels

SMALLEST_CLASS = 3  # two images to learn from, and one to calibrate the confidence


def check_class_sizes(classes: Sequence[Any], counts: Sequence[int]) -> None:
    """Name every class that is too small to train on."""
    small = [f"{c!r} has {n}" for c, n in zip(classes, counts, strict=True) if n < SMALLEST_CLASS]
    if small:
        raise InputError(f"each class needs at least {SMALLEST_CLASS} images: {', '.join(small)}")
    if len(classes) < 2:
        raise InputError(f"training needs at least 2 classes, and found {len(classes)}")


def check_independent(classes: NDArray[Any], truth: GroupedLabels, fewest: int) -> None:
    """Name every class whose images, however many, are too few groups."""
    counts = zip(classes.tolist(), truth.sizes, np.bincount(truth.labels), strict=True)
    small = [f"{name!r} has {own} in {files} files" for name, own, files in counts if own < fewest]
    if small:
        raise InputError(
            f"each class needs at least {fewest} independent images: {', '.join(small)}. Copies "
            "and the frames of a burst count once; add other photographs, or state the groups "
            "yourself, with --labels or groups="
        )


def _converted(item: Any) -> Any:
    """A Pillow image as pixels, here: its palette and its orientation may not reach a worker."""
    if isinstance(item, Specimen):
        return replace(item, image=_converted(item.image))
    return as_rgb(item) if isinstance(item, Image.Image) else item


def image_list(X: Sequence[Any]) -> list[Any]:
    """The images as a list. One colour image is not taken for many grey ones."""
    if isinstance(X, np.ndarray) and X.ndim == 3 and X.shape[2] == 3:
        raise InputError("X must be a list of images; put a single image in a list")
    return list(map(_converted, X))


def part_count(X: Sequence[Any], names: Sequence[str] | None = None) -> int:
    """The number of parts, which all the specimens, and the names if any, must share."""
    if not all(isinstance(specimen, Specimen) for specimen in X):
        raise InputError("X must be a list of partwhole.xie.Specimen(image, box, points)")
    shapes = {np.shape(specimen.points) for specimen in X}
    if len(shapes) != 1 or min(shapes)[1:] != (2,) or not min(shapes)[0]:
        raise InputError(f"every specimen needs points of one shape (parts, 2), not {shapes}")
    if names is not None and len(names) != min(shapes)[0]:
        raise InputError(f"part_names has {len(names)} names for {min(shapes)[0]} parts")
    return min(shapes)[0]


def check_part_count(specimens: Sequence[Any], expected: int) -> None:
    """Refuse specimens that have another number of parts than a model knows."""
    if (found := part_count(specimens)) != expected:
        raise InputError(f"the model knows {expected} parts, but the specimens have {found}")


def keypoint_regions(items: Sequence[Item], names: Sequence[str] | None) -> list[list[int]]:
    """The regions of the parts that some items show. Without names, each part is its own."""
    with_points = [item for item in items if isinstance(item, Specimen) and has_points(item)]
    if not with_points:
        raise InputError("X needs a partwhole.xie.Specimen with a visible part, to learn from")
    parts = part_count(with_points, names)
    return mirror_regions([str(part) for part in range(parts)] if names is None else names)
