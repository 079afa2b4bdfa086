"""The designs of our method for objects. All that a run scores share their vectors and kernels."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import Any, NamedTuple

import numpy as np

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.core.keys import digest
from partwhole.core.parallel import map_threads, spans
from partwhole.core.runner import once
from partwhole.features.channels import AnyChannel
from partwhole.fisher_grid.classifier import ObjectClassifier, block_kernels, primal_weights
from partwhole.fisher_grid.representation import fit_vocabulary
from partwhole.learning.balanced import Dual, Kernels, Key, fit_kernels
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.tuning import Settings
from partwhole_book.experiments.experiment import Protocol
from partwhole_book.experiments.fisher_grid.first_design import ComposedRepresentation, terms_of
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.splits import SIDE_SPLITS, caltech_splits, prediction_arrays

IN_FLIGHT = 1024  # test images whose vectors of one channel are in memory at once


def _design(estimator: ObjectClassifier) -> tuple[list[AnyChannel], Sequence[str]]:
    return estimator.channels, terms_of(estimator)


class _Described:
    """One channel of the training images, with every term that any design wants of it."""

    def __init__(
        self, channel: AnyChannel, terms: list[str], images: Sequence[Any], side: Any, seed: int
    ) -> None:
        vocabulary = fit_vocabulary(images, side, seed, channel)
        self.representation = ComposedRepresentation(side, [channel], [vocabulary], terms)
        self.vectors = self.representation.vectors(images)
        self.kernels = once(block_kernels, self.representation, self.vectors)

    def scores(self, images: Sequence[Any], designs: Sequence[dict[Key, Floats]]) -> Floats:
        """What it adds under each design's coefficients: (designs, images, classes)."""
        weights = map_threads(
            lambda own: primal_weights(self.representation, self.vectors, own), designs
        )
        rows_used = [[row for row, own in enumerate(each) if own.any()] for each in weights]
        scores = np.zeros((len(designs), len(images), weights[0].shape[-1]), np.float32)
        for batch in spans(len(images), IN_FLIGHT):
            vectors = self.representation.vectors(images[batch])
            for row in range(vectors.shape[1]):
                widened = vectors[:, row].astype(np.float32)
                for design, own in enumerate(weights):
                    if row in rows_used[design]:
                        scores[design, batch] += widened @ own[row]
        return scores


class SharedKernels:
    """The vectors and Gram matrices of some training images, for all of several designs."""

    def __init__(
        self, designs: Sequence[ObjectClassifier], images: Sequence[Any], seed: int
    ) -> None:
        wanted: dict[AnyChannel, set[str]] = {}
        for channels, terms in map(_design, designs):
            for channel in channels:
                wanted.setdefault(channel, set()).update(terms)
        self.described = {
            channel: _Described(channel, sorted(terms), images, designs[0].side, seed)
            for channel, terms in wanted.items()
        }

    def of_design(self, design: ObjectClassifier) -> Kernels:
        """The kernels, as that design's own ``fit`` would have them."""
        channels, terms = _design(design)
        return {
            (number, term): self.described[channel].kernels[0, term]
            for number, channel in enumerate(channels)
            for term in terms
        }

    def length(self, design: ObjectClassifier) -> int:
        """The number of values that it has for an image."""
        channels, terms = _design(design)
        own = (replace(self.described[each].representation, terms=terms) for each in channels)
        return sum(prod(representation.shape) for representation in own)

    def scores(
        self, designs: Sequence[ObjectClassifier], duals: Sequence[Dual], images: Sequence[Any]
    ) -> Floats:
        """For new images: (designs, images, classes)."""
        scores: Floats = np.array([np.tile(dual.bias, (len(images), 1)) for dual in duals])
        for channel, described in self.described.items():
            coefficients: dict[int, dict[Key, Floats]] = {}
            for index, (design, dual) in enumerate(zip(designs, duals, strict=True)):
                channels, terms = _design(design)
                if channel in channels:
                    scales = {term: dual.scales[channels.index(channel), term] for term in terms}
                    coefficients[index] = {(0, t): s * dual.coefficients for t, s in scales.items()}
            scores[[*coefficients]] += described.scores(images, [*coefficients.values()])
        return scores


class _Scored(NamedTuple):
    """One design on one split."""

    scores: Floats
    settings: Settings
    length: int


def _score_split(
    designs: Sequence[ObjectClassifier], train: list[Any], labels: Ints, test: list[Any], seed: int
) -> list[_Scored]:
    shared = SharedKernels(designs, train, seed)
    truth = GroupedLabels.independent(labels)
    fits = [fit_kernels(shared.of_design(design), truth, design.C, seed) for design in designs]
    duals, settings = zip(*fits, strict=True)
    scores = shared.scores(designs, duals, test)
    return list(map(_Scored, scores, settings, map(shared.length, designs)))


def _scored(run: Run, design: ObjectClassifier, train: Bools) -> _Scored:
    together = {digest(each): each for each in [*run.scratch.get("designs", ()), design]}
    split = run.chosen(train), run.dataset.labels[train], run.chosen(~train)
    scored = once(_score_split, [*together.values()], *split, run.seed)
    return scored[[*together].index(digest(design))]


class SharedDesigns(Protocol):
    """The predictions that a design's ``fit`` would give, and the weights of each split."""

    splits = SIDE_SPLITS

    @staticmethod
    def share_work(run: Run, estimators: Sequence[Any]) -> None:
        run.scratch["designs"] = estimators  # so that the first one's pass serves them all

    def __call__(self, run: Run, estimator: ObjectClassifier) -> Outcome:
        splits = caltech_splits(run, self.splits)
        scored = [_scored(run, estimator, split.train) for split in splits]
        scores, settings, lengths = zip(*scored, strict=True)
        kinds = dict(enumerate(getattr(channel, "kind", "own") for channel in estimator.channels))
        parameters = {
            "terms": terms_of(estimator),
            "weights": [{kinds.get(name, name): own[name] for name in own} for own in settings],
            "length": lengths[0],
        }
        return Outcome(parameters, prediction_arrays(splits, list(map(run.predict, scores))))
