"""The first design of our method for objects, which pools at Ommer's compositions too.

Its score has a term for each way to pool, after his eq. 18. Of these, the grid alone was kept.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import distance_transform_edt

from partwhole.core.arrays import Arrays, Floats, Ints, Pixels
from partwhole.core.resizing import resize_stage
from partwhole.core.runner import stack, stage
from partwhole.fisher_grid.classifier import ObjectClassifier, ObjectVariant
from partwhole.fisher_grid.representation import (
    BIN_NAMES,
    COLOUR,
    SHAPE,
    UNIFORM_SPREAD,
    UNSIGNED,
    Blocks,
    GridRepresentation,
    consecutive,
    grid_bins,
    shift_bins,
)
from partwhole.ommer.patches import STEP, grid_shape, patch_centres
from partwhole.ommer.representation import leaf_stage

EDGES = replace(SHAPE, kind="edges")
REACH = 10  # pixels; a descriptor so near to one of a leaf's patches belongs to the leaf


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
    members, positions = _leaf_members(masks, shape, places)
    return {
        "whole": np.ones((1, len(places)), np.float32),
        "leaves": shift_bins((positions - centre) / spread) @ members,
        "patches": shift_bins((places - centre) / spread),
        "grid": grid_bins(shape, places),
    }


@dataclass(frozen=True)
class ObjectDesign(ObjectVariant):
    """The channels and the terms. The first of each has the weight one."""

    terms: Sequence[str] = ("grid",)


FIRST_DESIGN = ObjectDesign((SHAPE, UNSIGNED, EDGES, COLOUR), ("patches", "leaves", "whole"))


@dataclass(frozen=True, eq=False)
class ComposedRepresentation(GridRepresentation):
    """It has a region for each bin of each of its ``terms``."""

    terms: Sequence[str]

    @property
    def _rows(self) -> list[slice]:
        return consecutive([1 if term == "whole" else len(BIN_NAMES) for term in self.terms])

    @property
    def shape(self) -> tuple[int, int]:
        return self._rows[-1].stop, self.columns[-1].stop

    def blocks(self) -> Blocks:
        return {
            (channel, term): (rows, columns)
            for channel, columns in enumerate(self.columns)
            for term, rows in zip(self.terms, self._rows, strict=True)
        }

    def encode_with_leaves(self, pixels: Pixels, leaves: Arrays | None) -> Ints:
        """One scaled image's vectors, given its base compositions if any term needs them."""
        no_masks = np.zeros(len(patch_centres(pixels.shape)), np.uint16)
        masks = no_masks if leaves is None else leaves["masks"]

        def bins(places: Floats) -> Floats:
            by_term = memberships(masks, pixels.shape, places)
            return np.vstack([by_term[term] for term in self.terms])

        return self.encode(pixels, bins)

    def vectors(self, items: Sequence[ArrayLike]) -> Ints:
        pixels = resize_stage(items, self.side)
        needs_curves = {"leaves", "patches"} & set(self.terms)
        leaves = leaf_stage(pixels, self.side) if needs_curves else [None] * len(items)
        return stack(stage(self.encode_with_leaves, pixels, leaves), "describing images")


def terms_of(estimator: ObjectClassifier) -> Sequence[str]:
    """The terms of any design, the default one included."""
    variant = estimator.variant
    return (variant if isinstance(variant, ObjectDesign) else ObjectDesign()).terms


class ComposedClassifier(ObjectClassifier):
    """``ObjectClassifier`` with an ``ObjectDesign`` for its variant."""

    def fit_representation(self, X: Sequence[ArrayLike], seed: int) -> ComposedRepresentation:
        on_grid = super().fit_representation(X, seed)
        return ComposedRepresentation(**vars(on_grid), terms=terms_of(self))
