"""From an annotated photograph to the label image of its parts (Xie section 4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partwhole.core.arrays import Arrays, Floats, Ints
from partwhole.core.runner import Step, stage
from partwhole.core.specimen import Specimen
from partwhole.xie.contours import boundary_intensity, contour_levels
from partwhole.xie.distances import city_block_maps, distance_maps
from partwhole.xie.foreground import infer_foreground
from partwhole.xie.frame import Frame, crop_to_box
from partwhole.xie.segmentation import segment


@dataclass(frozen=True)
class Segmenter:
    """How a crop is cut into parts. The defaults were chosen on training images.

    ``midpoint`` is the contour level that gets intensity 1/2; infinity gives U = 0.
    """

    midpoint: float = 20.0
    background_penalty: float = 0.7
    discontinuity_penalty: float = 0.03
    grabcut: bool = True


def outline(specimen: Specimen) -> Arrays:
    """The foreground, the contour hierarchy and the parts' locations on the crop."""
    return _outline_crop(crop_to_box(specimen))


def _outline_crop(frame: Frame) -> Arrays:
    return {
        "foreground": infer_foreground(frame),
        "levels": contour_levels(frame.image),
        "points": frame.points,
    }


def _distances(outlined: Arrays, midpoint: float) -> Floats:
    if np.isinf(midpoint):
        return city_block_maps(outlined["levels"].shape, outlined["points"])
    return distance_maps(boundary_intensity(outlined["levels"], midpoint), outlined["points"])


def _labels(outlined: Arrays, distances: Floats, segmenter: Segmenter) -> Ints:
    foreground = outlined["foreground"] | (not segmenter.grabcut)
    penalties = segmenter.background_penalty, segmenter.discontinuity_penalty
    return segment(distances, foreground, *penalties).astype(np.min_scalar_type(len(distances)))


def part_labels(outlined: Arrays, segmenters: Sequence[Segmenter]) -> list[Ints]:
    """One image's labels under each segmenter: 1 to L for the parts, and 0 for the background."""
    return [
        _labels(outlined, _distances(outlined, each.midpoint), each).astype(np.int32)
        for each in segmenters
    ]


def outline_stage(specimens: Sequence[Specimen]) -> list[Step]:
    """``outline`` of each specimen."""
    return stage(_outline_crop, stage(crop_to_box, specimens), store="compressed")


def label_stage(specimens: Sequence[Specimen], segmenter: Segmenter) -> list[Step]:
    """The label image of each specimen."""
    outlines = outline_stage(specimens)
    distances = stage(_distances, outlines, midpoint=segmenter.midpoint)
    return stage(_labels, outlines, distances, store="compressed", segmenter=segmenter)


def _foreground(outlined: Arrays) -> Ints:
    return outlined["foreground"]


def foreground_stage(specimens: Sequence[Specimen]) -> list[Step]:
    """GrabCut's mask of each specimen."""
    return stage(_foreground, outline_stage(specimens))
