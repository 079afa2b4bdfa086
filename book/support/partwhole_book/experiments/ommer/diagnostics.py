"""What the fitted hierarchies tell of themselves: their calibrations and their compositions."""

from collections.abc import Sequence

import numpy as np

from partwhole.core.parallel import spans
from partwhole.ommer.model import CompositionalModel
from partwhole_book.experiments.refit import Fit
from partwhole_book.experiments.run import Outcome, Run


def _composition_sizes(fits: Sequence[Fit]) -> dict[str, float]:
    """Three means over the test images. The cache still holds their trees and their evidence."""
    counts = []
    leaves = []
    effective = []
    for fit in fits:
        for span in spans(len(fit.shown), CompositionalModel.in_flight):
            seen = fit.estimator.model_.recognise(fit.shown[span])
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


def diagnose(_: Run, fits: Sequence[Fit]) -> Outcome:
    """Each split's calibration, and the compositions' sizes."""
    heads = [fit.estimator.model_.head for fit in fits]
    parameters = {
        "calibrations": [head.calibration._asdict() for head in heads],
        "temperings": [head.power for head in heads],
    }
    return Outcome(parameters | _composition_sizes(fits), {})
