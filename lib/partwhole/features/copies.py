"""Whether two photographs are near copies, or show one scene, by laying one upon the other.

Matched SIFT keypoints give the map between them, which may crop, scale, turn or mirror. What still
differs after that, and after a change of exposure, is what has really changed.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from partwhole.core.arrays import Bytes, Floats, Pixels, as_rgb
from partwhole.features.pooling import unit_length

SIDE = 192  # pixels of a sketch's longer side
KEYPOINTS = 200
_FAINTEST_KEYPOINT = 0.01  # OpenCV's contrast threshold; low, for birds before a blur or the sky
_LOWES_RATIO = 0.8
_ALIGNED_WITHIN = 2  # pixels
_FEWEST_MATCHES = 16  # a few plain shapes, which any two specimens may share, give fewer
_LEAST_OVERLAP = 0.45  # of each picture
_EXPOSURES = (0.5, 2)
_MOST_TINT = 1.2  # by which white balance may change one colour
_WHITE = 250
_SAMPLED = 7  # every so many pixels tell the exposure
_VISIBLE_CHANGE = 14  # of 255
# The most that may have changed, as a share of the overlap.
_CHANGED_IN_A_COPY = 0.001
_CHANGED_IN_A_SCENE = 0.35
_THUMBNAIL = 8  # pixels
_COLOUR_BINS = 8
_SAME_LAYOUT = 0.95  # the cosine between two thumbnails
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)
# Where each of SIFT's 4 x 4 x 8 values goes in a mirror.
_MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()


class Likeness(IntEnum):
    """In the same scene, the camera or the animal has moved a little. A copy shows nothing new."""

    DIFFERENT = 0
    SAME_SCENE = 1
    COPY = 2


class Sketch(NamedTuple):
    """All that is needed to compare a photograph, in about 100 kB.

    ``places`` has each keypoint's x and y. ``layout`` and ``palette`` are short unit vectors, whose
    cosines say which pairs are worth aligning.
    """

    pixels: Pixels
    places: Floats
    descriptors: Bytes
    layout: Floats
    palette: Floats


def _resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def _layout(pixels: Pixels) -> Floats:
    thumbnail = _resized(pixels, (_THUMBNAIL, _THUMBNAIL)).astype(np.float32)
    return unit_length((thumbnail - thumbnail.mean(axis=(0, 1))).ravel())


def _palette(pixels: Pixels) -> Floats:
    """A histogram of the colours at a standard exposure, which no turn or small shift changes."""
    exposed = pixels.astype(np.float32) / (2.5 * pixels.mean(dtype=np.float32) + 1)
    counts = cv2.calcHist([exposed.clip(0, 0.99)], [0, 1, 2], None, [_COLOUR_BINS] * 3, [0, 1] * 3)
    return unit_length(np.sqrt(counts.ravel()))


def sketch(image: ArrayLike) -> Sketch:
    """Shrink a photograph, and find its keypoints."""
    pixels = as_rgb(image)
    height, width = (max(round(SIDE * n / max(pixels.shape[:2])), 1) for n in pixels.shape[:2])
    small = _resized(pixels, (width, height))
    detector = cv2.SIFT.create(KEYPOINTS, contrastThreshold=_FAINTEST_KEYPOINT)
    keypoints, found = detector.detectAndCompute(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), None)
    places = np.array([each.pt for each in keypoints], np.float32).reshape(-1, 2)
    descriptors = np.array(found if keypoints else (), np.uint8).reshape(-1, 128)
    return Sketch(small, places, descriptors, _layout(small), _palette(small))


def _by_keypoints(first: Sketch, second: Sketch, is_mirrored: bool) -> tuple[Floats, int] | None:
    """The map that fits the most matches, and the number of distinct places among those."""
    if min(len(first.places), len(second.places)) < _FEWEST_MATCHES:
        return None
    own, other = (unit_length(each.descriptors.astype(np.float32)) for each in (first, second))
    distances = 1 - own @ (other[:, _MIRRORED] if is_mirrored else other).T
    nearest = distances.argmin(axis=1)
    best, next_best = np.partition(distances, 1, axis=1)[:, :2].T
    is_mutual = distances.argmin(axis=0)[nearest] == np.arange(len(own))
    matched = is_mutual & (best < _LOWES_RATIO**2 * next_best)
    if matched.sum() < _FEWEST_MATCHES:
        return None
    flip = np.array([-1 if is_mirrored else 1, 1, 1], np.float32)
    sources, targets = flip[:2] * second.places[nearest[matched]], first.places[matched]
    affine, fits = cv2.estimateAffinePartial2D(
        sources, targets, ransacReprojThreshold=_ALIGNED_WITHIN, maxIters=300
    )
    if affine is None:
        return None
    return np.asarray(affine * flip, float), len(np.unique(targets[fits[:, 0] > 0], axis=0))


def _alignments(first: Sketch, second: Sketch) -> Iterator[tuple[Floats, int]]:
    """Maps from the second to the first, each with the number of matches that it fits."""
    for is_mirrored in (False, True):
        found = _by_keypoints(first, second, is_mirrored)
        if found is not None and found[1] >= _FEWEST_MATCHES:
            yield found
    if first.layout @ second.layout > _SAME_LAYOUT or np.array_equal(first.pixels, second.pixels):
        down, across = np.divide(first.pixels.shape[:2], second.pixels.shape[:2])
        yield np.array([[across, 0, 0], [0, down, 0]]), 0


def _beyond(picture: Floats, other: Floats) -> Floats:
    """How far each pixel lies outside the range of the other picture's neighbouring pixels."""
    above = picture - cv2.dilate(other, _NEIGHBOURHOOD)
    below = cv2.erode(other, _NEIGHBOURHOOD) - picture
    return np.maximum(above, below)


def _smoothed(picture: ArrayLike) -> Floats:
    return np.asarray(cv2.blur(np.asarray(picture, np.float32), (3, 3)), np.float32)


def _exposure(own: Floats, other: Floats) -> Floats:
    """How much brighter the first colours are, in red, green and blue. Pure white cannot tell."""
    is_telling = np.maximum(own, other).max(axis=1) < _WHITE
    if not is_telling.any():
        return np.ones(3, np.float32)
    ratios = np.median((own[is_telling] + 1) / (other[is_telling] + 1), axis=0)
    overall = np.clip(np.median(ratios), *_EXPOSURES)
    return ratios.clip(overall / _MOST_TINT, overall * _MOST_TINT)


def changed_share(first: Pixels, second: Pixels, affine: Floats) -> float:
    """The share of their overlap in which two aligned pictures differ; 1 if that is too small."""
    size = first.shape[1::-1]
    covered = cv2.warpAffine(np.ones(second.shape[:2], np.uint8), affine, size, flags=0)
    overlap = cv2.erode(covered, _NEIGHBOURHOOD, iterations=2).astype(bool)
    second_area = second[..., 0].size * abs(np.linalg.det(affine[:, :2]))
    if covered.sum() < _LEAST_OVERLAP * max(covered.size, second_area) or not overlap.any():
        return 1.0
    moved = cv2.warpAffine(second, affine, size, borderMode=cv2.BORDER_REPLICATE)
    own, other = _smoothed(first), _smoothed(moved)
    exposure = _exposure(own[overlap][::_SAMPLED], other[overlap][::_SAMPLED])
    # Brighten the darker one, so that both are clipped at white.
    own = np.minimum(own / np.minimum(exposure, 1), 255)
    other = np.minimum(other * np.maximum(exposure, 1), 255)
    is_changed = np.maximum(_beyond(own, other), _beyond(other, own)) > _VISIBLE_CHANGE
    return float(is_changed[overlap].any(axis=1).mean())


def likeness(first: Sketch, second: Sketch) -> Likeness:
    """How alike two photographs are under the best of their alignments."""
    found = Likeness.DIFFERENT
    for affine, matches in _alignments(first, second):
        changed = changed_share(first.pixels, second.pixels, affine)
        if changed <= _CHANGED_IN_A_COPY:
            return Likeness.COPY
        if changed <= _CHANGED_IN_A_SCENE and matches > 0:
            found = Likeness.SAME_SCENE
    return found
