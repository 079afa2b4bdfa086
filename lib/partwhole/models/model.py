"""What a method learns, in two halves: from images to vectors, and from vectors to classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np
import scipy

from partwhole.core.arrays import Floats
from partwhole.core.parallel import spans
from partwhole.core.specimen import Item
from partwhole.models.explanations import Explanation


class Scores(NamedTuple):
    """What each region adds to each class, (images, regions, classes), and the familiarities."""

    by_region: Floats
    familiarity: Floats

    @classmethod
    def stack(cls, images: Sequence[tuple[Floats, float]]) -> Self:
        """The inverse of ``by_image``."""
        return cls(*map(np.array, zip(*images, strict=True)))

    def by_image(self) -> list[tuple[Floats, float]]:
        """Each image's scores and its familiarity."""
        return list(zip(self.by_region, self.familiarity, strict=True))

    @property
    def total(self) -> Floats:
        """(images, classes)."""
        return self.by_region.sum(axis=1, dtype=float)

    def posteriors(self, inverse_temperature: float) -> Floats:
        """The softmax of the totals."""
        return scipy.special.softmax(inverse_temperature * self.total, axis=1)


class Representation(Protocol):
    """The first half, which is learned without the labels."""

    def vectors(self, items: Sequence[Any]) -> Any:
        """What the head gets of each image. Most methods give (images, regions, length)."""

    def check_items(self, items: Sequence[Any]) -> None:
        """Raise InputError for items that do not suit it. By default, any image does."""
        return None

    @property
    def part_regions(self) -> range:
        """The regions that are parts or places of an object, and so can tell two classes apart."""
        return range(0)


class Head(Protocol):
    """The second half, which is learned from vectors and their labels."""

    @property
    def inverse_temperature(self) -> float:
        """The factor under which the softmax of its scores is a calibrated confidence."""

    def score(self, vectors: Any) -> Scores:
        """Each image's scores."""


RepresentationT = TypeVar("RepresentationT", bound=Representation)
HeadT = TypeVar("HeadT", bound=Head)


@dataclass(frozen=True, eq=False)
class Model(Generic[RepresentationT, HeadT]):
    """Both halves. A classifier has one as its ``model_``."""

    representation: RepresentationT
    head: HeadT

    in_flight: ClassVar[int] = 256  # images whose vectors are in memory at once

    def score(self, items: Sequence[Item]) -> Scores:
        """Each image's scores, by way of its vectors."""
        images = []
        for span in spans(len(items), self.in_flight):
            images += self.head.score(self.representation.vectors(items[span])).by_image()
        return Scores.stack(images)

    def check(self, classes: int) -> None:
        """Raise ValueError unless its arrays fit each other, and so many classes."""
        raise NotImplementedError

    def explain(
        self, item: Item, classes: Sequence[Any], part_names: Sequence[str] | None
    ) -> Explanation:
        """The reasons for one image's answer."""
        raise NotImplementedError
