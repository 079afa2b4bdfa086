"""The search that simplifies the first design, on the first split's training images."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sklearn.base import clone

from partwhole.fisher_grid.classifier import ObjectClassifier
from partwhole.learning.balanced import kernel_learner, tune_kernels
from partwhole.learning.groups import GroupedLabels
from partwhole_book.experiments.fisher_grid.first_design import FIRST_DESIGN, ObjectDesign
from partwhole_book.experiments.fisher_grid.shared_kernels import SharedKernels
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.search import FOLDS, Result, Search, Trials
from partwhole_book.experiments.settings import Changes
from partwhole_book.experiments.splits import training_images
from partwhole_book.experiments.statistics import mean_gap

CHANNELS = {channel.kind: channel for channel in FIRST_DESIGN.channels}


class Simplification(NamedTuple):
    """The channels and terms that leave a design. The grid may take the patches' place."""

    step: str
    dropped: Sequence[str] = ()
    to_grid: bool = False

    def of(self, design: Changes) -> Changes:
        """The simpler design. Both have their channels and their terms by name."""
        channels = [kind for kind in design["channels"] if kind not in self.dropped]
        terms = [term for term in design["terms"] if term not in self.dropped]
        if self.to_grid:
            terms = ["grid" if term == "patches" else term for term in terms]
        return {"channels": channels, "terms": terms}


# The costliest first: what needs curves, then what is long or slow to describe.
SIMPLIFICATIONS = (
    Simplification("without the leaves", ["leaves"]),
    Simplification("the grid in place of the patches", to_grid=True),
    Simplification("without any local term", ["leaves", "patches", "grid"]),
    Simplification("without the edges channel", ["edges"]),
    Simplification("without the unsigned channel", ["unsigned"]),
    Simplification("without the shape channel", ["shape"]),
    Simplification("without the colour channel", ["colour"]),
    Simplification("without the whole image", ["whole"]),
)


def simplify(run: Run, estimator: ObjectClassifier) -> Outcome:
    """Try each of the ``SIMPLIFICATIONS`` once, in order, on the design as it then stands.

    It is kept unless the first design is clearly better: unless the paired 95% interval of that
    one's lead lies above zero. As all are set against the first design, small losses cannot pile
    up. Every design chooses its own weights and penalty on all these images, as its ``fit`` would.
    The folds share the vocabularies, which see no label.
    """
    trials = Trials(run, training_images(run))
    truth = GroupedLabels.independent(trials.labels)

    def candidate(channels: Sequence[str], terms: Sequence[str]) -> ObjectClassifier:
        design = ObjectDesign(tuple(CHANNELS[kind] for kind in channels), tuple(terms))
        return clone(estimator).set_params(variant=design)

    everything = candidate([*CHANNELS], [*FIRST_DESIGN.terms, "grid"])
    shared = SharedKernels([everything], run.chosen(trials.used), run.seed)

    def evaluate(design: Changes) -> Result:
        kernels = shared.of_design(candidate(**design))
        settings = tune_kernels(kernels, truth, estimator.C, run.seed).settings
        return trials.cross_validate(partial(kernel_learner(kernels, truth), settings))

    def is_no_worse(result: Result) -> bool:
        first = trials.results[0]
        return not mean_gap(first.lines["class_scores"] - result.lines["class_scores"]).positive

    search = Search(trials, evaluate)
    search.step("the first design", {"channels": [*CHANNELS], "terms": [*FIRST_DESIGN.terms]})
    for simplification in SIMPLIFICATIONS:
        design = simplification.of(search.best)
        if design != search.best and all(design.values()):
            search.step(simplification.step, design, accept=is_no_worse)
    return trials.outcome(folds=FOLDS, chosen=search.best)
