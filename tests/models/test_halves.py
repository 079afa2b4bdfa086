"""The two halves of `fit`, and the functions that a user may put into the papers' methods."""

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from partwhole import models
from partwhole.data import toys
from partwhole.learning.groups import GroupedLabels
from partwhole.ommer import log_odds
from partwhole.xie import max_pool
from toy_network import ToyNetwork

SHAPES, LABELS = toys.arrangements(3)
BIRDS = toys.birds(3)[0]
ALONE = range(len(LABELS))


def hierarchy(**parameters):
    return models.CompositionalClassifier(side=None, words=12, **parameters)


def matching(**parameters):
    return models.PartMatchingClassifier(words=16, groups=0, **parameters)


@pytest.mark.parametrize(
    ("classifier", "items"),
    [
        (hierarchy(), SHAPES),
        (matching(side_bases=0), BIRDS),
        (models.PartFindingClassifier(words=2), BIRDS),
        (models.ObjectClassifier(words=2), SHAPES),
        (models.PretrainedClassifier(descriptor=ToyNetwork()), BIRDS),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_halves_give_the_scores_of_fit(classifier, items):
    representation, vectors = classifier.fit_vectors(items, 0)
    head = classifier.fit_head(representation, vectors, GroupedLabels.independent(LABELS), 0)
    found = head.score(representation.vectors(items[:2])).total
    expected = classifier.fit(items, LABELS, ALONE).model_.score(items[:2]).total
    np.testing.assert_allclose(found, expected, atol=1e-5)


def lowest_first(candidates):
    return candidates.positions[:, 0]


def test_a_merge_score_decides_the_tree():
    model = hierarchy(merge_score=lowest_first).fit(SHAPES, LABELS, ALONE)
    seen = model.model_.recognise(SHAPES[:1])
    (tree,), leaves = seen.trees, seen.scenes[0].leaves
    rows = leaves.compose(tree.shares([1 << k for k in range(leaves.count)]), "halves")[1][:, 0]
    assert set(tree.merges[0]) == {1 << int(leaf) for leaf in np.argsort(rows)[-2:]}


def the_papers_pooling(codes, members, centres):
    return max_pool(codes, members)


@pytest.mark.parametrize(
    ("make", "default", "functions", "items"),
    [
        (hierarchy, {}, {"merge_score": log_odds}, SHAPES),
        (matching, {"side_bases": 0}, {"pooling": the_papers_pooling}, BIRDS),
    ],
)
def test_the_papers_own_function_changes_nothing_and_is_needed_to_open_the_file(
    make, default, functions, items, tmp_path
):
    plain = make(**default).fit(items, LABELS, ALONE)
    own = make(**functions).fit(items, LABELS, ALONE)
    models.save_model(own, tmp_path / "own")
    again = models.load_model(tmp_path / "own", **functions)
    np.testing.assert_array_equal(again.predict_proba(items[:2]), plain.predict_proba(items[:2]))

    (name,) = functions
    assert again.get_params()[name] is functions[name]
    with pytest.raises(ValueError, match=f"own: the model needs the function .* as {name}="):
        models.load_model(tmp_path / "own")
    models.save_model(plain, tmp_path / "plain")
    with pytest.raises(ValueError, match=f"plain: the model was trained with no {name}"):
        models.load_model(tmp_path / "plain", **functions)


def test_a_stored_function_is_the_one_that_runs(tmp_path):
    model = hierarchy(merge_score=lowest_first).fit(SHAPES, LABELS, ALONE)
    models.save_model(model, tmp_path / "own")
    again = models.load_model(tmp_path / "own", merge_score=lowest_first)
    assert again.explain(SHAPES[0]).tree == model.explain(SHAPES[0]).tree


@pytest.mark.parametrize(
    ("classifier", "items", "message"),
    [
        (hierarchy(merge_score="best"), SHAPES, "merge_score must be a function"),
        (hierarchy(merge_score=lambda found: found.bags), SHAPES, "merge_score must return"),
        (matching(pooling=lambda codes, *_: codes.weights), BIRDS, "pooling must return"),
    ],
)
def test_a_function_that_does_not_fit_is_refused(classifier, items, message):
    with pytest.raises(ValueError, match=message):
        classifier.fit(items, LABELS, ALONE)


def test_a_pipeline_can_ask_for_a_table():
    pipeline = make_pipeline(
        models.PretrainedClassifier(descriptor=ToyNetwork()), RidgeClassifier()
    )
    pipeline.set_output(transform="pandas").fit(SHAPES, LABELS)
    table = pipeline[0].transform(SHAPES[:2])
    assert table.shape == (2, 48) and table.columns[0] == "pretrainedclassifier0"
    assert pipeline.predict(SHAPES).shape == LABELS.shape
