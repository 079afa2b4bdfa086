"""Part matching with Fisher vectors, on parts that are given or found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from partwhole.core.arrays import Floats, Ints, Pixels, as_rgb
from partwhole.core.resizing import Crop, crop
from partwhole.core.runner import Step, once, stack, stage
from partwhole.core.specimen import Groups, Item, Specimen, bare, has_points
from partwhole.features.channels import AnyChannel, Channel
from partwhole.features.fisher import Vocabulary, as_bytes, normalise
from partwhole.features.sampling import sample_vocabulary
from partwhole.models.explanations import RegionPicture
from partwhole.models.inputs import check_part_count
from partwhole.models.linear import RegionRepresentation, region_names, strongest_regions
from partwhole.part_finding.pose import GivenPose, Locator, Pose, inside

SHAPE = Channel("shape", (1.0, 0.7, 0.5), turn=True, components=64, size=64)
COLOUR = replace(SHAPE, kind="colour", size=48)
SIDE = 336  # pixels of the box's longer side
MARGIN = 34  # pixels around the box, since a found box may cut off a part
FAINTEST = 0.08  # a smaller weight in a region counts as none


def crop_pose(pixels: Pixels, pose: Pose) -> Crop:
    """The pose's box, at the size at which it is described."""
    return crop(pixels, pose.box, SIDE, MARGIN)


def region_patches(cropped: Crop, pose: Pose, channel: AnyChannel) -> tuple[Floats, Floats]:
    """The crop's descriptors that lie in any region, and their weights (regions, M)."""
    descriptors, centres = channel.patches(cropped.context)
    corner = [side.start for side in cropped.window]
    scale = pose.box[2:] / cropped.image.shape[:2]
    places = pose.box[:2] - 0.5 + (centres + 0.5 - corner) * scale
    members = pose.members(places.astype(np.float32))
    members[members < FAINTEST] = 0
    used = members.any(axis=0)
    return descriptors[used], members[:, used]


def given_pose(specimen: Specimen, regions: Groups) -> tuple[Pixels, GivenPose]:
    """The decoded image, and the pose that its annotations give."""
    pixels = as_rgb(specimen.image)
    points = np.asarray(specimen.points, float)
    return pixels, GivenPose(inside(specimen.box, pixels.shape), points, regions)


@dataclass(frozen=True, eq=False)
class Encoder:
    """One channel with its vocabulary. ``power`` is the signed square root before the norm."""

    channel: AnyChannel
    vocabulary: Vocabulary
    power: bool = True

    def encode(self, cropped: Crop, pose: Pose) -> Ints:
        """Each region's Fisher vector, as bytes."""
        descriptors, members = region_patches(cropped, pose, self.channel)
        vectors = self.vocabulary.pool(self.vocabulary.assign(descriptors), members)
        return as_bytes(normalise(vectors, self.power))


def _descriptors(channel: AnyChannel, regions: Groups, specimen: Specimen) -> Floats:
    pixels, pose = given_pose(specimen, regions)
    return region_patches(crop_pose(pixels, pose), pose, channel)[0]


def fit_encoder(
    specimens: Sequence[Specimen], regions: Groups, channel: AnyChannel, power: bool, seed: int
) -> Encoder:
    """Learn a vocabulary from descriptors near the parts."""
    describe = partial(_descriptors, channel, regions)
    sizes = channel.components, channel.size
    return Encoder(channel, once(sample_vocabulary, describe, specimens, *sizes, seed), power)


@dataclass(frozen=True, eq=False)
class PartRepresentation(RegionRepresentation):
    """All that turns a photograph, with or without annotations, into a vector."""

    regions: Groups
    locator: Locator
    encoders: Sequence[Encoder]

    @property
    def shape(self) -> tuple[int, int]:
        """The number of regions, and the length of each one's vector."""
        return len(self.regions), sum(2 * each.vocabulary.means.size for each in self.encoders)

    def pose(self, item: Item) -> Pose:
        """What is annotated is taken as given, and the rest is found."""
        if isinstance(item, Specimen) and has_points(item):
            return given_pose(item, self.regions)[1]
        box = item.box if isinstance(item, Specimen) else None
        return self.locator.locate(bare(item), box)

    def pose_stage(self, items: Sequence[Item]) -> tuple[list[Step], list[Step]]:
        """Each item with its image decoded, and its pose."""
        decoded = stage(_decoded, items)
        return decoded, stage(_pose, decoded, store="plain", representation=self)

    def vectors(self, items: Sequence[Item]) -> Ints:
        """(images, regions, length), as bytes."""
        vectors = stage(_vector, *self.pose_stage(items), encoders=self.encoders)
        return stack(vectors, "describing images")

    def check_items(self, items: Sequence[Item]) -> None:
        if with_points := list(filter(has_points, items)):
            check_part_count(with_points, sum(map(len, self.regions)))

    def picture(self, item: Item, part_names: Sequence[str] | None) -> RegionPicture:
        pose = self.pose(item)
        image, scale, regions = strongest_regions(as_rgb(bare(item)), pose.members)
        names = region_names(part_names, self.regions)
        return RegionPicture(names, image, regions, scale * pose.box)


def _decoded(item: Item) -> Item:
    pixels = as_rgb(bare(item))
    return replace(item, image=pixels) if isinstance(item, Specimen) else pixels


def _pose(item: Item, representation: PartRepresentation) -> Pose:
    return representation.pose(item)


def _vector(item: Item, pose: Pose, encoders: Sequence[Encoder]) -> Ints:
    cropped = crop_pose(as_rgb(bare(item)), pose)
    return np.hstack([encoder.encode(cropped, pose) for encoder in encoders])
