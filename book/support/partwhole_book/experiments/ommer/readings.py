"""Comparing readings of the hierarchy, on the training images of the first split alone.

A search changes one setting at a time, from a fixed start, and keeps the most accurate value of
each. A tie keeps the present value.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from partwhole.core.arrays import Bools
from partwhole.ommer.settings import GroupingSettings, ShapeSettings, Variant
from partwhole_book.experiments.ommer.validation import FOLDS, Validation
from partwhole_book.experiments.run import Outcome, Run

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

# What each control changes in the model. It then chooses its own ridge and calibration.
CONTROLS: dict[str, dict[str, Any]] = {
    "leaves": {"nodes": "leaves"},
    "clusters": {"nodes": "leaves", "leaves": "clusters"},
    "random_tree": {"grouping.strategy": "random"},
    "no_shift": {"shape.shift_width": np.inf},
    "no_retraining": {"retrained": False},
}
CONTROL_STEPS: Steps = [("shape.ridge", [1.0, 0.3, 0.1]), _CALIBRATION]


def changed(settings: Any, changes: Mapping[str, Any]) -> Any:
    """Nested settings with new values at some dotted places."""
    for place, value in changes.items():
        name, _, inner = place.partition(".")
        new = changed(getattr(settings, name), {inner: value}) if inner else value
        settings = replace(settings, **{name: new})
    return settings


def _value_at(settings: Any, place: str) -> Any:
    for name in place.split("."):
        settings = getattr(settings, name)
    return settings


@dataclass
class _Search:
    """Every comparison made so far. ``right`` says which held-out images a variant names."""

    right: Callable[[Variant], Bools]
    trials: list[dict[str, Any]] = field(default_factory=list)
    answers: list[Bools] = field(default_factory=list)
    known: dict[Variant, Bools] = field(default_factory=dict)

    def _accuracy(self, variant: Variant) -> float:
        if variant not in self.known:
            self.known[variant] = self.right(variant)
        return round(100 * float(self.known[variant].mean()), 2)

    def improve(self, best: Variant, steps: Steps, **tags: str) -> Variant:
        """Take the steps in order. Each lists the present value first."""
        for step, (place, others) in enumerate(steps):
            values = dict.fromkeys([_value_at(best, place), *others])
            candidates = {value: changed(best, {place: value}) for value in values}
            best = max(candidates.values(), key=self._accuracy)
            for value, variant in candidates.items():
                trial = {"step": step, "setting": place, "value": value, "kept": variant == best}
                self.trials.append(tags | trial | {"accuracy": self._accuracy(variant)})
                self.answers.append(self.known[variant])
                print(", ".join(f"{key} {it}" for key, it in self.trials[-1].items()), flush=True)
        return best

    def outcome(self, validation: Validation, **parameters: Any) -> Outcome:
        """``right`` has a row for each trial, and a column for each image that is ``used``."""
        arrays = {"used": validation.used, "right": np.array(self.answers)}
        return Outcome({"folds": FOLDS, "trials": self.trials, **parameters}, arrays)


def select_reading(run: Run, estimator: Any) -> Outcome:
    """The reading of the hierarchy, and the settings of its classifiers."""
    validation = Validation(run, estimator.words)
    search = _Search(validation.right)
    best = search.improve(FIRST_READING, READING_STEPS)
    bag_alone = round(100 * float(validation.bag_is_right(FIRST_READING).mean()), 2)
    return search.outcome(validation, problems=validation.sizes, bag=bag_alone, chosen=best)


def select_controls(run: Run, estimator: Any) -> Outcome:
    """Each control's own ridge and calibration, chosen as the model's were."""
    validation = Validation(run, estimator.words)
    search = _Search(validation.right)
    chosen = {
        name: search.improve(changed(estimator.settings, changes), CONTROL_STEPS, control=name)
        for name, changes in CONTROLS.items()
    }
    return search.outcome(validation, problems=validation.sizes, chosen=chosen)
