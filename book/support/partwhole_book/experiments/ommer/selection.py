"""Choosing what the paper leaves open, on the training images of the first split alone.

The search changes one setting at a time, from a fixed start, and keeps the best value of each.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from partwhole.core.arrays import Bools
from partwhole.learning.folds import folds
from partwhole.ommer.calibration import calibrate
from partwhole.ommer.patches import Histograms
from partwhole.ommer.pipeline import fit_bags, kernel_features, whole_bags
from partwhole.ommer.representation import fit_scenes
from partwhole.ommer.scene import Scene
from partwhole.ommer.settings import BagSettings, GroupingSettings, ShapeSettings, Variant
from partwhole.ommer.training import held_out_terms
from partwhole_book.experiments.ommer.readings import FIRST_READING
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.splits import caltech_splits

Settings = TypeVar("Settings", bound=Any)
FOLDS = 3


def _search(
    start: Settings,
    score: Callable[[Settings], float],
    trials: list[dict[str, Any]],
    **values: Sequence[float | str],
) -> Settings:
    scores: dict[Settings, float] = {}
    for name, others in values.items():
        candidates = [start, *(replace(start, **{name: value}) for value in others)]
        for candidate in candidates:
            if candidate not in scores:
                scores[candidate] = round(100 * score(candidate), 2)
                trial = {"step": type(start).__name__, **vars(candidate)}
                trials.append(trial | {"accuracy": scores[candidate]})
                print(", ".join(f"{key} {value}" for key, value in trials[-1].items()), flush=True)
        start = max(candidates, key=scores.__getitem__)
    return start


def _scenes(run: Run, used: Bools, words: int, variant: Variant, leaves: str | None) -> list[Scene]:
    return fit_scenes(run.chosen(used), None, words, variant, leaves, run.seed)[1]


def select_bags(run: Run, estimator: Any) -> Outcome:
    """The descriptor and the whole-image classifier, by three-fold cross-validation."""
    used = caltech_splits(run, 1)[0].train
    labels = run.dataset.labels[used]
    trials: list[dict[str, Any]] = []

    def score(histograms: Histograms, settings: BagSettings) -> float:
        scenes = _scenes(run, used, estimator.words, Variant(histograms, settings), None)
        features = kernel_features(whole_bags(scenes), settings.gamma)
        predicted = np.empty_like(labels)
        for train in folds(labels, FOLDS, run.seed):
            posterior = fit_bags(list(compress(scenes, train)), labels[train], settings)
            predicted[~train] = run.predict(posterior.log_posterior(features[~train]))
        return float((predicted == labels).mean())

    start = BagSettings(temperature=0.02, gamma=1.0, ridge=0.03, sharpness=1.0)
    histograms = _search(
        Histograms(blur=0.7, strength=2.0, damping=2.0, strength_weight=0.25, colour_weight=0.15),
        lambda candidate: score(candidate, start),
        trials,
        blur=(1.2,),
        damping=(1.0,),
        strength_weight=(0.15,),
    )
    _search(
        start,
        lambda candidate: score(histograms, candidate),
        trials,
        temperature=(0.01, 0.04),
        gamma=(0.3, 3.0),
        ridge=(0.01, 0.1),
        sharpness=(0.3, 3.0),
    )
    return Outcome({"folds": FOLDS, "trials": trials}, {"used": used})


def select_shape(run: Run, estimator: Any) -> Outcome:
    """The first reading's shape model and grouping: 20 images a class teach, and 10 are scored."""
    used = caltech_splits(run, 1)[0].train
    labels = run.dataset.labels[used]
    scenes = _scenes(run, used, estimator.words, Variant(), "curves")
    trials: list[dict[str, Any]] = []

    def score(grouping: GroupingSettings, shape: ShapeSettings) -> float:
        variant = replace(FIRST_READING, grouping=grouping, shape=shape)
        train = folds(labels, FOLDS, run.seed)[0]
        terms = held_out_terms(scenes, labels, [train], variant, run.seed)
        logs = calibrate(*terms, labels[~train]).apply(*terms)
        return float((run.predict(logs) == labels[~train]).mean())

    start = GroupingSettings(mixture="halves")
    shape = _search(
        ShapeSettings(1.0, part_gamma=0.3, whole_gamma=0.05, shift_width=80, ridge=1, sharpness=1),
        lambda candidate: score(start, candidate),
        trials,
        whole_gamma=(0.5,),
        part_gamma=(0.1, 1.0),
        shift_width=(45.0,),
        ridge=(4.0,),
        window=(0.1,),
    )
    _search(start, lambda candidate: score(candidate, shape), trials, mixture=("union",))
    return Outcome({"trials": trials}, {"used": used})
