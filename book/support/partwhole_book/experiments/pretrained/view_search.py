"""The searches that choose the plain view and the guided design, on training images.

All the designs share the finder's annotated subset, whose labels are not used.
"""

from collections.abc import Callable
from functools import cache

from sklearn.base import clone

from partwhole.core.arrays import Bools, Floats
from partwhole.core.specimen import bare
from partwhole.features.pooling import unit_length
from partwhole.features.views import SIDE
from partwhole.pretrained.classifier import PretrainedClassifier
from partwhole.pretrained.guided import Design, Guided
from partwhole.pretrained.plain import class_tokens
from partwhole_book.experiments.pretrained.controls import FRAMINGS
from partwhole_book.experiments.pretrained.few_shot import FewShotTrials, gram_of
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.search import Result, Search, Trials
from partwhole_book.experiments.settings import Changes, changed
from partwhole_book.experiments.splits import training_images

# CUB's list keeps relatives together. These have its sparrows, swallows and terns.
FIRST_SPECIES = 100
SPECIES = 50
FIRST_DESIGN = Design(
    overview=112, margin=1.2, close=112, share=0.45, overview_weight=0.3, close_weight=0.3,
    parts_weight=0.3,
)  # fmt: skip
_UNWEIGHTED = {"overview_weight": 1, "close_weight": 1, "parts_weight": 1}
# Each setting, with its values. The sizes of the views were fixed beforehand, for their cost.
_WEIGHTS = [(name, (0, 0.1, 0.3, 0.6, 1)) for name in _UNWEIGHTED]
DESIGN_STEPS = (*_WEIGHTS, ("share", (0.3, 0.6)), *_WEIGHTS)
# For the one plain view. The last costs as much as the three guided views.
VIEWS = [{"view": view, "side": SIDE} for view in FRAMINGS] + [
    {"view": "proportional", "side": 280}
]


def look_alikes(run: Run) -> Bools:
    """The training images of the species on which the design is chosen."""
    data = run.dataset
    first = max(min(FIRST_SPECIES, len(data.classes) - SPECIES), 0)
    return (first <= data.labels) & (data.labels < first + SPECIES) & training_images(run)


def guided(run: Run, estimator: PretrainedClassifier) -> Guided:
    """The finder that ``fit`` learns from the whole training set."""
    representation = estimator.fit_representation(run.chosen(training_images(run)), run.seed)
    assert isinstance(representation, Guided)
    return representation


def select_view(run: Run, estimator: PretrainedClassifier) -> Outcome:
    """Of the ``VIEWS`` that show the whole photograph, the best on average over the sizes."""
    trials = FewShotTrials(run, look_alikes(run))
    images = list(map(bare, run.chosen(trials.used)))

    def evaluate(view: Changes) -> Result:
        tokens = class_tokens(estimator.network, images, FRAMINGS[view["view"]], view["side"])
        return trials.evaluate(gram_of(unit_length(tokens)))

    crop, *whole = VIEWS
    trials.add("a crop", crop, evaluate(crop))
    search = Search(trials, evaluate)
    search.step("the whole photograph", *whole)
    return trials.outcome(chosen=search.best)


def best_design(trials: Trials, evaluate: Callable[[Design], Result], start: Design) -> Design:
    """Take the ``DESIGN_STEPS`` in order."""
    search = Search(trials, lambda changes: evaluate(changed(start, changes)))
    search.step("the first design", {})
    for setting, values in DESIGN_STEPS:
        present = getattr(changed(start, search.best), setting)
        search.improve(setting, [value for value in values if value != present])
    return changed(start, search.best)


def select_design(run: Run, estimator: PretrainedClassifier) -> Outcome:
    """Search from the estimator's design, by the mean accuracy over the three sizes."""
    trials = FewShotTrials(run, look_alikes(run))

    @cache
    def blocks(design: Design) -> tuple[Floats, int]:
        representation = guided(run, clone(estimator).set_params(variant=design))
        regions = len(representation.regions)
        return representation.vectors(run.chosen(trials.used)) / design.scales(regions), regions

    def evaluate(design: Design) -> Result:
        unweighted, regions = blocks(changed(design, _UNWEIGHTED))
        return trials.evaluate(gram_of(unweighted * design.scales(regions)))

    return trials.outcome(chosen=best_design(trials, evaluate, estimator.settings))
