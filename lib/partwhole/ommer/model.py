"""The compositional model's stages in order, from images to posteriors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.core.parallel import map_in_turn
from partwhole.core.runner import once
from partwhole.learning.calibration import fit_scaling
from partwhole.learning.folds import folds
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import HeldOutScores, trial_splits
from partwhole.ommer.calibration import Calibration, calibrate, fit_offset, fit_tempering
from partwhole.ommer.discriminant import Discriminants
from partwhole.ommer.hierarchy import Tree
from partwhole.ommer.patches import Histograms
from partwhole.ommer.pipeline import (
    Compositions,
    Evidence,
    ShapeModel,
    fit_first_posterior,
    fit_shape,
    local_maxima,
    retrain,
    top_down,
    voters,
)
from partwhole.ommer.scene import Scene
from partwhole.ommer.settings import GroupingSettings, Nodes, Variant
from partwhole.ommer.stages import new_scenes, observation_stage, training_scenes

TREE_FOLDS = 3
CALIBRATION_FOLDS = 3


class Recognition(NamedTuple):
    """Everything that the model worked out about some images."""

    scenes: Sequence[Scene]
    trees: list[Tree]
    chosen: Compositions
    evidence: Evidence
    log_posterior: Floats


def _unseen_trees(
    scenes: Sequence[Scene], labels: Ints, settings: GroupingSettings, labelled: bool, seed: int
) -> list[Tree]:
    """Each fold's trees, under a first posterior that learned from the other folds."""
    trees: dict[int, Tree] = {}
    for known in folds(labels, TREE_FOLDS, seed):
        first = fit_first_posterior(list(compress(scenes, known)), labels[known], settings)
        unseen = list(compress(scenes, ~known))
        grown = top_down(unseen, first, settings, labels[~known] if labelled else None)
        trees.update(zip(np.flatnonzero(~known).tolist(), grown, strict=True))
    return [trees[image] for image in range(len(scenes))]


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


class Learned(NamedTuple):
    """The posterior that groups new images, if they get a tree, and the shape model."""

    posterior: Discriminants | None
    shape: ShapeModel


def _learn(scenes: Sequence[Scene], labels: Ints, variant: Variant, seed: int) -> Learned:
    trees = []
    posterior = None
    if variant.nodes != "leaves":
        trees = training_trees(scenes, labels, variant, seed)
        posterior = grouping_posterior(scenes, trees, labels, variant)
    chosen = voters(scenes, trees, variant.grouping, variant.nodes)
    return Learned(posterior, once(fit_shape, scenes, chosen, labels, variant.bags, variant.shape))


def _weigh(
    scenes: Sequence[Scene], learned: Learned, settings: GroupingSettings, nodes: Nodes
) -> tuple[list[Tree], Compositions, Evidence]:
    """Eq. 12, and then the terms of eq. 18."""
    trees = once(top_down, scenes, learned.posterior, settings) if learned.posterior else []
    chosen = voters(scenes, trees, settings, nodes)
    return trees, chosen, once(learned.shape.evidence, scenes, chosen)


class HeldOut(NamedTuple):
    """A trial model's terms of eq. 18 for training images that it has not seen, and the truth."""

    whole: Floats
    local: Floats
    images: Ints
    labels: Ints


def hold_out(
    scenes: Sequence[Scene], labels: Ints, trial: Bools, variant: Variant, seed: int
) -> HeldOut:
    """Learn from the ``trial`` images, and weigh the evidence of the others."""
    learned = _learn(list(compress(scenes, trial)), labels[trial], variant, seed)
    held = list(compress(scenes, ~trial))
    _, chosen, terms = _weigh(held, learned, variant.grouping, variant.nodes)
    return HeldOut(terms.whole, terms.local, chosen.images, labels[~trial])


def join_held_out(trials: Sequence[HeldOut]) -> HeldOut:
    """The images of several trials, one after the other."""
    starts = np.cumsum([0, *(len(trial.labels) for trial in trials[:-1])])
    shifted = [t._replace(images=t.images + start) for t, start in zip(trials, starts, strict=True)]
    return HeldOut(*map(np.concatenate, zip(*shifted, strict=True)))


def fit_calibration(
    held: HeldOut, kind: str, weights: Floats | None = None
) -> tuple[Calibration, float]:
    """What one kind of calibration does to eq. 18's inputs, and the power of its result."""
    if kind == "none":
        return Calibration(), 1.0
    if kind == "local":
        return Calibration(whole=0.0), 1.0
    if kind == "offset":
        calibration = fit_offset(*held)
        logs = calibration.apply(held.whole, held.local, held.images)
        return calibration, fit_tempering(logs, held.labels)
    return calibrate(*held, context=kind == "repair", weights=weights), 1.0


@dataclass(frozen=True, eq=False)
class CompositionalModel:
    """What training learns, with every setting that recognition needs.

    ``offsets``, which are ours, undo the favour that large classes get where the sizes differ.
    """

    side: int | None
    histograms: Histograms
    codebook: Floats
    grouping: GroupingSettings
    posterior: Discriminants | None
    shape: ShapeModel
    calibration: Calibration
    tempering: float
    nodes: Nodes
    leaves: str = "curves"
    offsets: Floats | None = None

    def check(self, classes: int) -> None:
        """Raise ValueError unless every classifier has an opinion on each pair of the classes."""
        classifiers = filter(None, (self.posterior, self.shape.whole, self.shape.local))
        fits = all(len(each.offsets) == classes * (classes - 1) // 2 for each in classifiers)
        if not fits or (self.offsets is not None and self.offsets.shape != (classes,)):
            raise ValueError(f"its classifiers do not fit its {classes} classes")

    def recognise(self, images: Sequence[ArrayLike]) -> Recognition:
        """Sections 3.4 and 3.5: group without a label, and bind the compositions."""
        observations = observation_stage(images, self.side, self.histograms, self.leaves)
        scenes = new_scenes(observations, self.codebook, self.shape.bag_settings.temperature)
        learned = Learned(self.posterior, self.shape)
        trees, chosen, terms = _weigh(scenes, learned, self.grouping, self.nodes)
        logs = self.log_posterior(terms.whole, terms.local, chosen.images)
        return Recognition(scenes, trees, chosen, terms, logs)

    def log_posterior(self, whole: Floats, local: Floats, images: Ints) -> Floats:
        """Eq. 18, from the two classifiers' opinions. The tempering changes no answer."""
        logs = self.calibration.apply(whole, local, images)
        offsets = 0 if self.offsets is None else self.offsets
        return log_softmax(self.tempering * (logs + offsets), axis=1)


def fit_model(
    images: Sequence[ArrayLike],
    truth: GroupedLabels,
    side: int | None,
    words: int,
    variant: Variant,
    seed: int,
) -> tuple[CompositionalModel, HeldOutScores]:
    """Sections 3.1 to 3.3 and 3.5; and the log-posteriors of the images that calibrated eq. 18."""
    labels = truth.labels
    observations = observation_stage(images, side, variant.histograms, variant.leaves)
    codebook, scenes = training_scenes(observations, words, variant.bags.temperature, seed)
    splits = trial_splits(truth, seed, CALIBRATION_FOLDS)
    trial = partial(hold_out, scenes, labels, variant=variant, seed=seed)
    held = join_held_out(map_in_turn(trial, splits, "testing on held-out images"))
    indices = np.concatenate([np.flatnonzero(~train) for train in splits])
    calibration, tempering = fit_calibration(held, variant.calibration, truth[indices].weights)
    posterior, shape = _learn(scenes, labels, variant, seed)
    model = CompositionalModel(
        side,
        variant.histograms,
        codebook,
        variant.grouping,
        posterior,
        shape,
        calibration,
        tempering,
        variant.nodes,
        variant.leaves,
    )
    terms = held.whole, held.local, held.images
    if truth.is_uneven:
        scaling = fit_scaling(calibration.apply(*terms), truth[indices], truth.sizes)
        model = replace(model, tempering=scaling.sharpness, offsets=scaling.offsets)
    return model, HeldOutScores(indices, model.log_posterior(*terms), truth[indices])
