"""Choosing what the paper leaves open, on the training images of the first split alone."""

from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any

from partwhole.core.arrays import Bools, Floats
from partwhole.ommer.baseline import BagClassifier
from partwhole.ommer.calibration import calibrate
from partwhole.ommer.classifier import CompositionalClassifier
from partwhole.ommer.patches import Histograms
from partwhole.ommer.pipeline import fit_bags, kernel_features, whole_bags
from partwhole.ommer.settings import BagSettings, GroupingSettings, ShapeSettings
from partwhole.ommer.training import held_out_terms
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.search import FOLDS, Result, Search, Trials
from partwhole_book.experiments.settings import changed, configured
from partwhole_book.experiments.splits import prediction_lines, training_images

# Where the searches start, and the other values of each setting, in the order of their steps.
FIRST_HISTOGRAMS = Histograms(
    blur=0.7, strength=2.0, damping=2.0, strength_weight=0.25, colour_weight=0.15
)
HISTOGRAM_STEPS = {"blur": [1.2], "damping": [1.0], "strength_weight": [0.15]}
FIRST_BAGS = BagSettings(temperature=0.02, gamma=1.0, ridge=0.03, sharpness=1.0)
BAG_STEPS = {
    "temperature": [0.01, 0.04],
    "gamma": [0.3, 3.0],
    "ridge": [0.01, 0.1],
    "sharpness": [0.3, 3.0],
}
FIRST_SHAPE = ShapeSettings(
    window=1.0, part_gamma=0.3, whole_gamma=0.05, shift_width=80, ridge=1, sharpness=1
)
SHAPE_STEPS = {
    "whole_gamma": [0.5],
    "part_gamma": [0.1, 1.0],
    "shift_width": [45.0],
    "ridge": [4.0],
    "window": [0.1],
}
GROUPING_STEPS = {"mixture": ["union"]}


def best_of_stage(
    trials: Trials,
    evaluate: Callable[[Any], Result],
    start: Any,
    steps: Mapping[str, Sequence[Any]],
) -> Any:
    """Search one stage's settings, and return the best."""
    search = Search(trials, lambda changes: evaluate(changed(start, changes)), decimals=2)
    search.step(type(start).__name__, vars(start))
    for setting, values in steps.items():
        search.improve(setting, values)
    return changed(start, search.best)


def select_bags(run: Run, estimator: BagClassifier) -> Outcome:
    """The descriptor and the whole-image classifier, by cross-validation."""
    trials = Trials(run, training_images(run))

    def evaluate(histograms: Histograms, bags: BagSettings) -> Result:
        candidate = configured(estimator, {"histograms": histograms, "bags": bags})
        _, scenes = candidate.fit_vectors(run.chosen(trials.used), run.seed)
        features = kernel_features(whole_bags(scenes), bags.gamma)

        def score(train: Bools) -> Floats:
            posterior = fit_bags(list(compress(scenes, train)), trials.labels[train], bags)
            return posterior.log_posterior(features[~train])

        return trials.cross_validate(score, "folds")

    histograms = best_of_stage(
        trials, lambda each: evaluate(each, FIRST_BAGS), FIRST_HISTOGRAMS, HISTOGRAM_STEPS
    )
    best_of_stage(trials, lambda each: evaluate(histograms, each), FIRST_BAGS, BAG_STEPS)
    return trials.outcome(folds=FOLDS)


def select_shape(run: Run, estimator: CompositionalClassifier) -> Outcome:
    """The shape model and the grouping, on one fold: 20 images a class train, and 10 are scored."""
    trials = Trials(run, training_images(run))
    _, scenes = estimator.fit_vectors(run.chosen(trials.used), run.seed)
    train = trials.folds[0]

    def evaluate(grouping: GroupingSettings, shape: ShapeSettings) -> Result:
        variant = changed(estimator.settings, {"grouping": grouping, "shape": shape})
        terms = held_out_terms(scenes, trials.labels, [train], variant, run.seed)
        logs = calibrate(*terms, trials.labels[~train]).apply(*terms)
        (predicted,) = prediction_lines([train], [run.predict(logs)])
        return trials.result(predicted)

    grouping = estimator.settings.grouping
    shape = best_of_stage(trials, lambda each: evaluate(grouping, each), FIRST_SHAPE, SHAPE_STEPS)
    best_of_stage(trials, lambda each: evaluate(each, shape), grouping, GROUPING_STEPS)
    return trials.outcome()
