"""Choosing what the paper leaves open, by cross-validation on the fixed split's training images."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone

from partwhole.learning.folds import folds
from partwhole.xie.classifier import MatchingVariant, PartMatchingClassifier
from partwhole.xie.outline import Segmenter
from partwhole_book.experiments.records import class_mean
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.xie.protocol import predict_splits, segment_together

SPECIES = 80
FOLDS = 3
MIDPOINTS = (10.0, 20.0, 40.0)
BACKGROUND_PENALTIES = (0.7, 1.2, 2.0, np.inf)
DISCONTINUITY_PENALTIES = (0.03, 0.1, 0.3, 1.0)
CUT_OFFS = (0.3, 0.45, 0.6, 0.9)


def segmented_by(
    estimator: PartMatchingClassifier, segmenter: Segmenter, per_part: bool = True
) -> PartMatchingClassifier:
    """The estimator with another segmentation."""
    variant = MatchingVariant(
        per_part=per_part,
        midpoint=segmenter.midpoint,
        discontinuity_penalty=segmenter.discontinuity_penalty,
        grabcut=segmenter.grabcut,
    )
    changes = {"background_penalty": segmenter.background_penalty, "variant": variant}
    return clone(estimator).set_params(**changes)


def select(run: Run, estimator: PartMatchingClassifier) -> Outcome:
    """Search one group of settings at a time."""
    data = run.dataset
    used = (data.labels < SPECIES) & np.asarray(data.fixed_train)
    labels = data.labels[used]
    trains = folds(labels, FOLDS, run.seed)
    trials: list[dict[str, Any]] = []

    def score(step: str, candidate: PartMatchingClassifier, **settings: Any) -> float:
        predicted = np.empty_like(labels)
        _, answers = predict_splits(run, candidate, used, trains)
        for train, own in zip(trains, answers, strict=True):
            predicted[~train] = own
        accuracy = class_mean(labels, predicted)
        trials.append({"step": step, **settings, "accuracy": round(accuracy, 2)})
        return accuracy

    def best(step: str, segmenters: list[Segmenter]) -> Segmenter:
        candidates = {each: segmented_by(estimator, each) for each in segmenters}
        segment_together(run.chosen(used), list(candidates.values()))
        return max(segmenters, key=lambda each: score(step, candidates[each], **vars(each)))

    grid = product(MIDPOINTS, BACKGROUND_PENALTIES)
    chosen = best("contours and tau", [Segmenter(midpoint, tau, 0.0) for midpoint, tau in grid])
    chosen = best(
        "eta", [replace(chosen, discontinuity_penalty=eta) for eta in DISCONTINUITY_PENALTIES]
    )
    best("cut-off cells", [Segmenter(np.inf, tau, 0.0, grabcut=False) for tau in CUT_OFFS])
    for per_part in (False, True):
        score("parts' norm", segmented_by(estimator, chosen, per_part), per_part=per_part)
        variant = MatchingVariant("pyramid", per_part=per_part)
        pyramid = clone(estimator).set_params(groups=0, variant=variant)
        score("pyramid's norm", pyramid, per_part=per_part)
    return Outcome({"species": SPECIES, "folds": FOLDS, "trials": trials}, {"used": used})
