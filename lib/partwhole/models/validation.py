"""Cross-validation of any of the classifiers, which repeats only the work that it must.

``sharing`` says for each method what its folds have in common. The images' classes never are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import clone

from partwhole.core.arrays import Bools, Floats, Ints
from partwhole.core.errors import InputError
from partwhole.core.parallel import map_in_turn, workers
from partwhole.core.specimen import Specimen
from partwhole.learning.calibration import fit_scaling
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import FOLDS
from partwhole.models.base import SMALLEST_CLASS, ImageClassifier, check_independent, image_list
from partwhole.models.decisions import Decisions
from partwhole.models.estimate import Estimate
from partwhole.models.linear import Judged, LinearClassifier, RegionPicture
from partwhole.models.misfiles import likely_misfiled, rank_suspects
from partwhole.part_finding.classifier import PartFindingClassifier
from partwhole.part_finding.representation import bare, has_points
from partwhole.pretrained.classifier import PretrainedClassifier
from partwhole.xie.classifier import PartMatchingClassifier

CURVE_SHARES = (0.25, 0.5, 0.75)  # of a fold's training groups
_LEAST_POSTERIOR = 1e-12

# Learns from these of a fold's training images. Returns the model, and its view of the held-out.
_Learner = Callable[[Bools], tuple[Any, Judged]]


class CurvePoint(NamedTuple):
    """The mean number of independent training images in a class, and what they achieve."""

    images: float
    estimate: Estimate


def _calibrated(scores: Floats, truth: GroupedLabels) -> Floats:
    return softmax(fit_scaling(scores, truth).sharpness * scores, axis=1)


@dataclass(frozen=True, eq=False)
class Validation:
    """Each image's answer, from a model that has learned neither from it nor from its group.

    Attributes
    ----------
    classes : (classes,) array
    truth : GroupedLabels
        ``truth.labels`` has the index of each image's class, and ``truth.groups`` its group.
    folds : (images,) int array
        The fold that held each image out.
    region_scores : (images, regions, classes) array
        What each region adds to each class's score. The compositional model has one region, and
        its scores are log-posteriors.
    familiarity : (images,) array
    curve : list of CurvePoint
        By rising size. The last is for whole folds.
    asked : list
        Each image, as it was shown to the model.
    models : list
        Each fold's estimator. A linear one's confidence is not calibrated.
    """

    classes: NDArray[Any]
    truth: GroupedLabels
    folds: Ints
    region_scores: Floats
    familiarity: Floats
    curve: list[CurvePoint]
    asked: list[Any]
    models: list[Any]

    @property
    def labels(self) -> Ints:
        """The index of each image's class."""
        return self.truth.labels

    @property
    def scores(self) -> Floats:
        """Each image's score for each class."""
        return self.region_scores.sum(axis=1, dtype=float)

    @cached_property
    def posteriors(self) -> Floats:
        """The scores as probabilities."""
        return _calibrated(self.scores, self.truth)

    @cached_property
    def answers(self) -> Ints:
        """The index of the class that each image was given."""
        return self.scores.argmax(axis=1)

    @property
    def estimate(self) -> Estimate:
        """The accuracy, with its interval and the confusions."""
        return self.curve[-1].estimate

    @cached_property
    def decisions(self) -> Decisions:
        """Which answers would have been accepted, and how often those were right."""
        return Decisions.of_held_out(self.posteriors, self.familiarity, self.truth)

    @cached_property
    def is_misfiled(self) -> Bools:
        """Whether an image's label is more likely a slip than not."""
        return likely_misfiled(self.posteriors, self.truth)

    @property
    def part_regions(self) -> range:
        """The regions that are parts or places of an object. Some methods have none."""
        model = self.models[0]
        return model._part_regions() if isinstance(model, LinearClassifier) else range(0)

    def mistakes(self) -> Ints:
        """The images that were named wrongly, from the one whose own class lay farthest behind."""
        scores = self.scores
        behind = scores.max(axis=1) - scores[np.arange(len(scores)), self.labels]
        wrong = np.flatnonzero(self.answers != self.labels)
        return wrong[np.argsort(-behind[wrong], kind="stable")]

    def suspects(self) -> Ints:
        """The mistakes that are likeliest to be misfiled images, in that order."""
        return rank_suspects(self.posteriors, self.truth)

    def picture(self, image: int) -> RegionPicture:
        """An image's regions, as the model that held it out placed them."""
        with workers(1):
            picture: RegionPicture = self.models[self.folds[image]]._picture(self.asked[image])
        return picture


def sharing(estimator: ImageClassifier) -> str:
    """What the folds of this method have in common, in words."""
    if isinstance(estimator, PartFindingClassifier):
        return (
            "The folds share nothing: each learns its own finder, vocabularies and classifier. "
            "Held-out images are shown bare, without their boxes and points."
        )
    if isinstance(estimator, PretrainedClassifier):
        return (
            "The folds share the frozen network. Each learns its own classifier and, from marks, "
            "its own finder. Held-out images are shown bare."
        )
    if isinstance(estimator, PartMatchingClassifier):
        return (
            "The folds share the codebook and the groups of parts, which are learned once from all "
            "the images and their marks, without their classes. Held-out images keep their boxes "
            "and points, since this method always needs them."
        )
    if isinstance(estimator, LinearClassifier):
        return (
            "The folds share the vocabularies, which are learned once from all the images, without "
            "their classes. Each fold learns its own classifier."
        )
    return "The folds share nothing that is learned: each has its own codebook and classifiers."


def _deal(classes: NDArray[Any], truth: GroupedLabels, folds: int | None, seed: int) -> Ints:
    """Each image's fold. Every fold must leave enough of each class to learn from."""
    size = int(truth.sizes.min())
    smallest = f"{classes.tolist()[truth.sizes.argmin()]!r} has {size}"
    if np.bincount(truth.labels).min() <= SMALLEST_CLASS:
        raise InputError(f"to hold one out, a class needs {SMALLEST_CLASS + 1} images: {smallest}")
    check_independent(classes, truth, SMALLEST_CLASS + 1)
    fewest = max(2, -(-size // (size - SMALLEST_CLASS)))
    count = min(FOLDS, size) if folds is None else folds
    if not fewest <= count <= size:
        raise InputError(
            f"{smallest} independent images, so use from {fewest} to {size} folds, not {count}"
        )
    dealt = np.unique(truth.deal(count, seed), return_inverse=True)[1]
    if any(truth[dealt != fold].sizes.min() < SMALLEST_CLASS for fold in np.unique(dealt)):
        raise InputError(
            f"with whole groups held out, a fold leaves under {SMALLEST_CLASS} groups of some "
            "class to learn from; use more folds, or add groups"
        )
    return dealt


def _thinned(train: Bools, truth: GroupedLabels, share: float, seed: int) -> Bools:
    """A share of each class's training groups. A smaller share is part of a larger one."""
    own = truth[train]
    kept = np.maximum(np.rint(share * own.sizes), SMALLEST_CLASS)
    thinned = train.copy()
    thinned[train] = own.group_ranks(seed) < kept[own.labels]
    return thinned


def learns_finder(estimator: Any, items: Sequence[Any]) -> bool:
    """Whether it learns from the items' marks to find what a new image will not have marked."""
    if isinstance(estimator, PretrainedClassifier):
        return any(isinstance(item, Specimen) for item in items)
    return isinstance(estimator, PartFindingClassifier)


class _Learners:
    """For each fold, a learner that has done all the work which needs no label."""

    def __init__(
        self, estimator: Any, items: list[Any], y: ArrayLike, groups: ArrayLike | None
    ) -> None:
        self.estimator = estimator
        self.items = items
        self.classes, self.truth, self.seed = estimator._encode(items, y, groups)
        self.learns_from_marks = learns_finder(estimator, items)
        self.asked = list(map(bare, items)) if self.learns_from_marks else items

    def prepare(self, splits: Sequence[Bools]) -> None:
        """Do what all folds share, and refuse folds of which one would have no marks."""
        marked = np.array(list(map(has_points, self.items)))
        if self.learns_from_marks and not all(marked[train].any() for train in splits):
            raise InputError("one fold holds out every image that has points; mark a few more")
        if isinstance(self.estimator, LinearClassifier) and not self.learns_from_marks:
            self._shared = self.estimator._fit_vectors(self.items, self.seed)

    def of_fold(self, train: Bools) -> _Learner:
        """The learner of one fold."""
        asked = list(compress(self.asked, ~train))
        if not isinstance(self.estimator, LinearClassifier):
            return partial(self._refit, asked)
        if self.learns_from_marks:
            training = list(compress(self.items, train))
            representation, known = self.estimator._fit_vectors(training, self.seed)
            held = representation.vectors(asked)
            return partial(self._refit_svm, representation, train, known, held)
        representation, vectors = self._shared
        everything = np.ones_like(train)
        return partial(self._refit_svm, representation, everything, vectors, vectors[~train])

    def _refit(self, asked: list[Any], train: Bools) -> tuple[Any, Judged]:
        own = self.truth[train]
        model = clone(self.estimator)
        model.fit(list(compress(self.items, train)), self.classes[own.labels], own.groups)
        posteriors, familiarity = model._judge(asked)
        return model, Judged(np.log(posteriors + _LEAST_POSTERIOR)[:, None], familiarity)

    def _refit_svm(
        self, representation: Any, described: Bools, vectors: Any, held: Any, train: Bools
    ) -> tuple[Any, Judged]:
        """``vectors`` are those of the ``described`` images, which include ``train``."""
        model = clone(self.estimator)
        own = vectors[train[described]]
        model.model_ = model._fit_scorer(representation, own, self.truth[train], self.seed)
        model.classes_ = self.classes
        return model, model.model_.judge_vectors(held)


def cross_validate(
    estimator: ImageClassifier,
    X: Sequence[Any],
    y: ArrayLike,
    folds: int | None = None,
    shares: Sequence[float] = (),
    groups: ArrayLike | None = None,
) -> Validation:
    """Hold out each group once, and answer it with a model that learned from the other folds.

    Parameters
    ----------
    estimator
        Any of the classifiers. It is not changed. Its ``random_state`` also shuffles the folds.
    X, y, groups
        As for its ``fit``.
    folds : int, optional
        By default five, or four if a class has only four independent images.
    shares : sequence of float
        For a learning curve, the classifier also learns from these shares of each fold's training
        groups. A linear method keeps the fold's vocabularies and finder for that.

    Returns
    -------
    Validation
    """
    with workers(estimator.n_jobs):
        learners = _Learners(estimator, image_list(X), y, groups)
        truth, seed = learners.truth, learners.seed
        dealt = _deal(learners.classes, truth, folds, seed)
        splits = [dealt != fold for fold in np.unique(dealt)]
        learners.prepare(splits)

        def mean_size(share: float) -> float:
            return float(np.mean([truth[_thinned(t, truth, share, seed)].sizes for t in splits]))

        # Small classes make several shares into the same images. The largest stands for them all.
        by_size = {mean_size(share): share for share in sorted({*shares, 1.0})}

        def run_fold(train: Bools) -> tuple[Any, list[Judged]]:
            learn = learners.of_fold(train)
            judged = []
            for share in by_size.values():
                model, own = learn(_thinned(train, truth, share, seed))
                judged.append(own)
            return model, judged

        results = map_in_turn(run_fold, splits, "testing on held-out images")

    models, by_fold = zip(*results, strict=True)
    order = np.argsort(np.argsort(dealt, kind="stable"))
    by_share = [Judged.join(each) for each in zip(*by_fold, strict=True)]
    curve = [
        CurvePoint(size, Estimate.of_posteriors(_calibrated(each.scores[order], truth), truth))
        for size, each in zip(by_size, by_share, strict=True)
    ]
    region_scores, familiarity = (each[order] for each in by_share[-1])
    return Validation(
        learners.classes, truth, dealt, region_scores, familiarity, curve, learners.asked, [*models]
    )
