"""Studies for those who train on their own birds: how many to annotate, and what strangers get.

Both train on two thirds of the ``studied_birds``, and test on the other third, bare. They use none
of CUB's test images.
"""

from typing import Any

import numpy as np

from partwhole.core.arrays import Arrays, Bools, Ints
from partwhole.core.runner import once
from partwhole.core.specimen import bare
from partwhole.data.dataset import Dataset
from partwhole.learning.folds import shuffled_ranks
from partwhole.models.decisions import ACCEPT
from partwhole.models.inputs import SMALLEST_CLASS
from partwhole.part_finding.classifier import PartFindingClassifier
from partwhole_book.experiments.fingerprint import fingerprint, known_images
from partwhole_book.experiments.part_finding.ablation import studied_birds
from partwhole_book.experiments.part_finding.poses import score_poses
from partwhole_book.experiments.refit import Fit, fit_copy
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.search import Trials
from partwhole_book.experiments.splits import training_images

TRAINING_SHARE = 2 / 3
ANNOTATED_IN_A_CLASS = (0.25, 1, 3, 10)  # and then all
OF_AN_UNSEEN_SPECIES = 2  # images
OF_A_KIND_OF_OBJECT = 3  # images
# Caltech-101's birds, and its clutter, which may show anything.
NO_OBJECTS = ("BACKGROUND_Google", "emu", "flamingo", "flamingo_head", "ibis", "pigeon", "rooster")


def _few_of_each(labels: Ints, among: Bools, count: int | Ints, seed: int) -> Bools:
    chosen = among.copy()
    chosen[among] = shuffled_ranks(labels[among], seed) < count
    return chosen


def _train_and_test(run: Run) -> tuple[Bools, Bools]:
    labels = run.dataset.labels
    studied = studied_birds(run)
    sizes = np.bincount(labels[studied])[labels[studied]]
    counts = np.maximum(np.rint(TRAINING_SHARE * sizes), SMALLEST_CLASS)
    train = _few_of_each(labels, studied, counts, run.seed)
    return train, studied & ~train


def _annotation_order(labels: Ints, seed: int) -> Ints:
    """Each image's turn, for someone who annotates one of every class before a second of any."""
    chance = np.random.default_rng(seed).permutation(len(labels))
    return np.argsort(np.lexsort((chance, shuffled_ranks(labels, seed))))


def _with_annotations(run: Run, estimator: Any, train: Bools, count: int) -> Any:
    """The estimator, fitted to the ``train`` images, of which only so many stay annotated."""
    labels = run.dataset.labels[train]
    annotated = _annotation_order(labels, run.seed) < count
    pairs = zip(run.chosen(train), annotated, strict=True)
    items = [item if kept else bare(item) for item, kept in pairs]
    return once(fit_copy, estimator, items, labels)


def vary_annotations(run: Run, estimator: PartFindingClassifier) -> Outcome:
    """The same training images, with ever more of them annotated."""
    train, test = _train_and_test(run)
    species = len(np.unique(run.dataset.labels[train]))
    images = int(train.sum())
    wanted = [int(np.ceil(each * species)) for each in ANNOTATED_IN_A_CLASS]
    counts = [*(count for count in wanted if count < images), images]
    shown = list(map(bare, run.chosen(test)))
    trials = Trials(run, test)
    for count in counts:
        model = _with_annotations(run, estimator, train, count)
        best = run.most_probable(once(model.predict_proba, shown))
        poses = score_poses(run, Fit(model, test, shown))
        trials.add(
            "annotations", {"annotated": count}, trials.result(model.classes_[best], **poses)
        )
    return trials.outcome(species=species, training_images=images, marked=counts)


def _objects(caltech: Dataset, seed: int) -> Dataset:
    is_object = ~np.isin(caltech.classes, NO_OBJECTS)[caltech.labels]
    return caltech.select(_few_of_each(caltech.labels, is_object, OF_A_KIND_OF_OBJECT, seed))


def show_strangers(run: Run, estimator: PartFindingClassifier) -> Outcome:
    """What the fully annotated model says of its own species, of other species, and of objects.

    Each of the three has the arrays ``ids``, ``answers``, ``confidence``, ``familiar`` and
    ``accepted``.
    """
    if run.strangers is None:
        raise ValueError("this study needs a run with strangers")
    data = run.dataset
    train, test = _train_and_test(run)
    model = _with_annotations(run, estimator, train, int(train.sum()))
    others = training_images(run) & ~studied_birds(run)
    unseen = _few_of_each(data.labels, others, OF_AN_UNSEEN_SPECIES, run.seed)
    objects = _objects(run.strangers, run.seed)
    object_images = known_images(objects.images)
    shown = {
        "own": (np.array(data.ids)[test], run.chosen(test)),
        "unseen": (np.array(data.ids)[unseen], run.chosen(unseen)),
        "objects": (np.array(objects.ids), object_images),
    }
    arrays: Arrays = {}
    for kind, (ids, items) in shown.items():
        answers = once(model.answer, list(map(bare, items))) if items else []
        arrays |= {
            f"{kind}_ids": ids,
            f"{kind}_answers": np.array([each.label for each in answers], np.int16),
            f"{kind}_confidence": np.array([each.confidence for each in answers], np.float16),
            f"{kind}_familiar": np.array([each.familiar for each in answers], bool),
            f"{kind}_accepted": np.array([each.decision == ACCEPT for each in answers], bool),
        }
    parameters = {
        "species": len(model.classes_),
        "training_images": int(train.sum()),
        "threshold": model.threshold_,
        "objects_fingerprint": fingerprint(objects, object_images),
    }
    return Outcome(parameters, arrays | {"used": test})
