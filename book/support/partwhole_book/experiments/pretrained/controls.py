"""The designs on the network that the library does not keep: other framings, and fixed places."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageOps

from partwhole.core.arrays import Floats, Pixels, as_rgb
from partwhole.core.specimen import has_points
from partwhole.features.views import CropFunction, View, centre, cut_square, embed_views, whole
from partwhole.pretrained.classifier import PretrainedClassifier
from partwhole.pretrained.guided import Guided, annotated_subset
from partwhole.pretrained.plain import Framing, central_square, proportional
from partwhole.pretrained.probes import part_target

_PADDING = (124, 116, 104)  # ImageNet's mean colour, which the network takes for zero
_PEAK = 0.5  # of a probe's map, to which the faint mean maps are raised


def _squeezed(image: ArrayLike, side: int) -> Pixels:
    return cut_square(image, whole, side)[2]


def _padded(image: ArrayLike, side: int) -> Pixels:
    """The whole photograph in a square, between two bands."""
    picture = Image.fromarray(as_rgb(image))
    return np.asarray(ImageOps.pad(picture, (side, side), Image.Resampling.BICUBIC, _PADDING))


FRAMINGS: dict[str, Framing] = {
    "centre": central_square,
    "squeezed": _squeezed,
    "padded": _padded,
    "proportional": proportional,
}


@dataclass(frozen=True, eq=False)
class FixedPlaces(Guided):
    """It takes the central square for the object, and the mean maps for the parts."""

    mean_maps: Floats

    def object_crop(self, overview: View) -> CropFunction:
        return centre

    def part_maps(self, main: View) -> Floats:
        return self.mean_maps


class FixedPlacesClassifier(PretrainedClassifier):
    """The control for the guided views, which takes them at the same places every time."""

    def fit_representation(self, X: Sequence[Any], seed: int) -> FixedPlaces:
        guided = super().fit_representation(X, seed)
        assert isinstance(guided, Guided)
        specimens = [X[index] for index in annotated_subset(X, seed) if has_points(X[index])]
        images = [specimen.image for specimen in specimens]
        views = embed_views(self.network, images, [centre] * len(images))
        pairs = zip(views, specimens, strict=True)
        maps = np.mean([part_target(*pair, guided.regions) for pair in pairs], axis=0)
        peaks = np.maximum(maps.max(axis=1, keepdims=True), 1e-6)
        return FixedPlaces(**vars(guided), mean_maps=_PEAK * maps / peaks)
