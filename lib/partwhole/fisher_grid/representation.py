"""Fisher vectors of an object, pooled in bins for one linear score.

The default pools on a fixed grid. The other terms are the first design's, after Ommer's eq. 18.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import distance_transform_edt

from partwhole.core.arrays import Arrays, Floats, Ints, Pixels
from partwhole.core.parallel import map_in_turn
from partwhole.core.runner import Step, once, stack, stage
from partwhole.features.channels import AnyChannel, Channel
from partwhole.features.descriptor import Patches
from partwhole.features.fisher import Vocabulary, as_bytes, normalise_components
from partwhole.features.sampling import sample_vocabulary
from partwhole.ommer.patches import STEP, grid_shape, patch_centres
from partwhole.ommer.scene import prepare
from partwhole.ommer.stages import leaf_stage, pixel_stage

SHAPE = Channel("shape", (0.7, 0.5, 0.35, 0.25), turn=False, components=128, size=64)
COLOUR = Channel("colour", (0.5, 0.35, 0.25), turn=False, components=32, size=32)
UNSIGNED = replace(SHAPE, kind="unsigned")
EDGES = replace(SHAPE, kind="edges")
SAMPLES_OF_AN_IMAGE = 400  # at most, for a vocabulary: more of a few images tell it little more
REACH = 10  # pixels; a descriptor so near to one of a leaf's patches belongs to the leaf
BIN_SPACING = 1.1  # in spreads
UNIFORM_SPREAD = 1 / np.sqrt(12)  # the deviation of a place that is anywhere in a unit length
_BINS = [
    f"{row} {column}"
    for row in ("top", "middle", "bottom")
    for column in ("left", "centre", "right")
]
_ROW_NAMES = {
    "whole": ["whole image"],
    "patches": _BINS,
    "grid": _BINS,
    "leaves": [f"curves, {name}" for name in _BINS],
}


def shift_bins(shifts: Floats) -> Floats:
    """(9, M): each shift, in spreads, shared out bilinearly among 3 x 3 bins."""
    offsets = np.clip(shifts / BIN_SPACING, -1, 1)[..., None] - np.arange(-1, 2)
    rows, columns = np.maximum(1 - abs(offsets), 0).swapaxes(0, 1)
    return (rows[:, :, None] * columns[:, None]).reshape(-1, 9).T.astype(np.float32)


def centre_and_spread(masks: Ints, shape: tuple[int, ...]) -> tuple[Floats, Floats]:
    """Halfway between the image's own mean and deviation, and those of its leaves' patches."""
    middle = np.array(shape[:2]) / 2
    spread = np.array(shape[:2]) * UNIFORM_SPREAD
    places = patch_centres(shape)[masks > 0]
    if not len(places):
        return middle, spread
    return (places.mean(axis=0) + middle) / 2, (places.std(axis=0) + spread) / 2


def _leaf_members(masks: Ints, shape: tuple[int, ...], places: Floats) -> tuple[Floats, Floats]:
    """Which descriptors each leaf holds, (leaves, M), and each leaf's position."""
    centres = patch_centres(shape)
    grid = grid_shape(shape)
    held = (masks >> np.arange(int(masks.max()).bit_length())[:, None] & 1).astype(bool)
    near = [STEP * distance_transform_edt(~own.reshape(grid)) <= REACH for own in held]
    rows, columns = np.clip(np.rint((places - centres[0]) / STEP), 0, np.subtract(grid, 1)).T
    members = np.reshape(near, (-1, *grid))[:, rows.astype(int), columns.astype(int)]
    return members.astype(np.float32), held @ centres / held.sum(axis=1, keepdims=True)


def memberships(masks: Ints, shape: tuple[int, ...], places: Floats) -> Arrays:
    """For each term of the score, the weights (bins, M) with which it pools the descriptors.

    "whole" is the bag g^I. "leaves" files each base composition under its shift from the centre.
    "patches" does so for every descriptor, as a composition of one. "grid" has fixed bins, and
    needs no curves.
    """
    centre, spread = centre_and_spread(masks, shape)
    middle, extent = centre_and_spread(np.zeros_like(masks), shape)
    members, positions = _leaf_members(masks, shape, places)
    return {
        "whole": np.ones((1, len(places)), np.float32),
        "leaves": shift_bins((positions - centre) / spread) @ members,
        "patches": shift_bins((places - centre) / spread),
        "grid": shift_bins((places - middle) / extent),
    }


def textured_patches(pixels: Pixels, channel: AnyChannel) -> Patches:
    """The channel's descriptors, without those of flat patches."""
    descriptors, centres = channel.patches(pixels)
    textured = descriptors.any(axis=1)
    return Patches(descriptors[textured], centres[textured])


@dataclass(frozen=True, eq=False)
class ObjectRepresentation:
    """All that turns an image into its vector: a row for each bin of each term.

    A row holds each channel's Fisher vector, one after the other.
    """

    side: int | None
    channels: Sequence[AnyChannel]
    vocabularies: Sequence[Vocabulary]
    terms: Sequence[str]

    def region_names(self) -> list[str]:
        """A name for each row."""
        return [name for term in self.terms for name in _ROW_NAMES[term]]

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows, and their length."""
        return len(self.region_names()), sum(2 * each.means.size for each in self.vocabularies)

    def pieces(self) -> dict[tuple[int, str], tuple[slice, slice]]:
        """For each channel's index and each term, its rows and columns."""
        rows = _consecutive([len(_ROW_NAMES[term]) for term in self.terms])
        columns = _consecutive([2 * vocabulary.means.size for vocabulary in self.vocabularies])
        return {
            (channel, term): (own_rows, own_columns)
            for channel, own_columns in enumerate(columns)
            for term, own_rows in zip(self.terms, rows, strict=True)
        }

    def leaves(self, pixels: Sequence[Step]) -> list[Step]:
        """Each image's base compositions; none, if no term needs them."""
        needs_curves = {"leaves", "patches"} & set(self.terms)
        return leaf_stage(pixels, self.side) if needs_curves else stage(_no_leaves, pixels)

    def vectors(self, images: Sequence[ArrayLike]) -> Ints:
        """(images, rows, length), as bytes."""
        pixels = pixel_stage(images, self.side)
        vectors = stage(_encode, pixels, self.leaves(pixels), representation=self)
        return stack(vectors, "describing images")


def _consecutive(lengths: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]


def _no_leaves(pixels: Pixels) -> Arrays:
    return {"masks": np.zeros(len(patch_centres(pixels.shape)), np.uint16)}


def _encode(pixels: Pixels, leaves: Arrays, representation: ObjectRepresentation) -> Ints:
    columns = []
    for channel, vocabulary in zip(
        representation.channels, representation.vocabularies, strict=True
    ):
        descriptors, places = textured_patches(pixels, channel)
        by_term = memberships(leaves["masks"], pixels.shape, places)
        members = np.vstack([by_term[term] for term in representation.terms])
        pooled = vocabulary.pool(vocabulary.assign(descriptors), members)
        columns.append(as_bytes(normalise_components(pooled, len(vocabulary.means))))
    return np.hstack(columns)


def _descriptors(channel: AnyChannel, side: int | None, image: ArrayLike) -> Floats:
    return textured_patches(prepare(image, side), channel).descriptors


def fit_representation(
    images: Sequence[ArrayLike],
    side: int | None,
    channels: Sequence[AnyChannel],
    terms: Sequence[str],
    seed: int,
) -> ObjectRepresentation:
    """Learn each channel's vocabulary."""

    def vocabulary(channel: AnyChannel) -> Vocabulary:
        describe = partial(_descriptors, channel, side)
        sizes = channel.components, channel.size
        return once(sample_vocabulary, describe, images, *sizes, seed, SAMPLES_OF_AN_IMAGE)

    vocabularies = map_in_turn(vocabulary, channels, "learning visual words")
    return ObjectRepresentation(side, channels, vocabularies, terms)
