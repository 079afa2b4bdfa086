"""The steps from plain Fisher vectors to our method, cross-validated on training images."""

from dataclasses import replace

from sklearn.base import clone

from partwhole.core.arrays import Bools, Floats
from partwhole.learning.groups import GroupedLabels
from partwhole.part_finding.classifier import FindingVariant, PartFindingClassifier
from partwhole.part_finding.representation import COLOUR, SHAPE
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.search import FOLDS, Result, Trials
from partwhole_book.experiments.splits import training_images

STUDIED_SPECIES = 40  # at most, spread evenly over the list, which is every fifth of CUB's
_UNTURNED = replace(SHAPE, turn=False)
_ONE_SCALE = replace(_UNTURNED, scales=_UNTURNED.scales[1:2])
ABLATION = {
    "plain": FindingVariant([_ONE_SCALE], power=False),
    "root": FindingVariant([_ONE_SCALE]),
    "scales": FindingVariant([_UNTURNED]),
    "mirror": FindingVariant([SHAPE]),
    "colour": FindingVariant([SHAPE, COLOUR]),
}


def studied_birds(run: Run) -> Bools:
    """The fixed split's training images of some of the species."""
    stride = -(-len(run.dataset.classes) // STUDIED_SPECIES)
    return (run.dataset.labels % stride == 0) & training_images(run)


def cross_validate_ablation(run: Run, estimator: PartFindingClassifier) -> Outcome:
    """The birds keep their annotations. The folds share the vocabularies, which see no label."""
    trials = Trials(run, studied_birds(run))

    def evaluate(candidate: PartFindingClassifier) -> Result:
        representation, vectors = candidate.fit_vectors(run.chosen(trials.used), run.seed)

        def score(train: Bools) -> Floats:
            truth = GroupedLabels.independent(trials.labels[train])
            head = candidate.fit_head(representation, vectors[train], truth, run.seed)
            return head.score(vectors[~train]).total

        return trials.cross_validate(score, "folds")

    for step, variant in ABLATION.items():
        trials.add(step, vars(variant), evaluate(clone(estimator).set_params(variant=variant)))
    return trials.outcome(folds=FOLDS)
