"""What the records of Ommer's rows say beside their predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from partwhole.core.parallel import spans
from partwhole.ommer.model import CompositionalModel
from partwhole.ommer.representation import LEAF_FINDERS
from partwhole_book.experiments.refit import Trial
from partwhole_book.experiments.run import Outcome, Run


def bag_notes(_: Run, trials: Sequence[Trial]) -> Outcome:
    """The settings of the bag."""
    estimator = trials[0].estimator
    settings = estimator.settings
    parameters = {"words": estimator.words, "histograms": settings.histograms}
    return Outcome(parameters | {"bags": settings.bags}, {})


def _composition_sizes(trials: Sequence[Trial]) -> dict[str, Any]:
    """Three means over the test images. The cache still holds their trees and their evidence."""
    counts = []
    leaves = []
    effective = []
    for trial in trials:
        for span in spans(len(trial.shown), CompositionalModel.in_flight):
            seen = trial.estimator.model_.recognise(trial.shown[span])
            counts.append(np.bincount(seen.chosen.images, minlength=len(seen.scenes)))
            leaves.append((seen.chosen.shares > 0).sum(axis=1))
            squares = np.bincount(seen.chosen.images, seen.evidence.weights**2)
            effective.append(1 / squares[squares > 0])
    values = {
        "compositions_per_image": counts,
        "leaves_per_composition": leaves,
        "effective_centre_weights": effective,
    }
    return {name: round(float(np.concatenate(own).mean()), 2) for name, own in values.items()}


def composition_notes(run: Run, trials: Sequence[Trial]) -> Outcome:
    """The settings of the whole model, each split's calibration, and the compositions' sizes."""
    estimator = trials[0].estimator
    settings = estimator.settings
    parameters = {
        **bag_notes(run, trials).parameters,
        "side": estimator.side,
        "finder": LEAF_FINDERS[settings.leaves].__name__,
        "grouping": settings.grouping,
        "shape": settings.shape,
        "nodes": settings.nodes,
        "training_trees": settings.training_trees,
        "retrained": settings.retrained,
        "calibration": settings.calibration,
        "calibrations": [trial.estimator.model_.head.calibration._asdict() for trial in trials],
        "temperings": [trial.estimator.model_.head.power for trial in trials],
        **_composition_sizes(trials),
    }
    return Outcome(parameters, {})
