"""A linear model, whose score is a sum over an image's regions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np

from partwhole.core.arrays import Floats, Ints, Numbers, Pixels
from partwhole.core.resizing import resize
from partwhole.core.specimen import Groups, Item
from partwhole.learning.tuning import Settings
from partwhole.models.explanations import RegionExplanation, RegionPicture
from partwhole.models.familiarity import directions, lead_over_mean, nearest_cosine
from partwhole.models.model import Model, Representation, Scores

FAINTEST_SHOWN = 0.2  # a pixel with less weight in every region is shown in none


class RegionRepresentation(Representation, Protocol):
    """A representation whose ``vectors`` are (images, regions, length)."""

    @property
    def shape(self) -> tuple[int, int]:
        """The number of regions, and the length of each one's vector."""

    @property
    def part_regions(self) -> range:
        return range(self.shape[0])

    def picture(self, item: Any, part_names: Sequence[str] | None) -> RegionPicture:
        """Where its regions lie in one image."""


RegionsT = TypeVar("RegionsT", bound=RegionRepresentation)


@dataclass(frozen=True, eq=False)
class LinearHead:
    """What an SVM has learned.

    Parameters
    ----------
    weights : (regions x length, classes) array
    offsets : (regions, classes) array, optional
    training_directions : (training images, values) array, optional
        With them, an image's familiarity is the cosine to the nearest.
    inverse_temperature : float
        ``fit_head`` leaves it at one, and ``fit`` calibrates it.
    settings : dict
        Those that cross-validation chose. They are not stored.
    """

    weights: Floats
    offsets: Floats | None = None
    training_directions: Floats | None = None
    inverse_temperature: float = 1.0
    settings: Settings = field(default_factory=dict)

    def score(self, vectors: Numbers) -> Scores:
        """What each region adds to each class's score, and each image's familiarity."""
        _, regions, length = vectors.shape
        weights = self.weights.reshape(regions, length, -1)
        scores = np.stack([vectors[:, r] @ weights[r] for r in range(regions)], axis=1)
        if self.offsets is not None:
            scores = scores + self.offsets
        if self.training_directions is None:
            return Scores(scores, lead_over_mean(scores.sum(axis=1, dtype=float)))
        return Scores(scores, nearest_cosine(vectors, self.training_directions))


def head_with_bias(
    weights: Floats, bias: Floats, vectors: Numbers, settings: Settings
) -> LinearHead:
    """The bias is shared out, so that every region adds the same for the mean training vector."""
    mean = vectors.mean(axis=0, dtype=np.float32)
    of_mean = (mean[:, None] @ weights.reshape(*mean.shape, -1))[:, 0]
    offsets = (bias + of_mean.sum(axis=0)) / len(mean) - of_mean
    return LinearHead(weights, offsets.astype(np.float32), directions(vectors), settings=settings)


class LinearModel(Model[RegionsT, LinearHead]):
    """Regions' vectors, and an SVM on them."""

    def check(self, classes: int) -> None:
        regions, length = self.representation.shape
        kept = directions(np.zeros((1, regions, length))).size
        head = self.head
        if not (
            head.weights.shape == (regions * length, classes)
            and (head.offsets is None or head.offsets.shape == (regions, classes))
            and (head.training_directions is None or head.training_directions.shape[1:] == (kept,))
        ):
            raise ValueError(f"its weights do not fit its regions and its {classes} classes")

    def explain(
        self, item: Item, classes: Sequence[Any], part_names: Sequence[str] | None
    ) -> RegionExplanation:
        (scores,) = self.score([item]).by_region
        picture = self.representation.picture(item, part_names)
        second, best = np.argsort(scores.sum(axis=0, dtype=float))[-2:]
        leads = scores[:, best] - scores[:, second]
        return RegionExplanation(
            classes[best], classes[second], scores=scores, leads=leads, **vars(picture)
        )


def region_names(part_names: Sequence[str] | None, groups: Groups) -> list[str]:
    """A name for each group of parts."""

    def name(part: int) -> str:
        return f"part {part}" if part_names is None else part_names[part]

    return [" + ".join(map(name, group)) for group in groups]


def strongest_regions(
    pixels: Pixels, members: Callable[[Floats], Floats]
) -> tuple[Pixels, float, Ints]:
    """The image at a size to look at, that scale, and each of its pixels' strongest region.

    ``members`` gives each region's weight (regions, M) at rows and columns (M, 2) of ``pixels``.
    """
    image = resize(pixels)
    scale = max(image.shape[:2]) / max(pixels.shape[:2])
    places = np.indices(image.shape[:2], np.float32).reshape(2, -1).T
    weights = members(places / np.float32(scale))
    regions = np.where(weights.max(axis=0) >= FAINTEST_SHOWN, 1 + weights.argmax(axis=0), 0)
    return image, scale, regions.reshape(image.shape[:2])
