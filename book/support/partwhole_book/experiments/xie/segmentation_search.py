"""Choosing what the paper leaves open, by cross-validation on the fixed split's training images."""

from itertools import product

import numpy as np

from partwhole.xie.classifier import PartMatchingClassifier
from partwhole.xie.outline import Segmenter
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.search import FOLDS, Result, Search, Trials
from partwhole_book.experiments.settings import Changes, configured
from partwhole_book.experiments.splits import prediction_lines, training_images
from partwhole_book.experiments.xie.protocol import predict_splits, segment_together

SPECIES = 80
MIDPOINTS = (10.0, 20.0, 40.0)
BACKGROUND_PENALTIES = (0.7, 1.2, 2.0, np.inf)
DISCONTINUITY_PENALTIES = (0.03, 0.1, 0.3, 1.0)
CUT_OFFS = (0.3, 0.45, 0.6, 0.9)


def select_segmentation(run: Run, estimator: PartMatchingClassifier) -> Outcome:
    """The segmentation and its norm. The cut-off cells and the pyramid have their own searches."""
    trials = Trials(run, (run.dataset.labels < SPECIES) & training_images(run))

    def evaluate(changes: Changes) -> Result:
        _, predicted = predict_splits(
            run, configured(estimator, changes), trials.used, trials.folds
        )
        # Each image is held out by one fold, and has -1 in the others' lines.
        return trials.result(prediction_lines(trials.folds, predicted).max(axis=0))

    def segment(search: Search, step: str, candidates: list[Changes]) -> None:
        segment_together(run.chosen(trials.used), [configured(estimator, c) for c in candidates])
        search.step(step, *candidates)

    parts = Search(trials, evaluate)
    grid = product(MIDPOINTS, BACKGROUND_PENALTIES)
    segment(parts, "contours and tau", [vars(Segmenter(middle, tau, 0.0)) for middle, tau in grid])
    etas = [{"discontinuity_penalty": eta} for eta in DISCONTINUITY_PENALTIES]
    segment(parts, "eta", [parts.best | eta for eta in etas])

    cells = [Segmenter(np.inf, tau, 0.0, grabcut=False) for tau in CUT_OFFS]
    segment(Search(trials, evaluate), "cut-off cells", list(map(vars, cells)))

    pyramid = Search(trials, evaluate, {"regions": "pyramid", "groups": 0})
    for per_part in (False, True):
        parts.attempt("parts' norm", {"per_part": per_part})
        pyramid.attempt("pyramid's norm", {"per_part": per_part})
    parts.settle()
    pyramid.settle()
    return trials.outcome(species=SPECIES, folds=FOLDS)
