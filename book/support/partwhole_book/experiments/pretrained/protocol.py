"""The protocol on test images: one and five images a class, and then all the training images.

The finder, which sees no label, is learned once from the whole training set. Test images are bare.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.core.specimen import bare
from partwhole.learning.balanced import PENALTY
from partwhole.learning.folds import shuffled_ranks
from partwhole.learning.groups import GroupedLabels
from partwhole.models.linear import LinearHead, LinearModel
from partwhole.pretrained.classifier import PretrainedClassifier
from partwhole.pretrained.guided import Guided
from partwhole.pretrained.plain import Plain
from partwhole_book.experiments.refit import Trial, milliseconds
from partwhole_book.experiments.run import Outcome, Protocol, Run
from partwhole_book.experiments.splits import Split, prediction_arrays

FEW = (1, 5)  # images a class
FEW_DRAWS = 5
MOST_OF_A_CLASS = 50  # images of Caltech-101


def network_notes(estimator: PretrainedClassifier) -> dict[str, Any]:
    """Which network ran, and how."""
    network = estimator.network
    return {"network": network.identity | network.arithmetic}


def _design(representation: Plain | Guided) -> Any:
    if isinstance(representation, Guided):
        return representation.design
    return {"view": representation.framing, "side": representation.side}


@dataclass(frozen=True)
class Capped:
    """A protocol on at most ``MOST_OF_A_CLASS`` random images of each class, to save time."""

    protocol: Protocol

    def __call__(self, run: Run, estimator: Any) -> Outcome:
        kept = shuffled_ranks(run.dataset.labels, run.seed) < MOST_OF_A_CLASS
        fewer = replace(run, dataset=run.dataset.select(kept))
        return self.protocol(fewer, estimator)._replace(run=fewer)


class _Described(NamedTuple):
    """One split's vectors: of the training images, with their labels, and of the test images."""

    representation: Any
    known: Floats
    labels: Ints
    asked: Floats

    def scores(self, head: LinearHead) -> Floats:
        return head.score(self.asked).total


@dataclass(frozen=True)
class FewAndAll:
    """The few images are drawn from the first split's training set, and asked its test set.

    ``marks`` says whether the training images keep their boxes and points.
    """

    splits: Callable[[Run], list[Split]]
    marks: bool = False

    def _describe(self, run: Run, estimator: Any, train: Bools) -> _Described:
        items = run.chosen(train)
        shown = items if self.marks else list(map(bare, items))
        representation, known = estimator.fit_vectors(shown, run.seed)
        asked = representation.vectors(list(map(bare, run.chosen(~train))))
        return _Described(representation, known, run.dataset.labels[train], asked)

    def __call__(self, run: Run, estimator: PretrainedClassifier) -> Outcome:
        splits = self.splits(run)
        described = [self._describe(run, estimator, split.train) for split in splits]
        first = described[0]
        train = splits[0].train

        def learn(own: _Described, among: Bools | slice = slice(None)) -> LinearHead:
            truth = GroupedLabels.independent(own.labels[among])
            return estimator.fit_head(own.representation, own.known[among], truth, run.seed)

        draws = [(size, number) for size in FEW for number in run.split_numbers(FEW_DRAWS)]
        few = [shuffled_ranks(first.labels, run.seed, number) < size for size, number in draws]
        scores = [first.scores(learn(first, among)) for among in few]
        models = list(map(learn, described))
        scores += map(_Described.scores, described, models)
        runs = [*(Split(str(size), train) for size, _ in draws), *splits]

        representation = first.representation
        timed = estimator.with_model(LinearModel(representation, models[0]), run.dataset.classes)
        parameters = network_notes(estimator) | {
            "C": [model.settings[PENALTY] for model in models],
            "design": _design(representation),
            "length": len(models[0].weights),
            "milliseconds": milliseconds(Trial(timed, ~train, [*map(bare, run.chosen(~train))])),
        }
        return Outcome(parameters, prediction_arrays(runs, list(map(run.predict, scores))))
