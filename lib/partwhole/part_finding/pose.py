"""Where the parts lie in a box: one kernel regression from its appearance to a map a region.

A box is top, left, height and width, in pixels. A map covers the box and some padding around it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Arrays, Floats, Ints, Numbers
from partwhole.core.parallel import map_images
from partwhole.core.resizing import box_corners
from partwhole.core.specimen import Groups, Specimen
from partwhole.features.multiscale import root_sift
from partwhole.features.object_maps import GRID
from partwhole.features.sift import channel_sift
from partwhole.learning.ridge import Regression, fit_regression
from partwhole.part_finding.detector import Detector, describe_cells, fit_detector

MAP = 12  # cells along each side of the padded box
PADDING = 0.12  # of the box, on each side
SPOT = 0.075  # the deviation of a part's spot, as a share of the padded box
RADIUS = 0.03  # the deviation of a region about a given part, as a share of the box's longer side
POWER = 4  # narrows a found spot, though not as far as that
FINE = 8 * MAP
RANK = 2000

_PADDED = 1 + 2 * PADDING
# The padded box is described by 5 x 5 SIFTs, on a copy just large enough for them. In pixels:
_SIFTS_ACROSS = 5
_SIFT_STEP = 18
_SIFT_BIN = 8
_SIFT_BLUR = 0.7
_SIFT_WINDOW = (_SIFTS_ACROSS - 1) * _SIFT_STEP + 3 * _SIFT_BIN + 1
_OUTLINE_WEIGHT = 0.5
_ASPECT_WEIGHT = 0.15

_RIDGE = 0.1
_TYPICAL_LENGTH = 0.5  # of a centred appearance vector, in widths of the kernel
_SMALLEST_VARIANCE = 1e-6  # for boxes that all look the same
_LOWEST_PEAK = 1e-3  # a fainter map is not scaled up any further
_FARTHEST = 20  # squared widths from a given part; beyond it, the weight is as good as zero


def _window(values: Numbers, shape: Ints, box: Floats, side: int, mirrored: bool) -> Floats:
    """The padded box as ``side`` x ``side`` samples of a grid that covers the whole image."""
    cells_per_pixel = np.array(values.shape) / shape
    step = _PADDED * box[2:] * cells_per_pixel / side
    top, left = (box[:2] - PADDING * box[2:]) * cells_per_pixel + step / 2 - 0.5
    window = cv2.warpAffine(
        values.astype(np.float32),
        np.array([[step[1], 0, left], [0, step[0], top]]),
        (side, side),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.ascontiguousarray(window[:, ::-1] if mirrored else window, np.float32)


def box_appearance(
    described: Arrays, object_map: Floats, box: Floats, mirrored: bool = False
) -> Floats:
    """What the pose regression sees of a box.

    Parameters
    ----------
    described : dict of arrays
        From ``describe_cells``.
    object_map : (GRID * GRID,) array
        The detector's map.
    box : (4,) array
    mirrored : bool
        Describe the box's mirror image.

    Returns
    -------
    (25 * 128 + MAP * MAP + 1,) float32 array
        5 x 5 RootSIFTs, faded where the detector sees no object; its map in the padded box;
        and the logarithm of the box's height over its width.
    """
    shape = described["shape"]
    grey = _window(described["thumbnail"], shape, box, _SIFT_WINDOW, mirrored)
    smooth = np.asarray(cv2.GaussianBlur(grey, (0, 0), _SIFT_BLUR), np.float32)
    descriptors, _ = channel_sift(smooth / 255, _SIFT_STEP, _SIFT_BIN)

    on_object = np.clip(object_map, 0, 1).reshape(GRID, GRID)
    in_box = _window(on_object, shape, box, _SIFTS_ACROSS * MAP, mirrored)
    fade = cv2.resize(in_box, (_SIFTS_ACROSS, _SIFTS_ACROSS), interpolation=cv2.INTER_AREA)
    outline = cv2.resize(in_box, (MAP, MAP), interpolation=cv2.INTER_AREA)

    faded = root_sift(descriptors) * np.sqrt(fade.reshape(-1, 1))
    aspect = np.array([np.log(box[2] / box[3])])
    pieces = [faded.ravel(), _OUTLINE_WEIGHT * outline.ravel(), _ASPECT_WEIGHT * aspect]
    return np.concatenate(pieces, dtype=np.float32)


def _both_appearances(described: Arrays, object_map: Floats, box: Floats) -> Floats:
    """The appearance of a box, and that of its mirror image."""
    return np.array(
        [box_appearance(described, object_map, box, mirrored) for mirrored in (False, True)]
    )


def _to_map(places: Floats, box: Floats) -> Floats:
    """Places in the image, as shares of the padded box."""
    return ((places - box[:2]) / box[2:] + PADDING) / _PADDED


def spots(points: Floats, box: Floats, regions: Groups) -> Floats:
    """The maps that the regression should give: a Gaussian spot on each visible part.

    Parameters
    ----------
    points : (L, 2) array
        Rows and columns in the image, and NaN for a hidden part.
    box : (4,) array
    regions : sequence of sequences of int
        The parts of each region.

    Returns
    -------
    (regions, MAP, MAP) float32 array
        The maximum of the region's spots, each of height one.
    """
    offsets = (np.arange(MAP) + 0.5) / MAP - _to_map(points, box)[..., None]
    rows, columns = np.nan_to_num(np.exp(-0.5 * (offsets / SPOT) ** 2)).swapaxes(0, 1)
    maps = rows[:, :, None] * columns[:, None]
    return np.array([maps[list(region)].max(axis=0) for region in regions], np.float32)


def _enlarge(maps: Floats) -> Floats:
    return np.array([cv2.resize(m, (FINE, FINE), interpolation=cv2.INTER_CUBIC) for m in maps])


@dataclass(frozen=True, eq=False)
class FoundPose:
    """Where a ``Locator`` believes the regions to be.

    Parameters
    ----------
    box : (4,) array
    maps : (regions, MAP, MAP) array
        Over the padded box.
    """

    box: Floats
    maps: Floats

    @property
    def peaks(self) -> Floats:
        """The row and column in the image of each map's maximum, (regions, 2)."""
        best = _enlarge(self.maps).reshape(len(self.maps), -1).argmax(axis=1)
        in_map = (np.column_stack(divmod(best, FINE)) + 0.5) / FINE
        return self.box[:2] + (in_map * _PADDED - PADDING) * self.box[2:]

    def members(self, places: Floats) -> Floats:
        """Each place's weight in each region: a power of the map, so an unsure region is wide.

        Parameters
        ----------
        places : (M, 2) array
            Rows and columns in the image.

        Returns
        -------
        (regions, M) array
            From 0 to 1.
        """
        maps = np.maximum(_enlarge(self.maps), 0)
        peaks = np.maximum(maps.max(axis=(1, 2), keepdims=True), _LOWEST_PEAK)
        weights = (maps / peaks) ** POWER
        rows, columns = np.clip(_to_map(places, self.box) * FINE, 0, FINE - 1).astype(int).T
        return weights[:, rows, columns]


@dataclass(frozen=True, eq=False)
class GivenPose:
    """Where the annotations put the regions.

    Parameters
    ----------
    box : (4,) array
    points : (L, 2) array
        Rows and columns in the image, and NaN for a hidden part.
    regions : sequence of sequences of int
        The parts of each region.
    """

    box: Floats
    points: Floats
    regions: Groups

    def members(self, places: Floats) -> Floats:
        """Each place's weight in each region: a Gaussian about its nearest visible part.

        Parameters
        ----------
        places : (M, 2) array
            Rows and columns in the image.

        Returns
        -------
        (regions, M) array
            From 0 to 1.
        """
        width = np.float32(np.sqrt(2) * RADIUS * self.box[2:].max())
        points = np.clip(self.points, self.box[:2], self.box[:2] + self.box[2:]).astype(np.float32)
        down = (places[:, 0] - points[:, :1]) / width
        across = (places[:, 1] - points[:, 1:]) / width
        weights = np.nan_to_num(np.exp(-np.minimum(down**2 + across**2, _FARTHEST)))
        return np.array([weights[list(region)].max(axis=0) for region in self.regions])


Pose = FoundPose | GivenPose


def inside(box: ArrayLike, shape: Sequence[int]) -> Floats:
    """The part of a box that lies in an image. It is an error if no pixel does.

    Parameters
    ----------
    box : (4,) array-like
    shape : sequence of int
        The image's height and width come first.

    Returns
    -------
    (4,) array
    """
    start, stop = box_corners(box, shape)
    return np.append(start, stop - start)


@dataclass(frozen=True, eq=False)
class Locator:
    """What finds the parts in a photograph. ``fit_locator`` makes one.

    Parameters
    ----------
    detector : Detector
    given, found : Regression
        From a box's appearance to its maps: for an annotated box, and for one of the detector's.
    """

    detector: Detector
    given: Regression
    found: Regression

    def locate(self, image: ArrayLike, box: ArrayLike | None = None) -> FoundPose:
        """Find the pose, as the mean of the answers for the photograph and for its mirror image.

        Parameters
        ----------
        image : (height, width, 3) or (height, width) array-like of uint8
        box : (4,) array-like, optional
            Without it, the detector's is used.

        Returns
        -------
        FoundPose
        """
        described = describe_cells(image)
        object_map = self.detector.object_map(described)
        if box is None:
            regression = self.found
            bounds = self.detector.box(object_map, described["shape"])
        else:
            regression = self.given
            bounds = inside(box, described["shape"].tolist())
        maps = regression(_both_appearances(described, object_map, bounds))
        direct, mirrored = maps.reshape(2, -1, MAP, MAP)
        return FoundPose(bounds, (direct + mirrored[..., ::-1]) / 2)


class _Example(NamedTuple):
    """What the regression sees of a box and what it should say, each with its mirror image."""

    appearances: Floats
    maps: Floats


def _examples(
    detector: Detector, regions: Groups, described: Arrays, specimen: Specimen
) -> tuple[_Example, _Example]:
    """One photograph's examples: in its true box, and in the detector's."""
    object_map = detector.object_map(described)
    shape = described["shape"]

    def example(box: Floats) -> _Example:
        maps = spots(np.asarray(specimen.points, float), box, regions)
        appearances = _both_appearances(described, object_map, box)
        return _Example(appearances, np.array([maps, maps[..., ::-1]]))

    return example(inside(specimen.box, shape.tolist())), example(detector.box(object_map, shape))


def _fit_maps(examples: Sequence[_Example], seed: int) -> Regression:
    appearances = np.concatenate([example.appearances for example in examples])
    maps = np.concatenate([example.maps for example in examples])
    scale = _TYPICAL_LENGTH / np.sqrt([appearances.var(axis=0).sum() + _SMALLEST_VARIANCE])
    return fit_regression(appearances, maps.reshape(len(maps), -1), scale, RANK, _RIDGE, seed)


def fit_locator(specimens: Sequence[Specimen], regions: Groups, seed: int) -> Locator:
    """Learn to find the box and the parts, from annotated photographs.

    Parameters
    ----------
    specimens : sequence of Specimen
        The box is learned from all, and the parts from those that have a visible one.
    regions : sequence of sequences of int
        The parts of each region. A left and a right part must share one, since a mirror swaps them.
    seed : int

    Returns
    -------
    Locator
    """
    images = [specimen.image for specimen in specimens]
    described = map_images(describe_cells, images, label="learning to find the object")
    detector = fit_detector(described, specimens, seed)
    has_keypoints = [np.isfinite(specimen.points).any() for specimen in specimens]
    sources = list(compress(described, has_keypoints)), list(compress(specimens, has_keypoints))
    examples = map_images(
        partial(_examples, detector, regions), *sources, label="learning to find the parts"
    )
    in_given, in_found = zip(*examples, strict=True)
    return Locator(detector, given=_fit_maps(in_given, seed), found=_fit_maps(in_found, seed))
