"""Which part tells two classes apart, judged by held-out images."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.stats import mannwhitneyu

from partwhole.core.arrays import Floats, Ints, Pixels
from partwhole.learning.groups import GroupedLabels
from partwhole.models.explanations import RegionPicture
from partwhole.models.validation import Validation

CROPS = 4  # of each class
CROP_SIDE = 0.35  # of the object's longer side
SIGNIFICANCE = 0.05
MOST_PAIRS = 3


@dataclass(frozen=True, eq=False)
class Contrast:
    """What each region does to tell two classes apart.

    A region's *lead* in an image is what it adds to the first class's score, less what it adds to
    the second's. A group of images counts once, with its mean.

    Attributes
    ----------
    classes : tuple
        The two.
    names : list of str
        Of the regions.
    gaps : (regions,) array
        The mean lead in the first class's images, less that in the second's. They add up to the
        same gap for the whole score.
    ordered : (regions,) array
        Of all pairs of one image from each class, the per cent in which the first has the larger
        lead. A useless region has about 50.
    best : int
        The region with the largest gap, among those that have a place of their own in the image.
        A group of parts has none, nor has the whole image.
    is_clear : bool
        Whether that region orders the images better than the luckiest of so many useless ones
        would, by Mann and Whitney's test with Bonferroni's correction. It is a rough guide, since
        the folds' models are not independent.
    crops : two lists of (height, width, 3) uint8 arrays
        That region, in the images of each class where it speaks most strongly for that class.
    """

    classes: tuple[Any, Any]
    names: Sequence[str]
    gaps: Floats
    ordered: Floats
    best: int
    is_clear: bool
    crops: tuple[list[Pixels], list[Pixels]]

    @property
    def ranking(self) -> Ints:
        """The regions, from the largest gap down."""
        return np.argsort(-self.gaps, kind="stable")


def crop_region(picture: RegionPicture, region: int) -> Pixels | None:
    """A square about the point deepest inside a region, or None if no pixel belongs to it."""
    inside = picture.regions == region + 1
    if not inside.any():
        return None
    depth = distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1]
    middle = np.array(np.unravel_index(depth.argmax(), depth.shape))
    extent = max(inside.shape) if picture.box is None else picture.box[2:].max()
    side = int(np.clip(CROP_SIDE * extent, 1, min(inside.shape)))
    top, left = np.clip(middle - side // 2, 0, np.subtract(inside.shape, side))
    return picture.image[top : top + side, left : left + side]


def _clearest(images: Ints, support: Floats, truth: GroupedLabels) -> Ints:
    """The images with the most support, each from another group."""
    return truth.one_of_each_group(images[np.argsort(-support[images])])[:CROPS]


def _crops(picture: Callable[[int], RegionPicture], images: Ints, region: int) -> list[Pixels]:
    crops = (crop_region(picture(image), region) for image in images.tolist())
    return [crop for crop in crops if crop is not None]


def _by_group(leads: Floats, groups: Ints) -> Floats:
    """The mean of each group's images."""
    return np.array([leads[groups == group].mean(axis=0) for group in np.unique(groups)])


def contrast(validation: Validation, first: int, second: int) -> Contrast:
    """Compare two classes, given by their indices. The validation must have ``part_regions``."""
    leads = validation.region_scores[:, :, first] - validation.region_scores[:, :, second]
    firsts = np.flatnonzero(validation.labels == first)
    seconds = np.flatnonzero(validation.labels == second)
    groups = validation.truth.groups
    of_first, of_second = (_by_group(leads[own], groups[own]) for own in (firsts, seconds))
    gaps = of_first.mean(axis=0) - of_second.mean(axis=0)
    test = mannwhitneyu(of_first, of_second, alternative="greater")

    picture = cache(validation.picture)

    def crops(region: int) -> tuple[list[Pixels], list[Pixels]]:
        support = leads[:, region]
        return (
            _crops(picture, _clearest(firsts, support, validation.truth), region),
            _crops(picture, _clearest(seconds, -support, validation.truth), region),
        )

    ranking = sorted(validation.part_regions, key=lambda region: -gaps[region])
    best = next((region for region in ranking if any(crops(region))), ranking[0])
    classes = validation.classes.tolist()
    return Contrast(
        classes=(classes[first], classes[second]),
        names=picture(int(firsts[0])).names,
        gaps=gaps,
        ordered=100 * test.statistic / (len(of_first) * len(of_second)),
        best=best,
        is_clear=bool(test.pvalue[best] * len(gaps) < SIGNIFICANCE),
        crops=crops(best),
    )


def confused_contrasts(validation: Validation) -> dict[tuple[int, int], Contrast | None]:
    """For each of the most confused pairs, its contrast; None if the method has no parts."""
    pairs = validation.estimate.confused_pairs()[:MOST_PAIRS]
    return {
        pair: contrast(validation, *pair) if validation.part_regions else None for pair in pairs
    }
