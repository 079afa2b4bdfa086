"""Comparing readings of the hierarchy, on the training images of the first split alone."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import Any

from partwhole.ommer.classifier import CompositionalClassifier
from partwhole.ommer.settings import GroupingSettings, ShapeSettings, Variant
from partwhole_book.experiments.ommer.small_problems import SmallProblems
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.search import Result, Search, Trials
from partwhole_book.experiments.settings import Changes, changed, configured
from partwhole_book.experiments.splits import training_images

# A setting's place in a Variant, such as "shape.ridge", and the values to try.
Steps = Sequence[tuple[str, Sequence[Any]]]

# The most literal choice of nodes, under settings that had only a short search. Models of format 1
# follow it, and the comparison of readings starts from it.
FIRST_READING = Variant(
    grouping=GroupingSettings(gamma=1.0, ridge=0.3, sharpness=0.4, rank=384, mixture="halves"),
    shape=ShapeSettings(
        window=0.1, part_gamma=1.0, whole_gamma=0.05, shift_width=80.0, ridge=1.0, sharpness=1.0
    ),
    nodes="maxima",
    training_trees="seen",
    calibration="repair",
)

_NODES = ("nodes", ["maxima", "maxima and leaves", "all"])
_CALIBRATION = ("calibration", ["none", "offset", "repair"])
READING_STEPS: Steps = [
    _NODES,
    _CALIBRATION,
    ("shape.whole_gamma", [0.0, 0.3]),
    ("shape.ridge", [0.3, 0.1]),
    ("shape.sharpness", [0.3]),
    ("shape.part_gamma", [0.5, 2.0]),
    ("shape.shift_width", [55.0, 120.0]),
    ("shape.window", [3.0]),
    ("grouping.mixture", ["union"]),
    ("training_trees", ["unseen", "unlabelled"]),
    ("grouping.gamma", [0.3, 3.0]),
    ("grouping.ridge", [0.1, 1.5]),
    _NODES,
    _CALIBRATION,
]
CONTROL_STEPS: Steps = [("shape.ridge", [1.0, 0.3, 0.1]), _CALIBRATION]


def best_variant(
    trials: Trials,
    evaluate: Callable[[Variant], Result],
    start: Variant,
    steps: Steps,
    prefix: str = "",
) -> Variant:
    """Take the steps in order. Each tries the present value first, so that a tie keeps it."""
    search = Search(trials, lambda changes: evaluate(changed(start, changes)), decimals=2)
    for setting, others in steps:
        present = attrgetter(setting)(changed(start, search.best))
        values = dict.fromkeys([present, *others])
        search.step(prefix + setting, *({setting: value} for value in values))
    return changed(start, search.best)


def select_reading(run: Run, estimator: CompositionalClassifier) -> Outcome:
    """The reading of the hierarchy, and the settings of its classifiers."""
    trials = SmallProblems(run, training_images(run), estimator.words)
    chosen = best_variant(trials, cache(trials.evaluate), estimator.settings, READING_STEPS)
    bag = trials.evaluate(estimator.settings, bag_alone=True)
    return trials.outcome(bag=round(bag.accuracy, 2), chosen=chosen)


def select_controls(
    controls: Mapping[str, Changes], run: Run, estimator: CompositionalClassifier
) -> Outcome:
    """Each control's own ridge and calibration. Its search starts from the model's."""
    trials = SmallProblems(run, training_images(run), estimator.words)
    evaluate = cache(trials.evaluate)
    of_model = {setting: attrgetter(setting)(estimator.settings) for setting, _ in CONTROL_STEPS}
    chosen = {}
    for name, changes in controls.items():
        start = configured(estimator, {**changes, **of_model}).settings
        chosen[name] = best_variant(trials, evaluate, start, CONTROL_STEPS, f"{name}: ")
    return trials.outcome(chosen=chosen)
