"""Studies for those who train on their own birds: how many marks to make, and what strangers get.

Both learn from two thirds of the ``studied_birds``, and are asked about the other third, bare. They
use none of CUB's test images.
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
from partwhole_book.experiments.ours.notes import score_poses
from partwhole_book.experiments.ours.selection import studied_birds
from partwhole_book.experiments.refit import Trial, fit_copy
from partwhole_book.experiments.run import Outcome, Run

LEARNED_SHARE = 2 / 3
MARKED_IN_A_CLASS = (0.25, 1, 3, 10)  # and then all
OF_AN_UNSEEN_SPECIES = 2  # images
OF_A_KIND_OF_OBJECT = 3  # images
# Caltech-101's birds, and its clutter, which may show anything.
NO_OBJECTS = ("BACKGROUND_Google", "emu", "flamingo", "flamingo_head", "ibis", "pigeon", "rooster")


def _few_of_each(labels: Ints, among: Bools, count: int | Ints, seed: int) -> Bools:
    chosen = among.copy()
    chosen[among] = shuffled_ranks(labels[among], seed) < count
    return chosen


def _learned_and_held(run: Run) -> tuple[Bools, Bools]:
    labels = run.dataset.labels
    studied = studied_birds(run)
    sizes = np.bincount(labels[studied])[labels[studied]]
    counts = np.maximum(np.rint(LEARNED_SHARE * sizes), SMALLEST_CLASS)
    learned = _few_of_each(labels, studied, counts, run.seed)
    return learned, studied & ~learned


def _marking_order(labels: Ints, seed: int) -> Ints:
    """Each image's turn, for someone who marks one of every class before a second of any."""
    chance = np.random.default_rng(seed).permutation(len(labels))
    return np.argsort(np.lexsort((chance, shuffled_ranks(labels, seed))))


def _with_marks(run: Run, estimator: Any, learned: Bools, count: int) -> Any:
    """The estimator, fitted to the ``learned`` images, of which only so many keep their marks."""
    labels = run.dataset.labels[learned]
    marked = _marking_order(labels, run.seed) < count
    pairs = zip(run.chosen(learned), marked, strict=True)
    items = [item if kept else bare(item) for item, kept in pairs]
    return once(fit_copy, estimator, items, labels)


def vary_marks(run: Run, estimator: PartFindingClassifier) -> Outcome:
    """The same training images, with ever more of them marked.

    ``held_out``, ``overlaps`` and ``errors`` have a line for each count in ``marked``, over the
    images that ``used`` marks.
    """
    learned, held = _learned_and_held(run)
    species = len(np.unique(run.dataset.labels[learned]))
    images = int(learned.sum())
    wanted = [int(np.ceil(each * species)) for each in MARKED_IN_A_CLASS]
    counts = [*(count for count in wanted if count < images), images]
    shown = list(map(bare, run.chosen(held)))
    lines = []
    for count in counts:
        model = _with_marks(run, estimator, learned, count)
        best = run.most_probable(once(model.predict_proba, shown))
        answers = model.classes_[best].astype(np.int16)
        lines.append({"held_out": answers} | score_poses(run, Trial(model, held, shown)))
    arrays = {name: np.array([line[name] for line in lines]) for name in lines[0]}
    parameters = {"species": species, "training_images": images, "marked": counts}
    return Outcome(parameters, arrays | {"used": held})


def _objects(caltech: Dataset, seed: int) -> Dataset:
    is_object = ~np.isin(caltech.classes, NO_OBJECTS)[caltech.labels]
    return caltech.select(_few_of_each(caltech.labels, is_object, OF_A_KIND_OF_OBJECT, seed))


def show_strangers(run: Run, estimator: PartFindingClassifier) -> Outcome:
    """What the fully marked model says of its own species, of other species, and of objects.

    Each of the three has the arrays ``ids``, ``answers``, ``confidence``, ``familiar`` and
    ``accepted``.
    """
    if run.strangers is None:
        raise ValueError("this row needs a run with strangers")
    data = run.dataset
    learned, held = _learned_and_held(run)
    model = _with_marks(run, estimator, learned, int(learned.sum()))
    others = np.asarray(data.fixed_train) & ~studied_birds(run)
    unseen = _few_of_each(data.labels, others, OF_AN_UNSEEN_SPECIES, run.seed)
    objects = _objects(run.strangers, run.seed)
    object_images = known_images(objects.images)
    shown = {
        "own": (np.array(data.ids)[held], run.chosen(held)),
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
        "training_images": int(learned.sum()),
        "threshold": model.threshold_,
        "objects_fingerprint": fingerprint(objects, object_images),
    }
    return Outcome(parameters, arrays | {"used": held})
