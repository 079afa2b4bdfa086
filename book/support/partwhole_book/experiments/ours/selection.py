"""The searches that choose our own methods' designs, by cross-validation on training images.

A record holds ``used``, which marks those images, and ``held_out``, with a line of answers for each
of its ``trials``. The folds share the vocabularies, which see no label.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone

from partwhole.core.arrays import Bools, Ints
from partwhole.fisher_grid.classifier import ObjectClassifier
from partwhole.learning.balanced import kernel_learner, tune_kernels
from partwhole.learning.folds import folds
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import out_of_fold
from partwhole.part_finding.classifier import FindingVariant, PartFindingClassifier
from partwhole_book.experiments.ours.first_design import FIRST_DESIGN, ObjectDesign
from partwhole_book.experiments.ours.objects import SharedKernels
from partwhole_book.experiments.records import class_mean
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.splits import caltech_splits
from partwhole_book.experiments.statistics import answers_difference

FOLDS = 3
STUDIED_SPECIES = 40  # at most, spread evenly over the list, which is every fifth of CUB's


class Simplification(NamedTuple):
    """The channels and terms that leave a design. The grid may take the patches' place."""

    step: str
    dropped: Sequence[str] = ()
    to_grid: bool = False

    def of(self, design: ObjectDesign) -> ObjectDesign:
        """The simpler design."""
        channels = [each for each in design.channels if each.kind not in self.dropped]
        terms = [term for term in design.terms if term not in self.dropped]
        if self.to_grid:
            terms = ["grid" if term == "patches" else term for term in terms]
        return ObjectDesign(tuple(channels), tuple(terms))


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


def studied_birds(run: Run) -> Bools:
    """The fixed split's training images of some of the species."""
    data = run.dataset
    stride = -(-len(data.classes) // STUDIED_SPECIES)
    return (data.labels % stride == 0) & np.asarray(data.fixed_train)


@dataclass(eq=False)
class _Trials:
    """The designs that were tried on the ``used`` images, and their held-out answers."""

    used: Bools
    labels: Ints
    trials: list[dict[str, Any]]
    answers: list[Ints]

    @classmethod
    def on(cls, run: Run, used: Bools) -> Self:
        _, labels = np.unique(run.dataset.labels[used], return_inverse=True)
        return cls(used, labels, [], [])

    def add(self, step: str, answers: Ints, **settings: Any) -> None:
        accuracy = round(class_mean(self.labels, answers), 2)
        self.trials.append({"step": step, **settings, "accuracy": accuracy})
        self.answers.append(answers)

    def outcome(self, run: Run, **parameters: Any) -> Outcome:
        classes = np.unique(run.dataset.labels[self.used]).astype(np.int16)
        sizes = {"classes": len(classes), "images": len(self.labels), "folds": FOLDS}
        arrays = {"used": self.used, "held_out": classes[np.array(self.answers)]}
        return Outcome(sizes | parameters | {"trials": self.trials}, arrays)


def design_names(design: ObjectDesign) -> dict[str, list[str]]:
    """Its channels and its terms, as a record holds them."""
    return {"channels": [each.kind for each in design.channels], "terms": list(design.terms)}


def select_objects(run: Run, estimator: ObjectClassifier) -> Outcome:
    """Simplify ``FIRST_DESIGN`` on the first split's training images.

    Each of the ``SIMPLIFICATIONS`` is tried once, in order, on the design as it then stands. It is
    accepted unless the first design is clearly better: unless the paired 95% interval of that one's
    lead lies above zero. As all are set against the first design, small losses cannot pile up.
    Every design chooses its own weights and penalty on all these images, as its ``fit`` would.
    """
    (split,) = caltech_splits(run, 1)
    tried = _Trials.on(run, split.train)
    truth = GroupedLabels.independent(tried.labels)
    everything = replace(FIRST_DESIGN, terms=(*FIRST_DESIGN.terms, "grid"))
    encoder = clone(estimator).set_params(variant=everything)
    shared = SharedKernels([encoder], run.chosen(split.train), run.seed)

    def answers_of(design: ObjectDesign) -> Ints:
        kernels = shared.of_design(clone(estimator).set_params(variant=design))
        settings = tune_kernels(kernels, truth, estimator.C, run.seed).settings
        splits = folds(tried.labels, FOLDS, run.seed)
        scores = out_of_fold(partial(kernel_learner(kernels, truth), settings), splits)
        return run.predict(np.array(scores))

    chosen = FIRST_DESIGN
    first_answers = answers_of(chosen)
    tried.add("the first design", first_answers, **design_names(chosen), accepted=True)
    for simplification in SIMPLIFICATIONS:
        design = simplification.of(chosen)
        if design == chosen or not design.channels or not design.terms:
            continue
        answers = answers_of(design)
        accepted = not answers_difference(tried.labels, first_answers, answers).positive
        tried.add(simplification.step, answers, **design_names(design), accepted=accepted)
        if accepted:
            chosen = design
    return tried.outcome(run, chosen=design_names(chosen))


def climb_ladder(
    ladder: Mapping[str, FindingVariant], run: Run, estimator: PartFindingClassifier
) -> Outcome:
    """Score each design on the ``studied_birds``, which keep their boxes and points."""
    tried = _Trials.on(run, studied_birds(run))
    labels = tried.labels
    for step, design in ladder.items():
        candidate = clone(estimator).set_params(variant=design)
        representation, vectors = candidate.fit_vectors(run.chosen(tried.used), run.seed)
        answers = np.empty_like(labels)
        for train in folds(labels, FOLDS, run.seed):
            known = GroupedLabels.independent(labels[train])
            head = candidate.fit_head(representation, vectors[train], known, run.seed)
            answers[~train] = run.predict(head.score(vectors[~train]).total)
        tried.add(step, answers, channels=design.channels, root=design.power)
    return tried.outcome(run)
