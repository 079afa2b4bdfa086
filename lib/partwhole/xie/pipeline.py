"""Hierarchical Part Matching's stages in order, from annotated photographs to supervectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.core.errors import InputError
from partwhole.core.runner import Step, collect, stack, stage
from partwhole.core.specimen import Groups, Specimen
from partwhole.features.descriptor import Descriptor, OpponentSift, Patches
from partwhole.features.llc import Codes
from partwhole.features.pooling import max_pool, unit_length
from partwhole.models.explanations import RegionPicture
from partwhole.models.inputs import check_part_count
from partwhole.models.linear import RegionRepresentation, region_names
from partwhole.xie.frame import Frame, crop_to_box
from partwhole.xie.outline import Segmenter, foreground_stage, label_stage
from partwhole.xie.pooling import phrase_pool
from partwhole.xie.regions import part_members, pyramid_members, touching, with_groups
from partwhole.xie.structure import distance_terms
from partwhole.xie.words import Coded, coding_stage, crop_stages

CENTRE_BASES = 5
Regions = Literal["parts", "pyramid", "foreground"]


Pooling = Callable[[Codes, Bools, Ints], ArrayLike]


def _own_pool(pooling: Pooling, codes: Codes, members: Bools, centres: Ints) -> Floats:
    """Call a user's pooling, and check what it returns."""
    pooled = np.asarray(pooling(codes, members, centres), np.float32)
    wanted = len(members), codes.size
    if pooled.shape != wanted or not np.isfinite(pooled).all():
        raise InputError(
            f"pooling must return finite values of the shape (regions, words), {wanted}, even "
            f"for an empty region; it returned the shape {pooled.shape}"
        )
    return pooled


@dataclass(frozen=True)
class Layout:
    """Where words are pooled, and how.

    ``regions`` is the "parts" and their ``groups``, or the baseline's "pyramid", or the pyramid on
    the "foreground". With no ``side_bases``, single words are pooled, and no phrases. ``pooling``
    is a user's, in place of both. ``per_part`` scales each region's vector to length one.
    """

    parts: int
    groups: Groups
    segmenter: Segmenter
    side_bases: int
    order: int
    regions: Regions = "parts"
    bases: int = CENTRE_BASES
    per_part: bool = True
    pooling: Pooling | None = None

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
        if self.pooling is not None:
            pooled = _own_pool(self.pooling, centre, members, coded.centres)
        elif self.side_bases:
            side = coded.codes(self.side_bases)
            pooled = phrase_pool(centre, side, coded.centres, members, self.order)
        else:
            pooled = max_pool(centre, members)
        return unit_length(pooled) if self.per_part else pooled


def _central_words(coded: Coded) -> Coded:
    nearest, weights, _ = coded.codes(CENTRE_BASES)
    return coded._replace(nearest=nearest.copy(), weights={CENTRE_BASES: weights})


@dataclass(frozen=True, eq=False)
class MatchingRepresentation(RegionRepresentation):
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
        if self.shared and bases == [
            CENTRE_BASES
        ]:  # most experiments, which then read a tenth as much
            coded = stage(_central_words, coded, store="plain")
        masks = layout.mask_stage(specimens) if masks is None else masks
        return stack(stage(layout.pool, coded, masks), "describing images")

    def vectors(self, items: Sequence[Specimen], masks: Sequence[Any] | None = None) -> Floats:
        """The same, with each image's supervector scaled to length one."""
        blocks = self.blocks(items, masks)
        for supervector in blocks.reshape(len(blocks), -1):
            supervector[:] = unit_length(supervector)
        return blocks

    def check_items(self, items: Sequence[Any]) -> None:
        check_part_count(items, self.layout.parts)

    def picture(self, item: Specimen, part_names: Sequence[str] | None) -> RegionPicture:
        layout = self.layout
        regions = [*([part] for part in range(layout.parts)), *layout.groups]
        (labels,) = collect(label_stage([item], layout.segmenter), "segmenting")
        names = region_names(part_names, regions)
        return RegionPicture(names, crop_to_box(item).image, labels.astype(int))


def _terms(frame: Frame, patches: Patches, labels: Ints) -> Floats:
    members = part_members(labels, patches.centres, len(frame.points))
    return distance_terms(frame.points, patches.descriptors, members)


def term_stage(
    specimens: Sequence[Specimen], labels: Sequence[Any], descriptor: Descriptor
) -> list[Step]:
    """The two terms of eq. 15 for each pair of a specimen's parts, (2, L, L)."""
    return stage(_terms, *crop_stages(specimens, descriptor), labels, store="plain")


def part_terms(
    specimens: Sequence[Specimen], labels: Sequence[Any], descriptor: Descriptor
) -> Floats:
    """Those of all the specimens, (images, 2, L, L)."""
    return stack(term_stage(specimens, labels, descriptor), "part distances")
