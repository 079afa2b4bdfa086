"""With annotations to learn from: three views of a photograph, each of which places the next.

A low-resolution overview shows where the object is. The main view, of the object, shows where its
parts are. The close-up is of its focus, the place where the keypoints crowd.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Bools, Floats, Ints, as_rgb
from partwhole.core.specimen import Groups, Item, Specimen, bare, has_points
from partwhole.features.network import Network
from partwhole.features.pooling import unit_length
from partwhole.features.views import (
    CropFunction,
    View,
    embed_views,
    in_batches,
    in_windows,
    square,
    whole,
)
from partwhole.models.explanations import RegionPicture
from partwhole.models.linear import RegionRepresentation, region_names, strongest_regions
from partwhole.pretrained.pooling import attention, pool
from partwhole.pretrained.probes import (
    INVERSE_TEMPERATURE,
    Probe,
    around,
    find_box,
    fit_probe,
    object_target,
    part_target,
    peaks,
)

MOST_ANNOTATED = 500  # photographs that the probes learn from
VIEW_NAMES = ("whole photograph", "object", "close-up")
# In a picture of the regions: the first and the last window's weights, and a part's radius as a
# share of the object's window.
_LAYER_WEIGHTS = (0.25, 0.3)
_SPOT_WIDTH = 0.06


@dataclass(frozen=True)
class Design:
    """The sizes of the views, and what each counts for beside the main one.

    ``overview`` and ``close`` are sides in pixels. The object's window is ``margin`` times its box,
    and the close-up's is ``share`` of that. A weight multiplies squared lengths, and the parts
    divide theirs among them. What has no weight is left out of the vector.
    """

    overview: int = 112
    margin: float = 1.2
    close: int = 112
    share: float = 0.3
    overview_weight: float = 0.0
    close_weight: float = 0.3
    parts_weight: float = 0.6

    def scales(self, regions: int) -> Floats:
        """The length of each view's vector, and then of each region's, as a column."""
        views = [self.overview_weight, 1, self.close_weight]
        parts = [self.parts_weight / regions] * regions
        return np.sqrt([*views, *parts]).astype(np.float32)[:, None]


class Views(NamedTuple):
    """The three views of one photograph, and the maps of the parts and the focus in the second."""

    overview: View
    main: View
    close: View
    maps: Floats

    @property
    def each(self) -> tuple[View, View, View]:
        """In the order of ``VIEW_NAMES``."""
        return self.overview, self.main, self.close

    def blocks(self) -> Floats:
        """The three class tokens, then the tokens that each part attends to, at unit length."""
        summaries = unit_length(np.array([view.class_token for view in self.each]))
        at_parts = attention(self.maps[:-1], INVERSE_TEMPERATURE)
        return np.vstack([summaries, pool(at_parts, self.main.tokens)])


def _overviews(network: Network, images: Sequence[ArrayLike], design: Design) -> list[View]:
    everything = [whole] * len(images)
    return embed_views(network, images, everything, design.overview, "finding the object")


@dataclass(frozen=True, eq=False)
class Guided(RegionRepresentation):
    """The network, with a probe for the object and one for its parts. It reads no annotation."""

    network: Network
    design: Design
    regions: Groups
    object_probe: Probe
    part_probe: Probe

    @property
    def _is_kept(self) -> Bools:
        """For each view and each region, whether it is a part of the vector."""
        return self.design.scales(len(self.regions))[:, 0] > 0

    @property
    def shape(self) -> tuple[int, int]:
        return int(self._is_kept.sum()), len(self.part_probe.weights)

    @property
    def part_regions(self) -> range:
        """A view is no part. Pooled parts, if the design has any, come after the views."""
        return range(int(self._is_kept[: len(VIEW_NAMES)].sum()), self.shape[0])

    def object_crop(self, overview: View) -> CropFunction:
        """Where the main view goes."""
        return around(find_box(self.object_probe, overview), self.design.margin)

    def part_maps(self, main: View) -> Floats:
        """Where the parts and the focus are in the main view."""
        return self.part_probe(main)

    def _close_crop(self, main: View, maps: Floats) -> CropFunction:
        return partial(square, peaks(maps, main)[-1], self.design.share * main.window[2:].max())

    def views(self, images: Sequence[ArrayLike]) -> list[Views]:
        """All that is seen of each of a few images."""
        images = list(map(as_rgb, images))
        overviews = _overviews(self.network, images, self.design)
        mains = embed_views(self.network, images, list(map(self.object_crop, overviews)))
        maps = list(map(self.part_maps, mains))
        close_crops = list(map(self._close_crop, mains, maps))
        close_ups = embed_views(self.network, images, close_crops, self.design.close)
        return list(map(Views, overviews, mains, close_ups, maps))

    def _describe(self, images: Sequence[ArrayLike]) -> Floats:
        blocks = np.array([views.blocks() for views in self.views(images)])
        return (blocks * self.design.scales(len(self.regions)))[:, self._is_kept]

    def vectors(self, items: Sequence[Item]) -> Floats:
        """(images, regions, length)."""
        return np.array(in_batches(self.network, self._describe, list(map(bare, items))))

    def picture(self, item: Item, part_names: Sequence[str] | None) -> RegionPicture:
        """Each window lies on the one before it, and a spot for each part lies on top."""
        pixels = as_rgb(bare(item))
        (views,) = self.views([pixels])
        has_view, has_part = np.split(self._is_kept, [len(VIEW_NAMES)])
        windows = np.array([view.window for view in views.each], float)[has_view]
        spots = peaks(views.maps[:-1], views.main)[has_part]
        box = views.main.window.astype(float)

        def members(places: Floats) -> Floats:
            layers = np.linspace(*_LAYER_WEIGHTS, len(windows))[:, None]
            to_spots = (places - spots[:, None]) / (_SPOT_WIDTH * box[2:].max())
            on_spots = np.exp(-(to_spots**2).sum(axis=-1))
            return np.vstack([layers * in_windows(windows, places), on_spots])

        parts = region_names(part_names, list(compress(self.regions, has_part)))
        image, scale, regions = strongest_regions(pixels, members)
        return RegionPicture([*compress(VIEW_NAMES, has_view), *parts], image, regions, scale * box)


def annotated_subset(items: Sequence[Item], seed: int) -> Ints:
    """The indices of the specimens that the probes learn from. Those with points come first."""
    order = np.random.default_rng(seed).permutation(len(items))
    annotated = [index for index in order if isinstance(items[index], Specimen)]
    annotated.sort(key=lambda index: not has_points(items[index]))
    return np.array(annotated[:MOST_ANNOTATED])


def fit_guided(
    network: Network, specimens: Sequence[Specimen], regions: Groups, design: Design
) -> Guided:
    """Learn both probes. The parts are learned in the windows that the first probe finds."""
    images = [specimen.image for specimen in specimens]
    overviews = _overviews(network, images, design)
    object_probe = fit_probe(overviews, list(map(object_target, overviews, specimens)))

    crops = [around(find_box(object_probe, overview), design.margin) for overview in overviews]
    mains = embed_views(network, images, crops, label="finding the parts")
    with_points = [pair for pair in zip(mains, specimens, strict=True) if has_points(pair[1])]
    targets = [part_target(main, specimen, regions) for main, specimen in with_points]
    part_probe = fit_probe([main for main, _ in with_points], targets)
    return Guided(network, design, regions, object_probe, part_probe)
