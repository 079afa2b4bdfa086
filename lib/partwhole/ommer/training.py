"""The second half of training: from labelled scenes to trees, classifiers and their calibration."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.core.runner import once
from partwhole.learning.calibration import fit_temperature
from partwhole.learning.folds import folds
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import is_held_out, out_of_fold, validation_splits
from partwhole.ommer.calibration import Calibration, calibrate, fit_offset
from partwhole.ommer.discriminant import Discriminants
from partwhole.ommer.hierarchy import Tree
from partwhole.ommer.model import CompositionalHead
from partwhole.ommer.pipeline import (
    fit_first_posterior,
    fit_shape,
    local_maxima,
    retrain,
    top_down,
    voters,
)
from partwhole.ommer.scene import Scene
from partwhole.ommer.settings import GroupingSettings, Variant

TREE_FOLDS = 3
CALIBRATION_FOLDS = 3


def _unseen_trees(
    scenes: Sequence[Scene], labels: Ints, settings: GroupingSettings, labelled: bool, seed: int
) -> list[Tree]:
    """Each fold's trees, under a first posterior that learned from the other folds."""

    def grow_others(train: Bools) -> list[Tree]:
        first = fit_first_posterior(list(compress(scenes, train)), labels[train], settings)
        unseen = list(compress(scenes, ~train))
        return top_down(unseen, first, settings, labels[~train] if labelled else None)

    return out_of_fold(grow_others, folds(labels, TREE_FOLDS, seed), "growing trees")


def training_trees(
    scenes: Sequence[Scene], labels: Ints, variant: Variant, seed: int
) -> list[Tree]:
    """Eqs. 9-11: the trees that the first posterior grows on the training images."""
    settings = variant.grouping
    if variant.training_trees == "seen":
        first = once(fit_first_posterior, scenes, labels, settings)
        return once(top_down, scenes, first, settings, labels)
    labelled = variant.training_trees == "unseen"
    return once(_unseen_trees, scenes, labels, settings, labelled, seed)


def grouping_posterior(
    scenes: Sequence[Scene], trees: Sequence[Tree], labels: Ints, variant: Variant
) -> Discriminants:
    """The posterior that groups new images. Whichever nodes vote, it learns from the maxima."""
    settings = variant.grouping
    if not variant.retrained:
        return once(fit_first_posterior, scenes, labels, settings)
    return once(retrain, local_maxima(scenes, trees, settings), labels, settings)


def fit_uncalibrated(
    scenes: Sequence[Scene], labels: Ints, variant: Variant, seed: int
) -> CompositionalHead:
    """The paper's training: sections 3.3 and 3.5."""
    trees = []
    posterior = None
    if variant.nodes != "leaves":
        trees = training_trees(scenes, labels, variant, seed)
        posterior = grouping_posterior(scenes, trees, labels, variant)
    chosen = voters(scenes, trees, variant.grouping, variant.nodes)
    shape = once(fit_shape, scenes, chosen, labels, variant.bags, variant.shape)
    return CompositionalHead(variant.grouping, variant.nodes, posterior, shape)


class Terms(NamedTuple):
    """The inputs of eq. 18 for some images, as ``combine`` takes them."""

    whole: Floats
    local: Floats
    images: Ints

    def subset(self, chosen: Bools) -> "Terms":
        """Those of some of the images."""
        kept = chosen[self.images]
        places = np.cumsum(chosen) - 1
        return Terms(self.whole[chosen], self.local[kept], places[self.images[kept]])


def held_out_terms(
    scenes: Sequence[Scene], labels: Ints, splits: Sequence[Bools], variant: Variant, seed: int
) -> Terms:
    """The terms of each image that one of the splits leaves out, from a model of the others."""

    def weigh_others(train: Bools) -> Iterable[tuple[Floats, Floats]]:
        head = fit_uncalibrated(list(compress(scenes, train)), labels[train], variant, seed)
        seen = head.recognise(list(compress(scenes, ~train)))
        starts = np.searchsorted(seen.chosen.images, np.arange(1, len(seen.scenes)))
        return zip(seen.evidence.whole, np.split(seen.evidence.local, starts), strict=True)

    by_image = out_of_fold(weigh_others, splits, "testing on held-out images")
    whole, local = zip(*by_image, strict=True)
    images = np.repeat(np.arange(len(local)), list(map(len, local)))
    return Terms(np.array(whole), np.vstack(local), images)


def fit_calibration(terms: Terms, truth: GroupedLabels, kind: str) -> Calibration:
    """What one kind of calibration does to the inputs of eq. 18."""
    if kind == "none":
        return Calibration()
    if kind == "local":
        return Calibration(whole=0.0)
    if kind == "offset":
        return fit_offset(*terms, truth.labels)
    return calibrate(*terms, truth.labels, context=kind == "repair", weights=truth.weights)


def fit_calibrated(
    scenes: Sequence[Scene], truth: GroupedLabels, variant: Variant, seed: int
) -> tuple[CompositionalHead, Floats, GroupedLabels]:
    """The head; and the log-posteriors and the labels of the images that calibrated it."""
    splits = validation_splits(truth, seed, CALIBRATION_FOLDS)
    terms = held_out_terms(scenes, truth.labels, splits, variant, seed)
    held_out = truth[is_held_out(splits)]
    calibration = fit_calibration(terms, held_out, variant.calibration)
    head = replace(fit_uncalibrated(scenes, truth.labels, variant, seed), calibration=calibration)

    # The offset's two posteriors are each fitted to their own task, and their product to none.
    if truth.is_uneven or variant.calibration == "offset":
        sizes = truth.sizes if truth.is_uneven else None
        scaling = fit_temperature(calibration.apply(*terms), held_out, sizes)
        head = replace(head, power=scaling.inverse_temperature, offsets=scaling.offsets)
    return head, head.log_posterior(*terms), held_out
