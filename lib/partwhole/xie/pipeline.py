"""Hierarchical Part Matching's stages in order, from annotated photographs to supervectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.core.runner import stack, stage
from partwhole.core.specimen import Specimen
from partwhole.features.descriptor import Descriptor, OpponentSift
from partwhole.features.pooling import max_pool, unit_length
from partwhole.features.sift import grid_centres
from partwhole.xie.frame import crop_to_box
from partwhole.xie.outline import Segmenter, foreground_stage, label_stage, outline, part_labels
from partwhole.xie.pooling import phrase_pool
from partwhole.xie.regions import Groups, part_members, pyramid_members, touching, with_groups
from partwhole.xie.structure import distance_terms
from partwhole.xie.words import Coded, coding_stage, describe_crop

__all__ = [
    "Layout",
    "Representation",
    "Segmenter",
    "grid_members",
    "outline",
    "part_labels",
    "part_terms",
]

CENTRE_BASES = 5
Regions = Literal["parts", "pyramid", "foreground"]


def grid_members(labels: Ints, parts: int) -> Bools:
    """Eq. 19 for every point of SIFT's grid."""
    return part_members(labels, grid_centres(labels.shape), parts)


@dataclass(frozen=True)
class Layout:
    """Where words are pooled, and how.

    ``regions`` is the "parts" and their ``groups``, or the baseline's "pyramid", or the pyramid on
    the "foreground". With no ``side_bases``, single words are pooled, and no phrases. ``per_part``
    scales each region's vector to length one.
    """

    parts: int
    groups: Groups
    segmenter: Segmenter
    side_bases: int
    order: int
    regions: Regions = "parts"
    bases: int = CENTRE_BASES
    per_part: bool = True

    def mask_stage(self, specimens: Sequence[Specimen]) -> Sequence[Any]:
        """What ``members`` needs to know of each crop."""
        if self.regions == "parts":
            return label_stage(specimens, self.segmenter)
        if self.regions == "foreground":
            return foreground_stage(specimens)
        return [None] * len(specimens)

    def members(self, coded: Coded, mask: Ints) -> Bools:
        """Eq. 19: which words lie in each region, (regions, M)."""
        if self.regions == "parts":
            return with_groups(part_members(mask, coded.centres, self.parts), self.groups)
        cells = pyramid_members(coded.centres, coded.shape)
        if self.regions == "foreground":
            cells &= touching(mask > 0, coded.centres)
        return cells

    def pool(self, coded: Coded, mask: Ints) -> Floats:
        """Eq. 20 or eq. 23: one vector for each region, (regions, words)."""
        members = self.members(coded, mask)
        centre = coded.codes(self.bases)
        if self.side_bases:
            side = coded.codes(self.side_bases)
            pooled = phrase_pool(centre, side, coded.centres, members, self.order)
        else:
            pooled = max_pool(centre, members)
        return unit_length(pooled) if self.per_part else pooled


def _central_words(coded: Coded) -> Coded:
    nearest, weights, _ = coded.codes(CENTRE_BASES)
    return coded._replace(nearest=nearest.copy(), weights={CENTRE_BASES: weights})


@dataclass(frozen=True, eq=False)
class Representation:
    """All that turns a specimen into its supervector. No label enters it.

    A codebook is ``shared`` if other models use it too, so that its words are worth caching.
    """

    layout: Layout
    codebook: Floats
    descriptor: Descriptor = field(default_factory=OpponentSift)
    shared: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        """The number of parts and groups, and the length of each one's vector."""
        return self.layout.parts + len(self.layout.groups), len(self.codebook)

    def blocks(self, specimens: Sequence[Specimen], masks: Sequence[Any] | None = None) -> Floats:
        """Each region's pooled vector, (images, regions, words). ``masks`` may be known already."""
        layout = self.layout
        bases = [count for count in (layout.bases, layout.side_bases) if count]
        coded = coding_stage(specimens, self.descriptor, self.codebook, bases, self.shared)
        if self.shared and bases == [CENTRE_BASES]:  # most rows, which then read a tenth as much
            coded = stage(_central_words, coded, store="plain")
        masks = layout.mask_stage(specimens) if masks is None else masks
        return stack(stage(layout.pool, coded, masks), "describing images")

    def vectors(self, specimens: Sequence[Specimen], masks: Sequence[Any] | None = None) -> Floats:
        """The same, with each image's supervector scaled to length one."""
        blocks = self.blocks(specimens, masks)
        for supervector in blocks.reshape(len(blocks), -1):
            supervector[:] = unit_length(supervector)
        return blocks


def _terms(specimen: Specimen, labels: Ints, descriptor: Descriptor) -> Floats:
    frame = crop_to_box(specimen)
    values, centres = describe_crop(frame, descriptor)
    return distance_terms(frame.points, values, part_members(labels, centres, len(frame.points)))


def part_terms(
    specimens: Sequence[Specimen], labels: Sequence[Any], descriptor: Descriptor
) -> Floats:
    """The two terms of eq. 15 for each image and each pair of parts, (images, 2, L, L)."""
    terms = stage(_terms, specimens, labels, store="plain", descriptor=descriptor)
    return np.asarray(stack(terms, "part distances"))
