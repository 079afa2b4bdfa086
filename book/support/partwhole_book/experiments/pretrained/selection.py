"""The searches that choose the plain view and the guided design, on training images.

All the designs share the finder's teachers, whose marks are used and whose labels are not.
"""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone

from partwhole.core.arrays import Bools, Floats
from partwhole.core.specimen import bare
from partwhole.features.pooling import unit_length
from partwhole.features.views import SIDE
from partwhole.pretrained.classifier import PretrainedClassifier
from partwhole.pretrained.guided import Design, Guided
from partwhole.pretrained.plain import class_tokens
from partwhole_book.experiments.pretrained.controls import FRAMINGS
from partwhole_book.experiments.pretrained.protocol import network_notes
from partwhole_book.experiments.pretrained.trials import Trials, gram_of
from partwhole_book.experiments.run import Outcome, Run

# CUB's list keeps relatives together. These have its sparrows, swallows and terns.
FIRST_SPECIES = 100
SPECIES = 50
FIRST_DESIGN = Design(
    overview=112, margin=1.2, close=112, share=0.45, overview_weight=0.3, close_weight=0.3,
    parts_weight=0.3,
)  # fmt: skip
_UNWEIGHTED: dict[str, Any] = {"overview_weight": 1, "close_weight": 1, "parts_weight": 1}
# Each setting, with its values. The sizes of the looks were fixed beforehand, for their cost.
_WEIGHTS = [(name, (0, 0.1, 0.3, 0.6, 1)) for name in _UNWEIGHTED]
QUESTIONS = (*_WEIGHTS, ("share", (0.3, 0.6)), *_WEIGHTS)
# For the one plain look. The last costs as much as the three guided looks.
VIEWS = (*((framing, SIDE) for framing in FRAMINGS), ("proportional", 280))


def look_alikes(run: Run) -> Bools:
    """The training images of the species on which the design is chosen."""
    data = run.dataset
    first = max(min(FIRST_SPECIES, len(data.classes) - SPECIES), 0)
    return (first <= data.labels) & (data.labels < first + SPECIES) & np.asarray(data.fixed_train)


def guided(run: Run, estimator: PretrainedClassifier) -> Guided:
    """The finder that ``fit`` learns from the whole training set."""
    training = run.chosen(np.asarray(run.dataset.fixed_train))
    representation = estimator.fit_representation(training, run.seed)
    assert isinstance(representation, Guided)
    return representation


def select_view(run: Run, estimator: PretrainedClassifier) -> Outcome:
    """Of the ``VIEWS`` that show the whole photograph, the best on average over the sizes."""
    tried = Trials(run, look_alikes(run))
    images = list(map(bare, run.chosen(tried.used)))
    means = {}
    for framing, side in VIEWS:
        tokens = unit_length(class_tokens(estimator.network, images, FRAMINGS[framing], side))
        means[framing, side] = tried.add(f"{framing}, {side}", gram_of(tokens)).mean()
    framing, side = max((each for each in VIEWS if each[0] != "centre"), key=means.__getitem__)
    return tried.outcome(chosen={"view": framing, "side": side}, **network_notes(estimator))


def select_design(run: Run, estimator: PretrainedClassifier) -> Outcome:
    """Settle the ``QUESTIONS`` in turn, each by the mean accuracy over the three sizes.

    If the estimator is the control with fixed places, it chooses its own settings in the same way.
    """
    tried = Trials(run, look_alikes(run))
    steps: list[dict[str, Any]] = []

    @cache
    def blocks(design: Design) -> tuple[Floats, int]:
        representation = guided(run, clone(estimator).set_params(variant=design))
        regions = len(representation.regions)
        return representation.vectors(run.chosen(tried.used)) / design.scales(regions), regions

    def score(name: str, settings: dict[str, Any]) -> Floats:
        design = Design(**settings)
        unweighted, regions = blocks(replace(design, **_UNWEIGHTED))
        gram = gram_of(unweighted * design.scales(regions))
        return tried.add(f"{len(steps)}: {name}", gram).mean(axis=0)

    chosen: dict[str, Any] = vars(FIRST_DESIGN)
    best = score("the first design", chosen)
    steps.append({"setting": None, "value": None, "accepted": True})
    for setting, values in QUESTIONS:
        for value in [each for each in values if each != chosen[setting]]:
            scores = score(f"{setting} = {value}", chosen | {setting: value})
            accepted = bool(scores.mean() > best.mean())
            steps.append({"setting": setting, "value": value, "accepted": accepted})
            if accepted:
                chosen, best = chosen | {setting: value}, scores
    return tried.outcome(steps=steps, chosen=chosen, **network_notes(estimator))
