"""A box for a bare photograph, from a learned map of where the annotated object lies.

The photograph is divided into GRID x GRID cells. One regression says of each cell whether it lies
on the object. A second says so again, knowing what the first said of the other cells. The box's
edges are linear in the extents of the second map's strongest blob.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from partwhole.core.arrays import Arrays, Floats, Ints, as_rgb
from partwhole.core.parallel import map_threads
from partwhole.core.specimen import Specimen
from partwhole.features.multiscale import colour_cells, to_lab
from partwhole.learning.kernels import gaussian_kernel
from partwhole.learning.ridge import Regression, fit_regression

GRID = 24  # cells along each side of the photograph, whatever its shape
LEVELS = (0.15, 0.3, 0.5)  # of the map's maximum
SAMPLED_CELLS = 120_000

_TEXTURE_GRID = 16 * GRID  # pixels along each side of the copy on which texture is measured
_FINE_GRID = 4 * GRID  # the same for colours, blobs and silhouettes
_TEXTURE_SCALES = 3

# The columns of a cell's description: mean L, a and b, their deviations, and three textures.
_LIGHTNESS = slice(0, 1)
_CHROMA = slice(1, 3)
_COLOUR = slice(0, 3)
_ROUGHNESS = slice(3, 7)  # the deviations, and the finest texture
_TEXTURES = slice(6, None)

# Two cells look alike if they differ by less than these in L, a, b and the finest texture.
_APPEARANCE = [0, 1, 2, 6]
_APPEARANCE_WIDTHS = np.array([14, 5, 7, 1.2], np.float32)

# Lengths as shares of the photograph's side.
_PLACES = (np.indices((GRID, GRID), np.float32).reshape(2, -1).T + 0.5) / GRID
_NEARBY_WIDTH = 0.15
_NEARBY = gaussian_kernel(_PLACES / _NEARBY_WIDTH, _PLACES / _NEARBY_WIDTH)
_BORDER_FROM = 0.42  # from the middle

# The deviations of blurs, in cells.
_SURROUND_BLUR = 5  # the colour that a cell stands out from
_FEATURE_BLUR = 1.5
_NARROW_BLUR = 1  # this and the next: the first map, as the second regression sees it
_WIDE_BLUR = 3
_BLOB_BLUR = 0.5

_LOWEST_PEAK = 0.05  # a fainter first map is not scaled up any further
_LOWEST_CHANCE = 1e-6  # so that a map with nothing on it is one blob
_SHORTEST_SIDE = 1.01  # pixels of a box: one, and a margin for rounding
_HULL_THICKNESS = 0.15  # of the geometric mean of the box's sides

_MOST_PHOTOGRAPHS = 1500  # to learn from
_RANK = 400
_RIDGE = 0.3
_TYPICAL_LENGTH = 0.6  # of a centred feature vector, in widths of the kernel
_SMALLEST_DEVIATION = 1e-3  # for a feature that does not vary
_EDGE_CUTOFF = 1e-3  # weaker singular values are ignored in an edge's rule


def _blur(cells: Floats, sigma: float) -> Floats:
    """Blur values of shape (GRID * GRID, channels) over the grid."""
    blurred = cv2.GaussianBlur(cells.reshape(GRID, GRID, -1), (0, 0), sigma)
    return np.asarray(blurred, cells.dtype).reshape(len(cells), -1)


def describe_cells(image: ArrayLike) -> Arrays:
    """All that the finder and the pose regression know of a photograph.

    Parameters
    ----------
    image : (height, width, 3) or (height, width) array-like of uint8

    Returns
    -------
    dict of arrays
        "cells" is (GRID * GRID, 9): the mean of L, a and b, the logarithms of their deviations,
        and those of the texture's energy at three scales. "thumbnail" is grey, 8 * GRID pixels
        square. "shape" is the photograph's height and width.
    """
    pixels = as_rgb(image)
    square = cv2.resize(pixels, (_TEXTURE_GRID, _TEXTURE_GRID), interpolation=cv2.INTER_AREA)
    grey: cv2.typing.MatLike = cv2.cvtColor(square, cv2.COLOR_RGB2GRAY).astype(np.float32)
    textures = []
    for _ in range(_TEXTURE_SCALES):
        energy = abs(cv2.Laplacian(grey, -1))
        textures.append(np.log1p(cv2.resize(energy, (GRID, GRID), interpolation=cv2.INTER_AREA)))
        grey = cv2.pyrDown(grey)
    small = cv2.resize(square, (_FINE_GRID, _FINE_GRID), interpolation=cv2.INTER_AREA)
    colours = colour_cells(to_lab(np.asarray(small, np.uint8)), (GRID, GRID))
    means, deviations = np.split(colours, 2, axis=-1)
    cells = np.dstack([means, np.log1p(deviations), *textures])
    return {
        "cells": cells.reshape(GRID**2, -1),
        "thumbnail": cv2.cvtColor(cv2.pyrDown(square), cv2.COLOR_RGB2GRAY),
        "shape": np.array(pixels.shape[:2]),
    }


class _Likeness(NamedTuple):
    """How much each cell looks like each other one, and the same for neighbours alone."""

    anywhere: Floats
    nearby: Floats


def _likeness(cells: Floats) -> _Likeness:
    appearance = cells[:, _APPEARANCE] / _APPEARANCE_WIDTHS
    anywhere = gaussian_kernel(appearance, appearance)
    return _Likeness(anywhere, anywhere * _NEARBY)


def _weighted_mean(weights: Floats, values: Floats) -> Floats:
    return weights @ values / weights.sum(axis=1, keepdims=True)


def _first_features(cells: Floats, likeness: _Likeness) -> Floats:
    """What a cell is, how it stands out, and where its like are found. A mirror changes none."""
    off_centre = abs(_PLACES - 0.5)
    on_border = (off_centre.max(axis=1, keepdims=True) > _BORDER_FROM).astype(np.float32)
    sharpness = cells[:, _TEXTURES] - cells[:, _TEXTURES].mean(axis=0)
    of_its_like = _weighted_mean(
        likeness.anywhere, np.hstack([on_border, off_centre, sharpness[:, :1]])
    )
    commonness = np.log(likeness.anywhere.sum(axis=1, keepdims=True))
    in_context = np.hstack([sharpness, of_its_like, commonness])
    surround = _blur(cells[:, _COLOUR].copy(), _SURROUND_BLUR)
    return np.hstack(
        [
            cells[:, _LIGHTNESS],
            np.cbrt(cells[:, _CHROMA]),
            cells[:, _ROUGHNESS],
            np.log1p(abs(cells[:, _COLOUR] - surround)),
            in_context,
            _blur(in_context, _FEATURE_BLUR),
            _PLACES[:, :1],
            off_centre[:, 1:],
        ]
    )


def _features(cells: Floats, first: Regression | None) -> Floats:
    """The first regression's features or, given that regression, the second's.

    The second also learns what the first map says of the cell's surroundings and of its like.
    """
    likeness = _likeness(cells)
    features = _first_features(cells, likeness)
    if first is None:
        return features
    chances = first(features)[:, None]
    smoothed = _blur(chances, _NARROW_BLUR)
    opinions = [
        chances,
        smoothed,
        _blur(chances, _WIDE_BLUR),
        _weighted_mean(likeness.anywhere, chances),
        _weighted_mean(likeness.nearby, chances),
    ]
    peak = max(smoothed.max(), _LOWEST_PEAK)
    return np.hstack([features, *opinions, *(opinion / peak for opinion in opinions)])


def blob_extents(chances: Floats) -> Floats:
    """Top, left, bottom and right of the strongest blob above each level, as shares of the side."""
    smooth = _blur(chances, _BLOB_BLUR).reshape(GRID, GRID)
    fine = np.maximum(cv2.resize(smooth, (_FINE_GRID, _FINE_GRID)), _LOWEST_CHANCE)
    extents = []
    for level in LEVELS:
        blobs, _ = ndimage.label(fine >= level * fine.max())
        strongest = np.bincount(blobs.ravel(), fine.ravel() ** 2)[1:].argmax()
        rows, columns = ndimage.find_objects(blobs)[strongest]
        extents.append([rows.start, columns.start, rows.stop, columns.stop])
    return np.array(extents) / _FINE_GRID


def _edge_terms(chances: Floats) -> Floats:
    """For each of a box's four edges: that edge at each level, the opposite one, and a constant."""
    extents = blob_extents(chances)
    opposite = np.roll(extents[len(LEVELS) // 2], 2)
    return np.column_stack([extents.T, opposite, np.ones(4)])


@dataclass(frozen=True, eq=False)
class Finder:
    """What finds an object's box. ``fit_finder`` makes one.

    Parameters
    ----------
    first, second : Regression
        The two rounds, from a cell's features to "on the object".
    edges : (4, 5) array
        The linear rules for the box's top, left, bottom and right.
    """

    first: Regression
    second: Regression
    edges: Floats

    def chances(self, surveyed: Arrays) -> Floats:
        """The map of where the object lies.

        Parameters
        ----------
        surveyed : dict of arrays
            From ``describe_cells``.

        Returns
        -------
        (GRID * GRID,) array
            Near one on the object, and near zero off it.
        """
        return self.second(_features(surveyed["cells"], self.first))

    def box(self, chances: Floats, shape: Ints) -> Floats:
        """The box that a map suggests.

        Parameters
        ----------
        chances : (GRID * GRID,) array
        shape : (2,) array
            The photograph's height and width.

        Returns
        -------
        (4,) array
            Top, left, height and width, in pixels. It lies in the photograph, and is not empty.
        """
        corners = (_edge_terms(chances) * self.edges).sum(axis=1)
        start, stop = np.clip(corners, 0, 1).reshape(2, 2)
        smallest = np.maximum(1 / GRID, _SHORTEST_SIDE / shape)
        size = np.clip(stop - start, smallest, 1)
        return np.append(np.minimum(start, 1 - size), size) * np.tile(shape, 2)


def _relative_box(specimen: Specimen, shape: Ints) -> Floats:
    """The annotated box, in shares of the photograph's height and width."""
    return np.asarray(specimen.box, float) / np.tile(shape, 2)


def silhouette(specimen: Specimen, shape: Ints) -> Floats:
    """A rough mask from the annotations: the points' hull, thickened, within the box."""
    mask = np.zeros((_FINE_GRID, _FINE_GRID), np.float32)
    points = np.asarray(specimen.points, float) / shape * _FINE_GRID
    top, left, height, width = _relative_box(specimen, shape) * _FINE_GRID
    hull = cv2.convexHull(points[np.isfinite(points).all(axis=1), ::-1].astype(np.int32))
    if hull is None:  # no part is visible, and the box must do
        mask[:] = 1
    else:
        thickness = max(round(_HULL_THICKNESS * np.sqrt(height * width)), 1)
        cv2.fillConvexPoly(mask, hull, color=1)
        cv2.polylines(mask, [hull], isClosed=True, color=1, thickness=thickness)
    rows, columns = np.indices(mask.shape) + 0.5
    mask *= abs(rows - top - height / 2) < height / 2
    mask *= abs(columns - left - width / 2) < width / 2
    coarse = cv2.resize(mask, (GRID, GRID), interpolation=cv2.INTER_AREA)
    return np.asarray(coarse, np.float32).ravel()


def _fit_edges(terms: Floats, boxes: Floats) -> Floats:
    """Each edge's least-squares rule, from ``_edge_terms`` and the true relative boxes."""
    corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
    fits = [np.linalg.lstsq(terms[:, edge], corners[:, edge], _EDGE_CUTOFF) for edge in range(4)]
    return np.array([rule for rule, *_ in fits])


def fit_finder(surveys: Sequence[Arrays], specimens: Sequence[Specimen], seed: int) -> Finder:
    """Learn to find the box, from annotated photographs.

    Parameters
    ----------
    surveys : sequence of dicts of arrays
        ``describe_cells`` of each photograph.
    specimens : sequence of Specimen
        Only their boxes and points are read.
    seed : int

    Returns
    -------
    Finder
    """
    rng = np.random.default_rng(seed)
    used = rng.permutation(len(surveys))[:_MOST_PHOTOGRAPHS].tolist()
    sampled = {i: rng.permutation(GRID**2)[: SAMPLED_CELLS // len(used)] for i in used}
    targets = np.concatenate(
        [silhouette(specimens[i], surveys[i]["shape"])[sampled[i]] for i in used]
    )

    def fit_round(earlier: Regression | None) -> Regression:
        def sampled_features(i: int) -> Floats:
            return _features(surveys[i]["cells"], earlier)[sampled[i]]

        features = np.vstack(map_threads(sampled_features, used))
        deviations = features.std(axis=0) + _SMALLEST_DEVIATION
        scale = _TYPICAL_LENGTH / (np.sqrt(features.shape[1]) * deviations)
        return fit_regression(features, targets, scale, _RANK, _RIDGE, seed)

    first = fit_round(None)
    second = fit_round(first)

    def edge_terms(i: int) -> Floats:
        return _edge_terms(second(_features(surveys[i]["cells"], first)))

    terms = np.array(map_threads(edge_terms, used))
    boxes = np.array([_relative_box(specimens[i], surveys[i]["shape"]) for i in used])
    return Finder(first, second, _fit_edges(terms, boxes))
