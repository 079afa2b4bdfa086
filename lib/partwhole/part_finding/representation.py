"""Part matching with Fisher vectors, on parts that are given or found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Floats, Ints, Pixels, as_rgb
from partwhole.core.runner import Step, once, stack, stage
from partwhole.core.specimen import Specimen
from partwhole.features.channels import AnyChannel, Channel
from partwhole.features.fisher import Vocabulary, as_bytes, normalise
from partwhole.features.mirror import mirror_regions
from partwhole.features.sampling import sample_vocabulary
from partwhole.part_finding.pose import MAP, FoundPose, GivenPose, Locator, Pose, inside
from partwhole.xie.frame import Frame, crop_to_box
from partwhole.xie.regions import Groups

__all__ = ["Encoder", "PartRepresentation", "fit_encoder", "given_pose", "mirror_regions"]

SHAPE = Channel("shape", (1.0, 0.7, 0.5), turn=True, components=64, size=64)
COLOUR = replace(SHAPE, kind="colour", size=48)
SIDE = 336  # pixels of the box's longer side
MARGIN = 34  # pixels around the box, since a found box may cut off a part
FAINTEST = 0.08  # a smaller weight in a region counts as none

Item = Specimen | ArrayLike


def has_points(item: Item) -> bool:
    """Whether it is a specimen with at least one visible part."""
    return isinstance(item, Specimen) and bool(np.isfinite(item.points).all(axis=-1).any())


def bare(item: Item) -> ArrayLike:
    """The photograph, without any annotation."""
    return item.image if isinstance(item, Specimen) else item


def _frame(image: ArrayLike, pose: Pose) -> Frame:
    return crop_to_box(Specimen(image, pose.box, np.zeros((0, 2))), SIDE, MARGIN)


def region_patches(frame: Frame, pose: Pose, channel: AnyChannel) -> tuple[Floats, Floats]:
    """The frame's descriptors that lie in any region, and their weights (regions, M)."""
    descriptors, centres = channel.patches(frame.context)
    corner = [side.start for side in frame.window]
    scale = pose.box[2:] / frame.image.shape[:2]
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

    def encode(self, frame: Frame, pose: Pose) -> Ints:
        """Each region's Fisher vector, as bytes."""
        descriptors, members = region_patches(frame, pose, self.channel)
        vectors = self.vocabulary.pool(self.vocabulary.assign(descriptors), members)
        return as_bytes(normalise(vectors, self.power))


def _descriptors(channel: AnyChannel, regions: Groups, specimen: Specimen) -> Floats:
    pixels, pose = given_pose(specimen, regions)
    return region_patches(_frame(pixels, pose), pose, channel)[0]


def fit_encoder(
    specimens: Sequence[Specimen], regions: Groups, channel: AnyChannel, power: bool, seed: int
) -> Encoder:
    """Learn a vocabulary from descriptors near the parts."""
    describe = partial(_descriptors, channel, regions)
    sizes = channel.components, channel.size
    return Encoder(channel, once(sample_vocabulary, describe, specimens, *sizes, seed), power)


@dataclass(frozen=True, eq=False)
class PartRepresentation:
    """All that turns a photograph, with or without annotations, into a vector.

    ``mean_pose`` is a control: every box gets the training images' mean maps.
    """

    regions: Groups
    locator: Locator
    encoders: Sequence[Encoder]
    mean_pose: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        """The number of regions, and the length of each one's vector."""
        return len(self.regions), sum(2 * each.vocabulary.means.size for each in self.encoders)

    def pose(self, item: Item) -> Pose:
        """What is annotated is taken as given, and the rest is found."""
        if isinstance(item, Specimen) and has_points(item):
            return given_pose(item, self.regions)[1]
        pixels = as_rgb(bare(item))
        box = item.box if isinstance(item, Specimen) else None
        if self.mean_pose and box is not None:
            maps = self.locator.given.offset.reshape(-1, MAP, MAP)
            return FoundPose(inside(box, pixels.shape), maps)
        return self.locator.locate(pixels, box)

    def pose_stage(self, items: Sequence[Item]) -> tuple[list[Step], list[Step]]:
        """Each item with its image decoded, and its pose."""
        decoded = stage(_decoded, items)
        return decoded, stage(_pose, decoded, store="plain", representation=self)

    def vectors(self, items: Sequence[Item]) -> Ints:
        """(images, regions, length), as bytes."""
        vectors = stage(_vector, *self.pose_stage(items), encoders=self.encoders)
        return stack(vectors, "describing images")


def _decoded(item: Item) -> Item:
    pixels = as_rgb(bare(item))
    return replace(item, image=pixels) if isinstance(item, Specimen) else pixels


def _pose(item: Item, representation: PartRepresentation) -> Pose:
    return representation.pose(item)


def _vector(item: Item, pose: Pose, encoders: Sequence[Encoder]) -> Ints:
    frame = _frame(bare(item), pose)
    return np.hstack([encoder.encode(frame, pose) for encoder in encoders])
