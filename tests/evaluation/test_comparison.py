import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from benchmarks.paired_intervals import PAIRS, coverage
from partwhole import models
from partwhole.core.runner import caching
from partwhole.data import toys
from partwhole.evaluation.comparison import compare, controls
from partwhole.learning.groups import GroupedLabels
from partwhole.models.estimate import paired_interval
from partwhole.models.validation import cross_validate
from toy_network import ToyNetwork

BIRDS, LABELS, _ = toys.birds(4)
ALONE = range(len(LABELS))


def test_the_interval_holds_the_true_gain_with_three_classes():
    # Two classifiers with no feature in common differ most from one collection to the next.
    assert 93 <= coverage(PAIRS["other features"], [10] * 3, np.random.default_rng(1)) <= 99.5


def test_classifiers_that_agree_on_a_few_images_are_not_proved_equal():
    truth = GroupedLabels.independent(np.repeat([0, 1, 2], 5))
    low, high = paired_interval(truth.labels > 0, truth.labels > 0, truth)
    assert low == -high and high > 15


def test_on_many_images_it_is_the_normal_interval_of_the_paired_differences(rng):
    truth = GroupedLabels.independent(np.repeat([0, 1, 2], 4000))
    first, second = rng.random((2, 12_000)) < [[0.8], [0.7]]
    differences = 100 * (first.astype(int) - second)
    reach = 1.96 * differences.std() / np.sqrt(0.75 * 12_000)
    expected = differences.mean() + np.array([-reach, reach])
    assert paired_interval(first, second, truth) == pytest.approx(expected, abs=0.01)


def test_any_estimator_gets_the_folds_of_cross_validate():
    images, labels = [bird.image for bird in BIRDS], np.array(["a", "b", "c"])[LABELS]
    ours = models.PretrainedClassifier(descriptor=ToyNetwork())
    thumbnails = FunctionTransformer(lambda X: [image[::20, ::20].ravel() / 255 for image in X])
    nearest = make_pipeline(thumbnails, KNeighborsClassifier(1))
    estimators = {"ours": ours, "nearest": nearest, "guess": DummyClassifier()}
    method, rival, guess = compare(estimators, images, labels, groups=ALONE)

    validation = cross_validate(ours, images, labels, groups=ALONE)
    theirs = cross_val_predict(nearest, images, labels, cv=PredefinedSplit(validation.folds))
    assert method == ("ours", pytest.approx(validation.estimate.accuracy), 0, (0, 0))
    assert rival.accuracy == pytest.approx(100 * (theirs == labels).mean())
    assert guess.gain == pytest.approx(method.accuracy - 100 / 3)
    assert not hasattr(ours, "model_")


@pytest.mark.parametrize(
    ("classifier", "count"),
    [
        (models.CompositionalClassifier(side=120, words=12), 4),
        (models.PartMatchingClassifier(words=16, side_bases=8, groups=2), 5),
        (models.PartFindingClassifier(words=2), 3),
        (models.ObjectClassifier(side=120, words=2), 4),
        (models.PretrainedClassifier(descriptor=ToyNetwork()), 3),
    ],
    ids=lambda value: type(value).__name__,
)
def test_each_control_is_another_classifier(classifier, count, tmp_path):
    found = controls(classifier, BIRDS)
    assert len(found) == count and next(iter(found)).startswith("baseline")
    scores = set()
    with caching(tmp_path):
        for each in [classifier, *found.values()]:
            representation, vectors = each.fit_vectors(BIRDS[:9], 0)
            head = each.fit_head(representation, vectors, GroupedLabels.independent(LABELS[:9]), 0)
            scores.add(head.score(representation.vectors(BIRDS[9:])).total.round(4).tobytes())
    assert len(scores) == count + 1


def test_one_estimator_is_refused():
    with pytest.raises(ValueError, match="at least two"):
        compare({"alone": DummyClassifier()}, BIRDS, LABELS)
