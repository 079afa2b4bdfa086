"""Our part matching, which finds the parts that it is not given, as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from numbers import Integral, Real
from typing import Any

from partwhole.core.arrays import Bools, Ints, as_rgb
from partwhole.core.errors import InputError
from partwhole.core.parallel import map_in_turn
from partwhole.core.runner import once
from partwhole.core.specimen import Specimen
from partwhole.features.channels import Channel, choose_channels
from partwhole.features.descriptor import Descriptor
from partwhole.features.fisher import SPREAD
from partwhole.features.mirror import mirror_regions
from partwhole.learning.groups import GroupedLabels
from partwhole.models.base import check_part_count, part_count
from partwhole.models.linear import (
    LinearClassifier,
    LinearModel,
    RegionPicture,
    fit_without_bias,
    region_names,
    strongest_regions,
)
from partwhole.part_finding.pose import Locator, fit_locator
from partwhole.part_finding.representation import (
    COLOUR,
    SHAPE,
    Item,
    PartRepresentation,
    bare,
    fit_encoder,
    has_points,
)
from partwhole.xie.regions import Groups


@dataclass(frozen=True)
class FindingVariant:
    """What the book's rows change in the method."""

    channels: Sequence[Channel] = (SHAPE, COLOUR)
    power: bool = True
    mean_pose: bool = False


def marked_regions(marked: Sequence[Specimen], names: Sequence[str] | None) -> list[list[int]]:
    """The regions of these specimens' parts. Without names, each part is its own."""
    parts = part_count(marked, names)
    return mirror_regions([str(part) for part in range(parts)] if names is None else names)


def _fit_locator(items: Sequence[Item], regions: Groups, seed: int) -> Locator:
    return once(fit_locator, [item for item in items if isinstance(item, Specimen)], regions, seed)


class PartFindingClassifier(LinearClassifier):
    """Part matching with Fisher vectors. It is ours, and needs annotations only for training.

    Each item of ``X`` is a bare image, a ``partwhole.xie.Specimen`` with a box and no visible
    point, or a whole specimen. ``fit`` learns to find the box and the parts from the items that
    have them, and learns the classes from all. The confidence is calibrated for bare images, and
    so is too modest for the others.

    Parameters
    ----------
    words : int
        Gaussians in each descriptor's mixture.
    C : float
        The SVM's penalty.
    part_names : list of str, optional
        Parts whose names differ only by left and right share a region. Name them so, since the
        method takes an object and its mirror image for the same.
    descriptor : callable or list of callables, optional
        Your own, in place of ours for shape and colour. Each gets the box, scaled to a longer side
        of 336 pixels, with a margin. At most 64 principal axes of its values are kept.
    variant : optional
        For the book's controls. It is no part of the stable interface.
    n_jobs : int or None
        Workers; -1 is one a core. The result does not depend on it.
    random_state : int, RandomState or None
        Seeds the mixtures, the regressions' landmarks and the images that calibrate.

    Examples
    --------
    >>> from partwhole.data.toys import BIRD_PARTS, birds
    >>> specimens, labels, _ = birds(per_class=3)
    >>> model = PartFindingClassifier(words=4, part_names=[*BIRD_PARTS]).fit(specimens, labels)
    >>> model.predict_proba([specimens[0].image]).shape
    (1, 3)
    """

    _trial_folds = 3  # each learns a finder

    def __init__(
        self,
        *,
        words: int = SHAPE.components,
        C: float = 10.0,
        part_names: Sequence[str] | None = None,
        descriptor: Descriptor | Sequence[Descriptor] | None = None,
        variant: FindingVariant | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.words = words
        self.C = C
        self.part_names = part_names
        self.descriptor = descriptor
        self.variant = variant
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _check_parameters(self) -> None:
        self._require("C", Real, 1e-6)
        self._require("words", Integral, 2)

    def _fit_representation(self, items: Sequence[Any], seed: int) -> PartRepresentation:
        """The half of ``fit`` that sees no label."""
        marked = [item for item in items if has_points(item)]
        if not marked:
            raise InputError("X needs a partwhole.xie.Specimen with a visible part, to learn from")
        regions = marked_regions(marked, self.part_names)
        variant = self.variant or FindingVariant()
        channels = choose_channels(variant.channels, self.descriptor, self.words)
        encode = partial(fit_encoder, marked, regions, power=variant.power, seed=seed)
        encoders = map_in_turn(encode, channels, "learning visual words")
        locator = _fit_locator(items, regions, seed)
        return PartRepresentation(regions, locator, encoders, variant.mean_pose)

    def _fit_vectors(self, items: Sequence[Item], seed: int) -> tuple[PartRepresentation, Ints]:
        representation = self._fit_representation(items, seed)
        return representation, representation.vectors(items)

    def _fit_scorer(
        self, representation: PartRepresentation, vectors: Ints, truth: GroupedLabels, seed: int
    ) -> LinearModel:
        penalty = self.C / (SPREAD**2 * vectors[0].size)  # as if the bytes had a length of one
        return fit_without_bias(representation, vectors, truth, penalty, seed)

    def _held_vectors(
        self,
        representation: PartRepresentation,
        items: Sequence[Item],
        vectors: Ints,
        train: Bools,
        seed: int,
    ) -> Ints:
        """They are shown bare, to a finder that has not learned from their marks, if it can."""
        known = list(compress(items, train))
        if any(map(has_points, known)):
            locator = _fit_locator(known, representation.regions, seed)
            representation = replace(representation, locator=locator)
        return representation.vectors(list(map(bare, compress(items, ~train))))

    def _check_items(self, items: list[Any]) -> None:
        if marked := [item for item in items if has_points(item)]:
            check_part_count(marked, sum(map(len, self.model_.representation.regions)))

    def _picture(self, item: Item) -> RegionPicture:
        representation = self.model_.representation
        pose = representation.pose(item)
        names = region_names(self.part_names, representation.regions)
        image, scale, regions = strongest_regions(as_rgb(bare(item)), pose.members)
        return RegionPicture(names, image, regions, scale * pose.box)
