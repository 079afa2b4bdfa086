"""What our low-rank first posterior costs, in problems small enough for the exact one."""

from collections.abc import Sequence

from partwhole.ommer.classifier import CompositionalClassifier
from partwhole.ommer.hierarchy import Tree
from partwhole_book.experiments.ommer.small_problems import SmallProblems
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.settings import changed
from partwhole_book.experiments.splits import training_images


def _maxima(trees: Sequence[Tree]) -> set[tuple[int, int]]:
    return {(image, node) for image, tree in enumerate(trees) for node in tree.local_maxima()}


def compare_ranks(run: Run, estimator: CompositionalClassifier) -> Outcome:
    """The maxima and the accuracy under an exact first posterior, and under Nystrom's.

    The lower rank gives a problem's classes only as many landmarks each as the full run has.
    """
    trials = SmallProblems(run, training_images(run), estimator.words)
    model = estimator.settings
    rank = model.grouping.rank or 0
    lower_rank = round(rank / len(trials.problems))
    variants = {
        "exact": changed(model, {"grouping.rank": None}),
        "same rank": model,
        "same landmarks a class": changed(model, {"grouping.rank": lower_rank}),
    }
    for name, variant in variants.items():
        for nodes in dict.fromkeys([model.nodes, "maxima"]):
            changes = {"nodes": nodes}
            trials.add(name, changes, trials.evaluate(changed(variant, changes)))
    variants["random trees"] = changed(model, {"grouping.strategy": "random"})
    maxima = {name: _maxima(trials.trees(variant)) for name, variant in variants.items()}
    exact = maxima.pop("exact")
    shares = {name: len(exact & found) / len(exact) for name, found in maxima.items()}
    return trials.outcome(ranks=[rank, lower_rank], share_of_exact_found=shares)
