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

from partwhole.core.arrays import Arrays, Floats, Ints, as_rgb
from partwhole.core.parallel import map_threads
from partwhole.core.specimen import Specimen
from partwhole.features.multiscale import colour_cells, to_lab
from partwhole.features.object_maps import (
    FINE_GRID,
    GRID,
    LEVELS,
    blob_extents,
    blur_cells,
    relative_box,
    silhouette,
)
from partwhole.learning.kernels import gaussian_kernel
from partwhole.learning.ridge import Regression, fit_regression

SAMPLED_CELLS = 120_000

_TEXTURE_GRID = 16 * GRID  # pixels along each side of the copy on which texture is measured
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

_LOWEST_PEAK = 0.05  # a fainter first map is not scaled up any further
_SHORTEST_SIDE = 1.01  # pixels of a box: one, and a margin for rounding

_MOST_PHOTOGRAPHS = 1500  # to learn from
_RANK = 400
_RIDGE = 0.3
_TYPICAL_LENGTH = 0.6  # of a centred feature vector, in widths of the kernel
_SMALLEST_DEVIATION = 1e-3  # for a feature that does not vary
_EDGE_CUTOFF = 1e-3  # weaker singular values are ignored in an edge's rule


def describe_cells(image: ArrayLike) -> Arrays:
    """All that the detector and the pose regression know of a photograph.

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
    small = cv2.resize(square, (FINE_GRID, FINE_GRID), interpolation=cv2.INTER_AREA)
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
    detail = cells[:, _TEXTURES] - cells[:, _TEXTURES].mean(axis=0)
    of_its_like = _weighted_mean(
        likeness.anywhere, np.hstack([on_border, off_centre, detail[:, :1]])
    )
    commonness = np.log(likeness.anywhere.sum(axis=1, keepdims=True))
    in_context = np.hstack([detail, of_its_like, commonness])
    surround = blur_cells(cells[:, _COLOUR].copy(), _SURROUND_BLUR)
    return np.hstack(
        [
            cells[:, _LIGHTNESS],
            np.cbrt(cells[:, _CHROMA]),
            cells[:, _ROUGHNESS],
            np.log1p(abs(cells[:, _COLOUR] - surround)),
            in_context,
            blur_cells(in_context, _FEATURE_BLUR),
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
    object_map = first(features)[:, None]
    smoothed = blur_cells(object_map, _NARROW_BLUR)
    opinions = [
        object_map,
        smoothed,
        blur_cells(object_map, _WIDE_BLUR),
        _weighted_mean(likeness.anywhere, object_map),
        _weighted_mean(likeness.nearby, object_map),
    ]
    peak = max(smoothed.max(), _LOWEST_PEAK)
    return np.hstack([features, *opinions, *(opinion / peak for opinion in opinions)])


def _edge_terms(object_map: Floats) -> Floats:
    """For each of a box's four edges: that edge at each level, the opposite one, and a constant."""
    extents = blob_extents(object_map)
    opposite = np.roll(extents[len(LEVELS) // 2], 2)
    return np.column_stack([extents.T, opposite, np.ones(4)])


@dataclass(frozen=True, eq=False)
class Detector:
    """What finds an object's box. ``fit_detector`` makes one.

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

    def object_map(self, described: Arrays) -> Floats:
        """The map of where the object lies.

        Parameters
        ----------
        described : dict of arrays
            From ``describe_cells``.

        Returns
        -------
        (GRID * GRID,) array
            Near one on the object, and near zero off it.
        """
        return self.second(_features(described["cells"], self.first))

    def box(self, object_map: Floats, shape: Ints) -> Floats:
        """The box that a map suggests.

        Parameters
        ----------
        object_map : (GRID * GRID,) array
        shape : (2,) array
            The photograph's height and width.

        Returns
        -------
        (4,) array
            Top, left, height and width, in pixels. It lies in the photograph, and is not empty.
        """
        corners = (_edge_terms(object_map) * self.edges).sum(axis=1)
        start, stop = np.clip(corners, 0, 1).reshape(2, 2)
        smallest = np.maximum(1 / GRID, _SHORTEST_SIDE / shape)
        size = np.clip(stop - start, smallest, 1)
        return np.append(np.minimum(start, 1 - size), size) * np.tile(shape, 2)


def _fit_edges(terms: Floats, boxes: Floats) -> Floats:
    """Each edge's least-squares rule, from ``_edge_terms`` and the true relative boxes."""
    corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
    fits = [np.linalg.lstsq(terms[:, edge], corners[:, edge], _EDGE_CUTOFF) for edge in range(4)]
    return np.array([rule for rule, *_ in fits])


def fit_detector(
    descriptions: Sequence[Arrays], specimens: Sequence[Specimen], seed: int
) -> Detector:
    """Learn to find the box, from annotated photographs.

        Parameters
        ----------
    ``fit_detector`` sequence of dicts of arrays
            ``describe_cells`` of each photograph.
        specimens : sequence of Specimen
            Only their boxes and points are read.
        seed : int

        Returns
        -------
        Detector
    """
    rng = np.random.default_rng(seed)
    used = rng.permutation(len(descriptions))[:_MOST_PHOTOGRAPHS].tolist()
    sampled = {i: rng.permutation(GRID**2)[: SAMPLED_CELLS // len(used)] for i in used}
    targets = np.concatenate(
        [silhouette(specimens[i], descriptions[i]["shape"])[sampled[i]] for i in used]
    )

    def fit_round(earlier: Regression | None) -> Regression:
        def sampled_features(i: int) -> Floats:
            return _features(descriptions[i]["cells"], earlier)[sampled[i]]

        features = np.vstack(map_threads(sampled_features, used))
        deviations = features.std(axis=0) + _SMALLEST_DEVIATION
        scale = _TYPICAL_LENGTH / (np.sqrt(features.shape[1]) * deviations)
        return fit_regression(features, targets, scale, _RANK, _RIDGE, seed)

    first = fit_round(None)
    second = fit_round(first)

    def edge_terms(i: int) -> Floats:
        return _edge_terms(second(_features(descriptions[i]["cells"], first)))

    terms = np.array(map_threads(edge_terms, used))
    boxes = np.array([relative_box(specimens[i], descriptions[i]["shape"]) for i in used])
    return Detector(first, second, _fit_edges(terms, boxes))
