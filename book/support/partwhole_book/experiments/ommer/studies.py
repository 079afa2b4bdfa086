"""Evidence for the paper's claims that are not a score."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve

from partwhole.core.arrays import Arrays, Bools, Floats, Ints
from partwhole.core.parallel import spans
from partwhole.core.resizing import resize_stage
from partwhole.core.runner import collect, once
from partwhole.learning.folds import shuffled_ranks
from partwhole.learning.kernels import gaussian_kernel
from partwhole.ommer.classifier import CompositionalClassifier
from partwhole.ommer.discriminant import Discriminants, fit_discriminants
from partwhole.ommer.hierarchy import Tree
from partwhole.ommer.pipeline import (
    all_leaves,
    compose,
    kernel_features,
    local_maxima,
    top_down,
    whole_bags,
)
from partwhole.ommer.representation import (
    SceneRepresentation,
    leaf_stage,
)
from partwhole.ommer.scene import Scene
from partwhole.ommer.settings import BagSettings, GroupingSettings, Variant
from partwhole.ommer.shape import sum_by_image
from partwhole.ommer.training import grouping_posterior, training_trees
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.search import Trials
from partwhole_book.experiments.splits import SIDE_SPLITS, caltech_splits, training_images

FEW_TEST_IMAGES = 6  # of each class
QUERIES_AT_ONCE = 4096
SATURATED = np.log(999)  # log-odds


class _FirstSplit(NamedTuple):
    """The estimator's stages on the first split's training images, as far as their trees."""

    train: Bools
    labels: Ints
    settings: Variant
    representation: SceneRepresentation
    scenes: list[Scene]
    trees: list[Tree]


def _first_split(run: Run, estimator: CompositionalClassifier) -> _FirstSplit:
    train = training_images(run)
    labels = run.dataset.labels[train]
    settings = estimator.settings
    representation, scenes = estimator.fit_vectors(run.chosen(train), run.seed)
    trees = training_trees(scenes, labels, settings, run.seed)
    return _FirstSplit(train, labels, settings, representation, scenes, trees)


def sparseness(run: Run, estimator: CompositionalClassifier) -> Outcome:
    """Figure 6b: the share of each image's patches that its base compositions use."""
    found = collect(leaf_stage(resize_stage(run.items, estimator.side), estimator.side), "curves")
    on_curves = [(image["masks"] % (1 << int(image["curves"])) > 0).mean() for image in found]
    arrays = {
        "curves": np.array(on_curves, np.float16),
        "leaves": np.array([(image["masks"] > 0).mean() for image in found], np.float16),
        "tested": np.array([~split.train for split in caltech_splits(run, SIDE_SPLITS)]),
    }
    return Outcome({}, arrays)


def _branches(trees: Sequence[Tree]) -> Ints:
    """How many of each tree's merges join two leaves. A chain has one."""
    counts = [sum((a | b).bit_count() == 2 for a, b in tree.merges) for tree in trees]
    return np.array(counts, np.uint8)


def _nodes(
    scenes: Sequence[Scene], truth: Ints, posterior: Discriminants, settings: GroupingSettings
) -> Arrays:
    """Each node's size and its posterior of the true class, and what each merge adds to that."""
    trees = top_down(scenes, posterior, settings)
    nodes = [(image, mask) for image, tree in enumerate(trees) for mask in tree.scores]
    found = compose(scenes, [tree.shares([*tree.scores]) for tree in trees], settings)
    logs = posterior.log_posterior(kernel_features(found.bags, settings.gamma))
    of_truth = logs[np.arange(len(logs)), truth[found.images]]
    at = dict(zip(nodes, of_truth, strict=True))
    gains = [
        at[image, first | second] - (at[image, first] + at[image, second]) / 2
        for image, tree in enumerate(trees)
        for first, second in tree.merges
    ]
    return {
        "leaves": (found.shares > 0).sum(axis=1, dtype=np.uint8),
        "posterior": np.exp(of_truth).astype(np.float16),
        "right": logs.argmax(axis=1) == truth[found.images],
        "gain": np.array(gains, np.float16),
        "branches": _branches(trees),
    }


def levels(run: Run, estimator: CompositionalClassifier) -> Outcome:
    """The true class's posterior at every node, for a few test images of each class.

    ``saturated`` is the share of the training trees' local maxima whose posterior is all but one.
    """
    split = _first_split(run, estimator)
    labels = run.dataset.labels
    test = ~split.train
    test[~split.train] = shuffled_ranks(labels[~split.train], run.seed) < FEW_TEST_IMAGES
    scenes = split.representation.vectors(run.chosen(test))
    grouping = split.settings.grouping
    posterior = grouping_posterior(split.scenes, split.trees, split.labels, split.settings)
    arrays = {"asked": test, "training_branches": _branches(split.trees)}
    for strategy in ("greedy", "random"):
        found = once(_nodes, scenes, labels[test], posterior, replace(grouping, strategy=strategy))
        arrays |= {f"{strategy}_{name}": values for name, values in found.items()}
    scores = [tree.scores[node] for tree in split.trees for node in tree.local_maxima()]
    return Outcome({"saturated": float((np.array(scores) > SATURATED).mean())}, arrays)


Classifying = BagSettings | GroupingSettings


def _joint_scores(train: Floats, labels: Ints, test: Floats, settings: Classifying) -> Floats:
    """One kernel regression on all the classes' indicators: optimal scoring, without the pairs."""
    gram = gaussian_kernel(train, train)
    gram.flat[:: len(gram) + 1] += settings.ridge
    targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    targets /= targets.mean(axis=0)  # equal priors
    weights = solve(gram.T, targets - 1, assume_a="pos", overwrite_a=True, check_finite=False)
    batches = (test[span] for span in spans(len(test), QUERIES_AT_ONCE))
    return np.vstack([gaussian_kernel(batch, train) @ weights for batch in batches])


def _pairwise_scores(train: Floats, labels: Ints, test: Floats, settings: Classifying) -> Floats:
    return fit_discriminants(train, labels, settings.ridge, settings.sharpness).log_posterior(test)


def joint(run: Run, estimator: CompositionalClassifier) -> Outcome:
    """Pairs against one joint classifier, on whole bags and on compositions, in the first split.

    Both get the kernel and ridge that were chosen for the pairs. The composition classifiers label
    a test image by the sum of their scores for its leaves.
    """
    split = _first_split(run, estimator)
    trials = Trials(run, ~split.train)
    scenes = split.representation.vectors(run.chosen(trials.used))
    chosen = local_maxima(split.scenes, split.trees, split.settings.grouping)
    leaves = all_leaves(scenes, split.settings.grouping)

    def benchmark(
        step: str, settings: Classifying, train: tuple[Floats, Ints], test: tuple[Floats, Ints]
    ) -> None:
        """``train`` has bags with their labels, and ``test`` has bags with their images."""
        (train_bags, labels), (test_bags, images) = train, test
        samples = kernel_features(train_bags, settings.gamma)
        queries = kernel_features(test_bags, settings.gamma)
        for kind, classify in (("pairs", _pairwise_scores), ("joint", _joint_scores)):
            started = time.process_time()
            scores = classify(samples, labels, queries, settings)
            seconds = time.process_time() - started
            result = trials.result(run.predict(sum_by_image(scores, images, len(scenes))))
            trial = trials.add(step, {"count": len(samples), "classifier": kind}, result)
            trial["processor_seconds"] = round(seconds, 1)

    wholes = whole_bags(split.scenes), split.labels
    benchmark(
        "whole bags", split.settings.bags, wholes, (whole_bags(scenes), np.arange(len(scenes)))
    )
    parts = chosen.bags, split.labels[chosen.images]
    benchmark("compositions", split.settings.grouping, parts, (leaves.bags, leaves.images))
    return trials.outcome()
