"""What our low-rank first posterior costs, in problems small enough for the exact one."""

from collections.abc import Sequence

import numpy as np

from partwhole.ommer.classifier import CompositionalClassifier
from partwhole.ommer.hierarchy import Tree
from partwhole_book.experiments.ommer.readings import changed
from partwhole_book.experiments.ommer.validation import FOLDS, Validation
from partwhole_book.experiments.run import Outcome, Run


def _maxima(trees: Sequence[Tree]) -> set[tuple[int, int]]:
    return {(image, node) for image, tree in enumerate(trees) for node in tree.local_maxima()}


def compare_ranks(run: Run, estimator: CompositionalClassifier) -> Outcome:
    """The maxima and the held-out answers under an exact first posterior, and under Nystrom's.

    The lower rank gives a problem's classes only as many landmarks each as the full run has.
    """
    validation = Validation(run, estimator.words)
    model = estimator.settings
    rank = model.grouping.rank or 0
    lower_rank = round(rank / len(validation.problems))
    variants = {
        "exact": changed(model, {"grouping.rank": None}),
        "same rank": model,
        "same landmarks a class": changed(model, {"grouping.rank": lower_rank}),
    }
    trials = [
        {"posterior": name, "nodes": nodes}
        for name in variants
        for nodes in dict.fromkeys([model.nodes, "maxima"])
    ]
    right = [
        validation.right(changed(variants[trial["posterior"]], {"nodes": trial["nodes"]}))
        for trial in trials
    ]
    variants["random trees"] = changed(model, {"grouping.strategy": "random"})
    maxima = {name: _maxima(validation.trees(variant)) for name, variant in variants.items()}
    exact = maxima.pop("exact")
    parameters = {
        "folds": FOLDS,
        "problems": validation.sizes,
        "ranks": [rank, lower_rank],
        "share_of_exact_found": {
            name: len(exact & found) / len(exact) for name, found in maxima.items()
        },
        "trials": trials,
    }
    return Outcome(parameters, {"used": validation.used, "right": np.array(right)})
