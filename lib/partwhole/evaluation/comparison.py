"""Several classifiers on the same folds, and what the first gains over each of the others."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

from numpy.typing import ArrayLike
from sklearn.base import clone

from partwhole.core.arrays import Bools
from partwhole.core.errors import InputError
from partwhole.core.parallel import map_in_turn, workers
from partwhole.learning.folds import training_masks
from partwhole.learning.held_out import out_of_fold
from partwhole.models.base import ImageClassifier, TrainingData, checked_data
from partwhole.models.estimate import paired_interval
from partwhole.models.fold_learners import FoldLearners
from partwhole.models.methods import METHODS, method_of
from partwhole.models.validation import deal_folds

_LABEL = "testing on held-out images"


class Compared(NamedTuple):
    """One line of a comparison. ``pandas.DataFrame`` makes a table of a list of them.

    Attributes
    ----------
    name : str
    accuracy : float
        The mean over the classes, in per cent. Each group of images counts once.
    gain : float
        The first classifier's accuracy less this one's, in points.
    gain_interval : (float, float)
        Its 95% interval, for new images of these classes.
    """

    name: str
    accuracy: float
    gain: float
    gain_interval: tuple[float, float]

    @property
    def verdict(self) -> str:
        """Whether the first classifier is "better" or "worse" than this one, or it is "unclear"."""
        low, high = self.gain_interval
        return "better" if low > 0 else "worse" if high < 0 else "unclear"


def _predict_whole(estimator: Any, data: TrainingData, train: Bools) -> Any:
    """Any estimator's predictions for the images outside ``train``."""
    labels = data.classes[data.truth.labels]
    fitted = clone(estimator).fit(list(compress(data.items, train)), labels[train])
    return fitted.predict(list(compress(data.items, ~train)))


def _predict_sharing(learners: FoldLearners, train: Bools) -> Any:
    """The same for one of ours, whose folds share what they can."""
    _, scores = learners.of_fold(train)(train)
    return learners.data.classes[scores.total.argmax(axis=1)]


def _is_correct(data: TrainingData, splits: Sequence[Bools], estimator: Any) -> Bools:
    labels = data.classes[data.truth.labels]
    if not isinstance(estimator, ImageClassifier):
        return labels == out_of_fold(partial(_predict_whole, estimator, data), splits, _LABEL)
    with workers(estimator.n_jobs):
        own_data = estimator.training_data(data.items, labels, data.truth.groups)
        learners = FoldLearners(estimator, own_data, splits)
        return labels == out_of_fold(partial(_predict_sharing, learners), splits, _LABEL)


def compare(
    estimators: Mapping[str, Any],
    X: Sequence[Any],
    y: ArrayLike,
    folds: int | None = None,
    groups: ArrayLike | None = None,
    seed: int = 0,
) -> list[Compared]:
    """Cross-validate several classifiers on the same folds, and pair the first with each.

    Parameters
    ----------
    estimators : mapping of str to estimators
        The first is the method. Each may be one of ours, or any scikit-learn classifier that takes
        a list of images, such as a ``Pipeline``. None is changed.
    X, y, folds, groups
        As for ``cross_validate``.
    seed : int
        It shuffles the folds.

    Returns
    -------
    list of Compared
        In the order of ``estimators``. The first has a gain of zero.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from partwhole.data.toys import arrangements
    >>> from partwhole.evaluation.comparison import compare
    >>> from partwhole.models import ObjectClassifier
    >>> images, labels = arrangements(per_class=6)
    >>> estimators = {"ours": ObjectClassifier(words=4), "guessing": DummyClassifier()}
    >>> _, guessing = compare(estimators, images, labels, groups=range(18))
    >>> round(guessing.accuracy), guessing.verdict
    (33, 'better')
    """
    if not isinstance(estimators, Mapping) or len(estimators) < 2:
        raise InputError("estimators must be a dict of at least two classifiers, by their names")
    with workers(None):
        data = checked_data(X, y, groups, seed)
        splits = training_masks(deal_folds(data.classes, data.truth, folds, seed))
        correct = map_in_turn(
            partial(_is_correct, data, splits), [*estimators.values()], "comparing"
        )

    accuracies = [100 * float(data.truth.weights @ own) for own in correct]
    intervals = [(0.0, 0.0), *(paired_interval(correct[0], own, data.truth) for own in correct[1:])]
    gains = [accuracies[0] - accuracy for accuracy in accuracies]
    return list(map(Compared, estimators, accuracies, gains, intervals))


def controls(classifier: ImageClassifier[Any, Any], X: Sequence[Any]) -> dict[str, Any]:
    """The baseline and the ablations that ``partwhole compare`` sets beside a classifier.

    Parameters
    ----------
    classifier
        One of ours. An ablation keeps all its other settings.
    X : list of images
        Those that it will learn from.

    Returns
    -------
    dict of str to estimators
    """
    return METHODS[method_of(classifier)].controls(classifier, X)
