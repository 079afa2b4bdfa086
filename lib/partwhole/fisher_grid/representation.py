"""An image as Fisher vectors of several descriptors, pooled on a soft 3 by 3 grid."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Floats, Ints, Pixels
from partwhole.core.resizing import resize, resize_stage
from partwhole.core.runner import once, stack, stage
from partwhole.features.channels import AnyChannel, Channel
from partwhole.features.descriptor import Patches
from partwhole.features.fisher import Vocabulary, as_bytes, normalise_components
from partwhole.features.sampling import sample_vocabulary
from partwhole.models.explanations import RegionPicture
from partwhole.models.linear import RegionRepresentation, strongest_regions

SHAPE = Channel("shape", (0.7, 0.5, 0.35, 0.25), turn=False, components=128, size=64)
COLOUR = Channel("colour", (0.5, 0.35, 0.25), turn=False, components=32, size=32)
UNSIGNED = replace(SHAPE, kind="unsigned")
SAMPLES_OF_AN_IMAGE = 400  # at most, for a vocabulary: more of a few images tell it little more
BIN_SPACING = 1.1  # in spreads
UNIFORM_SPREAD = 1 / np.sqrt(12)  # the deviation of a place that is anywhere in a unit length
BIN_NAMES = [
    f"{row} {column}"
    for row in ("top", "middle", "bottom")
    for column in ("left", "centre", "right")
]

# Under the key of its kernel, the regions and the columns of one block of the vectors.
Blocks = dict[tuple[Hashable, ...], tuple[slice, slice]]


def shift_bins(shifts: Floats) -> Floats:
    """(9, M): each shift, in spreads, shared out bilinearly among 3 x 3 bins."""
    offsets = np.clip(shifts / BIN_SPACING, -1, 1)[..., None] - np.arange(-1, 2)
    rows, columns = np.maximum(1 - abs(offsets), 0).swapaxes(0, 1)
    return (rows[:, :, None] * columns[:, None]).reshape(-1, 9).T.astype(np.float32)


def grid_bins(shape: tuple[int, ...], places: Floats) -> Floats:
    """(9, M): the weight of each place in each bin of an image's grid."""
    extent = np.array(shape[:2])
    return shift_bins((places - extent / 2) / (extent * UNIFORM_SPREAD))


def textured_patches(pixels: Pixels, channel: AnyChannel) -> Patches:
    """The channel's descriptors, without those of flat patches."""
    descriptors, centres = channel.patches(pixels)
    textured = descriptors.any(axis=1)
    return Patches(descriptors[textured], centres[textured])


def _descriptors(channel: AnyChannel, side: int | None, image: ArrayLike) -> Floats:
    return textured_patches(resize(image, side), channel).descriptors


def fit_vocabulary(
    images: Sequence[ArrayLike], side: int | None, seed: int, channel: AnyChannel
) -> Vocabulary:
    """One channel's principal axes and mixture."""
    describe = partial(_descriptors, channel, side)
    sizes = channel.components, channel.size
    return once(sample_vocabulary, describe, images, *sizes, seed, SAMPLES_OF_AN_IMAGE)


def consecutive(lengths: Sequence[int]) -> list[slice]:
    """Slices of these lengths, one after the other."""
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]


@dataclass(frozen=True, eq=False)
class GridRepresentation(RegionRepresentation):
    """All that turns an image into its vectors: for each bin, each channel's Fisher vector."""

    side: int | None
    channels: Sequence[AnyChannel]
    vocabularies: Sequence[Vocabulary]

    @property
    def shape(self) -> tuple[int, int]:
        return len(BIN_NAMES), self.columns[-1].stop

    @property
    def columns(self) -> list[slice]:
        """Where each channel's values lie in a region's vector."""
        return consecutive([2 * vocabulary.means.size for vocabulary in self.vocabularies])

    def blocks(self) -> Blocks:
        """The parts of the vectors that are weighed against each other: here, the channels."""
        return {
            (channel,): (slice(0, self.shape[0]), own) for channel, own in enumerate(self.columns)
        }

    def encode(self, pixels: Pixels, bins: Callable[[Floats], Floats] | None = None) -> Ints:
        """One scaled image's vectors. ``bins`` may give other weights (regions, M) to M places."""
        bins = bins or partial(grid_bins, pixels.shape)
        columns = []
        for channel, vocabulary in zip(self.channels, self.vocabularies, strict=True):
            descriptors, places = textured_patches(pixels, channel)
            pooled = vocabulary.pool(vocabulary.assign(descriptors), bins(places))
            columns.append(as_bytes(normalise_components(pooled, len(vocabulary.means))))
        return np.hstack(columns)

    def vectors(self, items: Sequence[ArrayLike]) -> Ints:
        """(images, regions, length), as bytes."""
        return stack(stage(self.encode, resize_stage(items, self.side)), "describing images")

    def picture(self, item: ArrayLike, part_names: Sequence[str] | None) -> RegionPicture:
        pixels = resize(item, self.side)
        image, _, regions = strongest_regions(pixels, partial(grid_bins, pixels.shape))
        return RegionPicture(BIN_NAMES, image, regions)
