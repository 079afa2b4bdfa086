"""What the classifiers share: the checks of their inputs, and scikit-learn's conventions."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from partwhole.core.arrays import Floats, as_rgb
from partwhole.core.errors import InputError
from partwhole.core.parallel import workers
from partwhole.core.specimen import Specimen
from partwhole.learning.groups import GroupedLabels
from partwhole.models.decisions import Decisions, Rule, fit_rule
from partwhole.models.encounters import group_images
from partwhole.models.estimate import Estimate
from partwhole.models.familiarity import Answer
from partwhole.part_finding.representation import bare

SMALLEST_CLASS = 3  # two images to learn from, and one to calibrate the confidence


def check_class_sizes(classes: Sequence[Any], counts: Sequence[int]) -> None:
    """Name every class that is too small to train on."""
    small = [f"{c!r} has {n}" for c, n in zip(classes, counts, strict=True) if n < SMALLEST_CLASS]
    if small:
        raise InputError(f"each class needs at least {SMALLEST_CLASS} images: {', '.join(small)}")
    if len(classes) < 2:
        raise InputError(f"training needs at least 2 classes, and found {len(classes)}")


def check_independent(classes: NDArray[Any], truth: GroupedLabels, fewest: int) -> None:
    """Name every class whose images, however many, are too few groups."""
    counts = zip(classes.tolist(), truth.sizes, np.bincount(truth.labels), strict=True)
    small = [f"{name!r} has {own} in {files} files" for name, own, files in counts if own < fewest]
    if small:
        raise InputError(
            f"each class needs at least {fewest} independent images: {', '.join(small)}. Copies "
            "and the frames of a burst count once; add other photographs, or state the groups "
            "yourself, with --labels or groups="
        )


class ImageClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose samples are images of any size."""

    n_jobs: int | None
    random_state: Any
    held_out_: Estimate
    held_out_decisions_: Decisions
    threshold_: float | None = None  # the lowest familiarity that passes
    acceptance_: float | None = None  # the lowest confidence that is accepted, if any is

    def fit(self, X: Sequence[Any], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from at least three independent images of each class.

        Trial models answer for training images that they have not seen. Those answers calibrate
        the confidence, and set ``threshold_`` and ``acceptance_``. ``held_out_`` says how good
        they were, and is not stored with the model.

        Parameters
        ----------
        X : list of images
        y : (images,) array-like
        groups : (images,) array-like, optional
            Images with the same entry are one encounter. They are held out together, and count
            once. By default, and for an entry that is None, copies, near copies and the frames of
            a burst are found from the pixels. ``range(len(X))`` makes every image independent.
        """
        items = image_list(X)
        with workers(self.n_jobs):
            classes, truth, seed = self._encode(items, y, groups)
            self._learn(items, truth, seed)
        self.classes_ = classes
        return self

    def _learn(self, items: list[Any], truth: GroupedLabels, seed: int) -> None:
        """All of ``fit``, once the labels are numbers."""
        raise NotImplementedError

    def _note_held_out(self, posteriors: Floats, familiarity: Floats, truth: GroupedLabels) -> None:
        """Learn from trial models' answers how good the model is, and what it may accept."""
        self.held_out_ = Estimate.of_posteriors(posteriors, truth)
        self.held_out_decisions_ = Decisions.of_held_out(posteriors, familiarity, truth)
        self.threshold_, self.acceptance_ = fit_rule(posteriors, familiarity, truth)

    def _check_parameters(self) -> None:
        """Refuse the constructor's arguments, before any image is read."""

    def _require(self, name: str, kind: type, lowest: float, highest: float = np.inf) -> None:
        value = getattr(self, name)
        if not (isinstance(value, kind) and lowest <= value <= highest):  # type: ignore[operator]
            what = "a whole number" if kind is Integral else "a number"
            raise InputError(f"{name} must be {what} from {lowest} to {highest}, not {value!r}")

    def _encode(
        self, items: Sequence[Any], y: Any, groups: ArrayLike | None
    ) -> tuple[NDArray[Any], GroupedLabels, int]:
        """The classes, each image's index among them with its group, and a seed."""
        y = column_or_1d(y)
        check_classification_targets(y)
        if len(items) != len(y):
            raise InputError(f"X has {len(items)} images, but y has {len(y)} labels")
        classes, labels, counts = np.unique(y, return_inverse=True, return_counts=True)
        check_class_sizes(classes.tolist(), counts.tolist())
        self._check_parameters()
        numbers = group_images(list(map(bare, items)), labels, groups)
        truth = GroupedLabels(labels, numbers, len(classes))
        check_independent(classes, truth, SMALLEST_CLASS)
        return classes, truth, self._seed()

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(np.iinfo(np.int32).max))

    def _check_items(self, items: list[Any]) -> None:
        """Refuse inputs that do not suit the fitted model."""

    def _asked(self, X: Sequence[Any]) -> list[Any]:
        check_is_fitted(self)
        items = image_list(X)
        if not items:
            raise InputError("X holds no image")
        self._check_items(items)
        return items

    def predict(self, X: Sequence[Any]) -> NDArray[Any]:
        """The most probable class of each image, as an (images,) array."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _judge(self, X: Sequence[Any]) -> tuple[Floats, Floats]:
        """``predict_proba``, and each image's familiarity: here, its largest log-posterior."""
        posteriors = self.predict_proba(X)
        return posteriors, np.log(posteriors.max(axis=1))

    def answer(self, X: Sequence[Any]) -> list[Answer]:
        """Each image's label, confidence and runner-up, whether it is familiar, and a decision.

        Returns
        -------
        list of Answer
        """
        posteriors, familiarities = self._judge(X)
        rule = Rule(self.threshold_, self.acceptance_)
        classes = self.classes_.tolist()
        answers = []
        for own, familiarity in zip(posteriors, familiarities.tolist(), strict=True):
            best, second = np.argsort(-own, kind="stable")[:2]
            answer = Answer(classes[best], float(own[best]), rule.is_familiar(familiarity))
            answer.runner_up = classes[second]
            answer.decision = rule.decide(answer.confidence, familiarity)
            answers.append(answer)
        return answers

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


def _converted(item: Any) -> Any:
    """A Pillow image as pixels, here: its palette and its orientation may not reach a worker."""
    if isinstance(item, Specimen):
        return replace(item, image=_converted(item.image))
    return as_rgb(item) if isinstance(item, Image.Image) else item


def image_list(X: Sequence[Any]) -> list[Any]:
    """The images as a list. One colour image is not taken for many grey ones."""
    if isinstance(X, np.ndarray) and X.ndim == 3 and X.shape[2] == 3:
        raise InputError("X must be a list of images; put a single image in a list")
    return list(map(_converted, X))


def part_count(X: Sequence[Specimen], names: Sequence[str] | None = None) -> int:
    """The number of parts, which all the specimens, and the names if any, must share."""
    if not all(isinstance(specimen, Specimen) for specimen in X):
        raise InputError("X must be a list of partwhole.xie.Specimen(image, box, points)")
    shapes = {np.shape(specimen.points) for specimen in X}
    if len(shapes) != 1 or min(shapes)[1:] != (2,) or not min(shapes)[0]:
        raise InputError(f"every specimen needs points of one shape (parts, 2), not {shapes}")
    if names is not None and len(names) != min(shapes)[0]:
        raise InputError(f"part_names has {len(names)} names for {min(shapes)[0]} parts")
    return min(shapes)[0]


def check_part_count(specimens: Sequence[Specimen], known: int) -> None:
    """Refuse specimens that have another number of parts than a model knows."""
    if (found := part_count(specimens)) != known:
        raise InputError(f"the model knows {known} parts, but the specimens have {found}")
