"""A view: a window of a photograph, scaled to a square and passed once through a network.

A window is top, left, height and width, in pixels. A crop function gives one for an
image's shape.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import isqrt
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from partwhole.core.arrays import Floats, Ints, Pixels, as_rgb
from partwhole.core.parallel import map_threads, spans
from partwhole.core.runner import once_each
from partwhole.features.network import Network, Packed, packed_tokens

SIDE = 224  # pixels of the square that the network sees
CENTRAL_SHARE = 224 / 256  # of the shorter side, as networks are usually tested
BATCH = 4  # views that pass through the network together
_LABEL = "describing images"

Result = TypeVar("Result")
CropFunction = Callable[[Ints], Floats]


def whole(shape: Ints) -> Floats:
    """The whole photograph, which will be squeezed into a square."""
    return np.append([0.0, 0.0], shape)


def square(middle: Floats, side: float, shape: Ints) -> Floats:
    """A square about ``middle``, moved into the photograph, and cut where it is too large."""
    size = np.clip(side, 1, shape)
    return np.append(np.clip(middle - size / 2, 0, shape - size), size)


def centre(shape: Ints) -> Floats:
    """The central square."""
    return square(shape / 2, CENTRAL_SHARE * shape.min(), shape)


def grid_places(count: int) -> Floats:
    """The middles of ``count`` tokens, row by row, as shares of their window: (count, 2)."""
    across = isqrt(count)
    return (np.indices((across, across), np.float32).reshape(2, -1).T + 0.5) / across


def in_windows(windows: Floats, places: Floats) -> Floats:
    """(windows, M): one where a row and column lies in a window, and zero where not."""
    offsets = places + 0.5 - windows[:, None, :2]
    return ((offsets >= 0) & (offsets < windows[:, None, 2:])).all(axis=-1).astype(float)


@dataclass(frozen=True, eq=False)
class View:
    """What the network made of one ``window`` of a photograph of this ``shape``."""

    shape: Ints
    window: Ints
    packed: Packed

    @property
    def class_token(self) -> Floats:
        """(D,): the network's summary of the window."""
        return self.packed.class_token

    @property
    def tokens(self) -> Floats:
        """(patches, D), row by row."""
        return self.packed.patch_tokens

    @property
    def places(self) -> Floats:
        """The row and column in the photograph of each token's middle."""
        return self.window[:2] + grid_places(len(self.packed.steps)) * self.window[2:] - 0.5


def cut_square(
    image: ArrayLike, crop_function: CropFunction, side: int
) -> tuple[Ints, Ints, Pixels]:
    """The image's shape, the window in whole pixels, and its square of ``side`` pixels."""
    pixels = as_rgb(image)
    shape = np.array(pixels.shape[:2])
    wanted = crop_function(shape)
    size = np.rint(wanted[2:]).astype(int)
    top, left = np.minimum(np.rint(wanted[:2]).astype(int), shape - size)
    window = Image.fromarray(pixels[top : top + size[0], left : left + size[1]])
    scaled = window.resize((side, side), Image.Resampling.BICUBIC)
    return shape, np.array([top, left, *size]), np.asarray(scaled)


def in_batches(
    network: Network,
    function: Callable[[Sequence[Any]], Iterable[Result]],
    items: Sequence[Any],
    label: str = _LABEL,
) -> list[Result]:
    """A value for each item. The workers take a few items each, and share the network."""
    batches = [items[span] for span in spans(len(items), BATCH)]
    with network.shared():
        return list(chain.from_iterable(map_threads(function, batches, label)))


def _embed_batch(
    network: Network, side: int, batch: Sequence[tuple[ArrayLike, CropFunction]]
) -> list[View]:
    shapes, windows, crops = zip(
        *(cut_square(image, crop_function, side) for image, crop_function in batch), strict=True
    )
    return list(map(View, shapes, windows, once_each(packed_tokens, crops, network)))


def embed_views(
    network: Network,
    images: Sequence[ArrayLike],
    crop_functions: Sequence[CropFunction],
    side: int = SIDE,
    label: str = _LABEL,
) -> list[View]:
    """One view of each image. The workers are threads, which share one copy of the network."""
    pairs = list(zip(images, crop_functions, strict=True))
    return in_batches(network, partial(_embed_batch, network, side), pairs, label)
