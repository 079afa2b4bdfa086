"""With no annotations: the network's class token for one view of the whole photograph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from partwhole.core.arrays import Floats, Pixels, as_rgb
from partwhole.core.runner import once_each
from partwhole.core.specimen import Item, bare
from partwhole.features.network import PATCH, Network, packed_tokens
from partwhole.features.pooling import unit_length
from partwhole.features.views import centre, cut_square, in_batches, in_windows, whole
from partwhole.models.explanations import RegionPicture
from partwhole.models.linear import RegionRepresentation, strongest_regions

MOST_ELONGATION = 4  # a longer panorama is squeezed to these proportions

# It fits a photograph of any shape to about as many patches as a square of the given side has.
Framing = Callable[[ArrayLike, int], Pixels]


def central_square(image: ArrayLike, side: int) -> Pixels:
    """As networks are usually tested, and as models of format 2 were trained."""
    return cut_square(image, centre, side)[2]


def proportional(image: ArrayLike, side: int) -> Pixels:
    """The whole photograph in its own proportions, with about the area of the square."""
    picture = Image.fromarray(as_rgb(image))
    elongation = np.clip(picture.width / picture.height, 1 / MOST_ELONGATION, MOST_ELONGATION)
    patches = np.rint(side / PATCH * elongation ** np.array([0.5, -0.5]))
    width, height = (PATCH * patches).astype(int).tolist()
    return np.asarray(picture.resize((width, height), Image.Resampling.BICUBIC))


FRAMINGS: dict[str, Framing] = {"centre": central_square, "proportional": proportional}


def class_tokens(
    network: Network, images: Sequence[ArrayLike], framing: Framing, side: int
) -> Floats:
    """The network's summary of each image, (images, D), at the cost of a square of ``side``."""

    def of_batch(batch: Sequence[ArrayLike]) -> list[Floats]:
        crops = [framing(image, side) for image in batch]
        return [packed.class_token for packed in once_each(packed_tokens, crops, network)]

    return np.array(in_batches(network, of_batch, images))


@dataclass(frozen=True, eq=False)
class Plain(RegionRepresentation):
    """One class token, of ``length`` values. ``pretrained.selection.view`` chose the defaults."""

    network: Network
    length: int
    framing: str = "proportional"
    side: int = 280

    @property
    def shape(self) -> tuple[int, int]:
        return 1, self.length

    @property
    def part_regions(self) -> range:
        return range(0)

    def vectors(self, items: Sequence[Item]) -> Floats:
        """(images, 1, length)."""
        images = list(map(bare, items))
        tokens = class_tokens(self.network, images, FRAMINGS[self.framing], self.side)
        return unit_length(tokens)[:, None]

    def picture(self, item: Item, part_names: Sequence[str] | None) -> RegionPicture:
        pixels = as_rgb(bare(item))
        is_whole = self.framing != "centre"
        window = (whole if is_whole else centre)(np.array(pixels.shape[:2]))
        image, scale, regions = strongest_regions(pixels, partial(in_windows, window[None]))
        name = "whole photograph" if is_whole else "central square"
        return RegionPicture([name], image, regions, scale * window)


def fit_plain(network: Network, example: ArrayLike) -> Plain:
    """Nothing is learned. One image shows how long the network's tokens are."""
    return Plain(network, class_tokens(network, [example], proportional, Plain.side).size)
