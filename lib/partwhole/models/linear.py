"""What the classifiers that end in a linear SVM have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import softmax

from partwhole.core.arrays import Bools, Floats, Ints, Numbers, Pixels
from partwhole.core.parallel import map_in_turn, spans, workers
from partwhole.learning.calibration import fit_scaling
from partwhole.learning.groups import GroupedLabels
from partwhole.learning.held_out import FOLDS, trial_splits
from partwhole.learning.svm import fit_weights
from partwhole.learning.tuning import Settings, tune
from partwhole.models.base import ImageClassifier
from partwhole.models.explanations import RegionExplanation
from partwhole.models.familiarity import directions, lead_over_mean, nearest_cosine
from partwhole.ommer.scene import prepare

IN_FLIGHT = 256  # images whose vectors are in memory at once while they are scored
FAINTEST_SHOWN = 0.2  # a pixel with less weight in every region is shown in none


class Judged(NamedTuple):
    """What each region adds to each class, (images, regions, classes), and the familiarities."""

    region_scores: Floats
    familiarity: Floats

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        """The images of several, one after the other."""
        return cls(*map(np.concatenate, zip(*batches, strict=True)))

    @property
    def scores(self) -> Floats:
        """(images, classes)."""
        return self.region_scores.sum(axis=1, dtype=float)


@dataclass(frozen=True, eq=False)
class LinearModel:
    """What training learns.

    ``representation.vectors`` gives (images, regions, length), and ``weights`` is (regions x
    length, classes). ``softmax(sharpness * scores)`` is the confidence. ``offsets``, if any, is
    (regions, classes). ``known``, if any, has the training images' directions, by which it judges
    familiarity. ``settings`` are those that cross-validation chose, and are not stored.
    """

    representation: Any
    weights: Floats
    sharpness: float
    offsets: Floats | None = None
    known: Floats | None = None
    settings: Settings = field(default_factory=dict)

    def check(self, classes: int) -> None:
        """Raise ValueError unless the arrays fit each other, and so many classes."""
        regions, length = self.representation.shape
        kept = directions(np.zeros((1, regions, length))).size
        if not (
            self.weights.shape == (regions * length, classes)
            and (self.offsets is None or self.offsets.shape == (regions, classes))
            and (self.known is None or self.known.shape[1:] == (kept,))
        ):
            raise ValueError(f"its weights do not fit its regions and its {classes} classes")

    def score_vectors(self, vectors: Floats) -> Floats:
        """What each region adds to each class's score, (images, regions, classes)."""
        _, regions, length = vectors.shape
        weights = self.weights.reshape(regions, length, -1)
        scores = np.stack([vectors[:, r] @ weights[r] for r in range(regions)], axis=1)
        return scores if self.offsets is None else scores + self.offsets

    def judge_vectors(self, vectors: Floats) -> Judged:
        """``score_vectors``, with each image's familiarity."""
        scores = self.score_vectors(vectors)
        if self.known is None:
            return Judged(scores, lead_over_mean(scores.sum(axis=1, dtype=float)))
        return Judged(scores, nearest_cosine(vectors, self.known))

    def judge(self, items: Sequence[Any]) -> Judged:
        """``judge_vectors`` of the items' vectors."""
        batches = (self.representation.vectors(items[s]) for s in spans(len(items), IN_FLIGHT))
        return Judged.join([self.judge_vectors(batch) for batch in batches])


def centred_offsets(weights: Floats, bias: Floats, mean: Floats) -> Floats:
    """Share a bias out among the regions, so that each adds the same for the ``mean`` vector."""
    of_mean = (mean[:, None] @ weights.reshape(*mean.shape, -1))[:, 0]
    return ((bias + of_mean.sum(axis=0)) / len(mean) - of_mean).astype(np.float32)


def fit_without_bias(
    representation: Any, vectors: Numbers, truth: GroupedLabels, penalty: float, seed: int
) -> LinearModel:
    """Xie's SVM. Where the classes differ in size, held-out scores give each an offset too."""
    flat = vectors.reshape(len(truth), -1)
    weights = fit_weights(flat, truth.labels, penalty)
    if not truth.is_uneven:
        return LinearModel(representation, weights, sharpness=1)

    def learner(_: Settings, train: Bools) -> Floats:
        return flat[~train] @ fit_weights(flat[train], truth.labels[train], penalty)

    regions = vectors.shape[1]
    offsets = np.tile(tune(learner, {}, truth, seed).offsets / regions, (regions, 1))
    return LinearModel(representation, weights, sharpness=1, offsets=offsets.astype(np.float32))


@dataclass(frozen=True, eq=False)
class RegionPicture:
    """The regions of one image, as ``RegionExplanation`` describes them."""

    names: Sequence[str]
    image: Pixels
    regions: Ints
    box: Floats | None = None


class LinearClassifier(ImageClassifier):
    """A classifier whose score is a sum over regions."""

    model_: LinearModel
    _trial_folds = FOLDS

    def _fit_vectors(self, items: Sequence[Any], seed: int) -> tuple[Any, Any]:
        """All of ``fit`` that sees no label: the representation, and the items' vectors."""
        raise NotImplementedError

    def _fit_scorer(
        self, representation: Any, vectors: Any, truth: GroupedLabels, seed: int
    ) -> LinearModel:
        """The rest of ``fit``, as far as the scores need it. Its confidence is meaningless."""
        raise NotImplementedError

    def _held_vectors(
        self, representation: Any, items: Sequence[Any], vectors: Any, train: Bools, seed: int
    ) -> Any:
        """The vectors of the items outside ``train``, as if those were new photographs."""
        return vectors[~train]

    def _learn(self, items: list[Any], truth: GroupedLabels, seed: int) -> None:
        representation, vectors = self._fit_vectors(items, seed)

        def trial(train: Bools) -> Judged:
            model = self._fit_scorer(representation, vectors[train], truth[train], seed)
            held = self._held_vectors(representation, items, vectors, train, seed)
            return model.judge_vectors(held)

        splits = trial_splits(truth, seed, self._trial_folds)
        judged = Judged.join(map_in_turn(trial, splits, "testing on held-out images"))
        held_truth = truth[np.concatenate([np.flatnonzero(~train) for train in splits])]
        sharpness = fit_scaling(judged.scores, held_truth).sharpness
        posteriors = softmax(sharpness * judged.scores, axis=1)
        scorer = self._fit_scorer(representation, vectors, truth, seed)
        self.model_ = replace(scorer, sharpness=sharpness)
        self._note_held_out(posteriors, judged.familiarity, held_truth)

    def _picture(self, item: Any) -> RegionPicture:
        raise NotImplementedError

    def _part_regions(self) -> range:
        """The regions that are parts or places of an object, and so can tell two classes apart."""
        return range(self.model_.representation.shape[0])

    def _judged(self, X: Sequence[Any]) -> Judged:
        items = self._asked(X)
        with workers(self.n_jobs):
            return self.model_.judge(items)

    def _judge(self, X: Sequence[Any]) -> tuple[Floats, Floats]:
        judged = self._judged(X)
        return softmax(judged.scores * self.model_.sharpness, axis=1), judged.familiarity

    def transform(self, X: Sequence[Any]) -> Floats:
        """The vectors that the SVM sees.

        Returns
        -------
        (images, regions x length) float32 array
            Each region's vector, one after the other.
        """
        items = self._asked(X)
        with workers(self.n_jobs):
            vectors = self.model_.representation.vectors(items)
        return vectors.reshape(len(items), -1).astype(np.float32, copy=False)

    def decision_function(self, X: Sequence[Any]) -> Floats:
        """The SVM's scores.

        Returns
        -------
        (images, classes) array
            In the order of ``classes_``. With two classes it is (images,), the second's alone.
        """
        scores = self._judged(X).scores
        return scores[:, 1] if scores.shape[1] == 2 else scores

    def predict_proba(self, X: Sequence[Any]) -> Floats:
        """A softmax of the scores, calibrated on training images. This is ours, not a paper's.

        Returns
        -------
        (images, classes) array
            Each row sums to one.
        """
        return self._judge(X)[0]

    def explain(self, item: Any) -> RegionExplanation:
        """One image's regions, and what each adds to the answer."""
        items = self._asked([item])
        with workers(1):
            (scores,) = self.model_.judge(items).region_scores
            picture = self._picture(items[0])
        second, best = np.argsort(scores.sum(axis=0, dtype=float))[-2:]
        classes = self.classes_.tolist()
        leads = scores[:, best] - scores[:, second]
        return RegionExplanation(
            classes[best], classes[second], scores=scores, leads=leads, **vars(picture)
        )


def region_names(part_names: Sequence[str] | None, groups: Sequence[Sequence[int]]) -> list[str]:
    """A name for each group of parts."""

    def name(part: int) -> str:
        return f"part {part}" if part_names is None else part_names[part]

    return [" + ".join(map(name, group)) for group in groups]


def strongest_regions(
    pixels: Pixels, members: Callable[[Floats], Floats]
) -> tuple[Pixels, float, Ints]:
    """The image at a size to look at, that scale, and each of its pixels' strongest region.

    ``members`` gives each region's weight (regions, M) at rows and columns (M, 2) of ``pixels``.
    """
    image = prepare(pixels)
    scale = max(image.shape[:2]) / max(pixels.shape[:2])
    places = np.indices(image.shape[:2], np.float32).reshape(2, -1).T
    weights = members(places / np.float32(scale))
    regions = np.where(weights.max(axis=0) >= FAINTEST_SHOWN, 1 + weights.argmax(axis=0), 0)
    return image, scale, regions.reshape(image.shape[:2])
