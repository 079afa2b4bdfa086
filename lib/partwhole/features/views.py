"""Views: the ways to fit a photograph of any shape to about the same number of patches."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps

from partwhole.core.arrays import Floats, Pixels, as_rgb
from partwhole.core.runner import once_each
from partwhole.features.looks import Aim, centre, cut, in_batches, whole
from partwhole.features.network import PATCH, Network, packed_tokens

View = Literal["centre", "squeezed", "padded", "proportional"]

MOST_ELONGATION = 4  # a longer panorama is squeezed to these proportions
_PADDING = (124, 116, 104)  # ImageNet's mean colour, which the network takes for zero


def _square(aim: Aim, image: ArrayLike, side: int) -> Pixels:
    return cut(image, aim, side)[2]


def _padded(image: ArrayLike, side: int) -> Pixels:
    """The whole photograph in a square, between two bands."""
    picture = Image.fromarray(as_rgb(image))
    return np.asarray(ImageOps.pad(picture, (side, side), Image.Resampling.BICUBIC, _PADDING))


def _proportional(image: ArrayLike, side: int) -> Pixels:
    """The whole photograph in its own proportions, with about the area of the square."""
    picture = Image.fromarray(as_rgb(image))
    elongation = np.clip(picture.width / picture.height, 1 / MOST_ELONGATION, MOST_ELONGATION)
    patches = np.rint(side / PATCH * elongation ** np.array([0.5, -0.5]))
    width, height = (PATCH * patches).astype(int).tolist()
    return np.asarray(picture.resize((width, height), Image.Resampling.BICUBIC))


VIEWS: dict[View, Callable[[ArrayLike, int], Pixels]] = {
    "centre": partial(_square, centre),
    "squeezed": partial(_square, whole),
    "padded": _padded,
    "proportional": _proportional,
}


def class_tokens(network: Network, images: Sequence[ArrayLike], view: View, side: int) -> Floats:
    """The network's summary of each image, (images, D), at the cost of a square of ``side``."""

    def of_batch(batch: Sequence[ArrayLike]) -> list[Floats]:
        crops = [VIEWS[view](image, side) for image in batch]
        return [packed.class_token for packed in once_each(packed_tokens, crops, network)]

    return np.array(in_batches(network, of_batch, images))
