"""The looks that are taken at a photograph, and the vector that they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Bools, Floats, Ints, Pixels, as_rgb
from partwhole.core.specimen import Specimen
from partwhole.features.looks import Aim, Look, centre, in_batches, look_at, square, whole
from partwhole.features.network import Network
from partwhole.features.pooling import unit_length
from partwhole.features.views import View, class_tokens
from partwhole.part_finding.representation import Item, bare, has_points
from partwhole.pretrained.finder import (
    SHARPNESS,
    Probe,
    around,
    find_box,
    fit_probe,
    object_target,
    part_target,
    peaks,
)
from partwhole.pretrained.pooling import attention, pool
from partwhole.xie.regions import Groups

MOST_MARKED = 500  # photographs that the finder learns from
LOOK_NAMES = ("whole photograph", "object", "close look")

# In a picture of the regions: the first and the last window's weights, and a part's radius as a
# share of the object's window.
_LAYER_WEIGHTS = (0.25, 0.3)
_SPOT_WIDTH = 0.06


@dataclass(frozen=True)
class Design:
    """The sizes of the looks, and what each counts for beside the look at the object.

    ``glance`` and ``close`` are sides in pixels. The object's window is ``margin`` times its box,
    and the close look's is ``share`` of that. A weight multiplies squared lengths, and the parts
    divide theirs among them. What has no weight is left out of the vector. ``fixed`` is the
    control, which looks at the same places every time.
    """

    glance: int = 112
    margin: float = 1.2
    close: int = 112
    share: float = 0.3
    glance_weight: float = 0.0
    close_weight: float = 0.3
    parts_weight: float = 0.6
    fixed: bool = False

    def scales(self, regions: int) -> Floats:
        """The length of each look's vector, and then of each region's, as a column."""
        looks = [self.glance_weight, 1, self.close_weight]
        parts = [self.parts_weight / regions] * regions
        return np.sqrt([*looks, *parts]).astype(np.float32)[:, None]


class Layout(NamedTuple):
    """Where a representation looked in one photograph.

    ``windows`` has one for each of ``look_names``, and ``box`` is the object's. ``spots`` has the
    row and column of each of ``regions``.
    """

    look_names: Sequence[str]
    windows: Floats
    box: Floats
    regions: Groups = ()
    spots: Floats = np.zeros((0, 2))

    def members(self, places: Floats) -> Floats:
        """For a picture: each window lies on the one before it, and the spots lie on top."""
        offsets = places + 0.5 - self.windows[:, None, :2]
        inside = ((offsets >= 0) & (offsets < self.windows[:, None, 2:])).all(axis=-1)
        layers = inside * np.linspace(*_LAYER_WEIGHTS, len(self.windows))[:, None]
        to_spots = (places - self.spots[:, None]) / (_SPOT_WIDTH * self.box[2:].max())
        return np.vstack([layers, np.exp(-(to_spots**2).sum(axis=-1))])


class Framing(NamedTuple):
    """The one plain look. This is what ``pretrained.selection.view`` chose."""

    view: View = "proportional"
    side: int = 280


@dataclass(frozen=True, eq=False)
class Plain:
    """The class token of one view of the photograph, which has ``length`` values."""

    network: Network
    length: int
    view: View
    side: int

    @property
    def shape(self) -> tuple[int, int]:
        """The number of regions, and the length of each one's vector."""
        return 1, self.length

    def vectors(self, items: Sequence[Item]) -> Floats:
        """(images, 1, length)."""
        tokens = class_tokens(self.network, list(map(bare, items)), self.view, self.side)
        return unit_length(tokens)[:, None]

    def layout(self, pixels: Pixels) -> Layout:
        """Where it looks."""
        is_whole = self.view != "centre"
        window = (whole if is_whole else centre)(np.array(pixels.shape[:2]))
        return Layout([LOOK_NAMES[0] if is_whole else "central square"], window[None], window)


class Survey(NamedTuple):
    """The three looks at one photograph, and the maps of the parts and the focus in the second."""

    glance: Look
    main: Look
    close: Look
    maps: Floats

    @property
    def looks(self) -> tuple[Look, Look, Look]:
        """In the order of ``LOOK_NAMES``."""
        return self.glance, self.main, self.close

    def blocks(self) -> Floats:
        """The three class tokens, then the tokens that each part attends to, at unit length."""
        summaries = unit_length(np.array([look.class_token for look in self.looks]))
        return np.vstack([summaries, pool(attention(self.maps[:-1], SHARPNESS), self.main.tokens)])


@dataclass(frozen=True, eq=False)
class Guided:
    """Three looks, of which each of the first two aims the next. No mark is read.

    ``mean_maps`` is given for the control, which takes the central square for the object.
    """

    network: Network
    design: Design
    regions: Groups
    object_probe: Probe
    part_probe: Probe
    mean_maps: Floats | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """The number of regions, and the length of each one's vector."""
        return int(self._is_kept.sum()), len(self.part_probe.weights)

    @property
    def _is_kept(self) -> Bools:
        """For each look and each region, whether it is a part of the vector."""
        return self.design.scales(len(self.regions))[:, 0] > 0

    def _close_aim(self, main: Look, maps: Floats) -> Aim:
        return partial(square, peaks(maps, main)[-1], self.design.share * main.window[2:].max())

    def surveys(self, images: Sequence[ArrayLike]) -> list[Survey]:
        """All that is seen of each of a few images."""
        images = list(map(as_rgb, images))
        glances = glance_at(self.network, images, self.design)
        mains = look_at_objects(self.network, images, glances, self.object_probe, self.design)
        maps = [self.part_probe(m) if self.mean_maps is None else self.mean_maps for m in mains]
        aims = list(map(self._close_aim, mains, maps))
        closes = look_at(self.network, images, aims, self.design.close)
        return list(map(Survey, glances, mains, closes, maps))

    def _describe(self, images: Sequence[ArrayLike]) -> Floats:
        blocks = np.array([survey.blocks() for survey in self.surveys(images)])
        return (blocks * self.design.scales(len(self.regions)))[:, self._is_kept]

    def vectors(self, items: Sequence[Item]) -> Floats:
        """(images, regions, length)."""
        return np.array(in_batches(self.network, self._describe, list(map(bare, items))))

    def layout(self, pixels: Pixels) -> Layout:
        """Where it looks, and where it finds the parts."""
        (survey,) = self.surveys([pixels])
        windows = np.array([look.window for look in survey.looks], float)
        spots = peaks(survey.maps[:-1], survey.main)
        has_look, has_part = np.split(self._is_kept, [len(LOOK_NAMES)])
        names = list(compress(LOOK_NAMES, has_look))
        regions = list(compress(self.regions, has_part))
        return Layout(names, windows[has_look], windows[1], regions, spots[has_part])


Representation = Plain | Guided


def glance_at(network: Network, images: Sequence[ArrayLike], design: Design) -> list[Look]:
    """The first look, at each whole photograph."""
    return look_at(network, images, [whole] * len(images), design.glance, "finding the object")


def look_at_objects(
    network: Network,
    images: Sequence[ArrayLike],
    glances: Sequence[Look],
    probe: Probe,
    design: Design,
) -> list[Look]:
    """The second look, at where each glance shows the object."""
    aims = [centre if design.fixed else around(find_box(probe, g), design.margin) for g in glances]
    return look_at(network, images, aims, label="finding the parts")


def teachers(items: Sequence[Item], seed: int) -> Ints:
    """The indices of the specimens that the finder learns from. Those with points come first."""
    order = np.random.default_rng(seed).permutation(len(items))
    marked = [index for index in order if isinstance(items[index], Specimen)]
    return np.array(sorted(marked, key=lambda index: not has_points(items[index]))[:MOST_MARKED])


def fit_guided(
    network: Network, specimens: Sequence[Specimen], regions: Groups, design: Design
) -> Guided:
    """Learn both probes. The parts are learned in the windows that the first probe finds."""
    images = [specimen.image for specimen in specimens]
    glances = glance_at(network, images, design)
    object_probe = fit_probe(glances, list(map(object_target, glances, specimens)))
    mains = look_at_objects(network, images, glances, object_probe, design)
    pointed = [pair for pair in zip(mains, specimens, strict=True) if has_points(pair[1])]
    targets = [part_target(main, specimen, regions) for main, specimen in pointed]
    part_probe = fit_probe([main for main, _ in pointed], targets)
    mean_maps = _peaked(np.mean(targets, axis=0)) if design.fixed else None
    return Guided(network, design, regions, object_probe, part_probe, mean_maps)


def _peaked(maps: Floats) -> Floats:
    """Faint mean maps, raised to the height of a probe's."""
    return 0.5 * maps / np.maximum(maps.max(axis=1, keepdims=True), 1e-6)
