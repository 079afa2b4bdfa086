"""A user's own descriptor, the vectors, and the explanations of the three linear classifiers."""

import numpy as np
import pytest
from sklearn.svm import LinearSVC

from partwhole.data import toys
from partwhole.models import (
    ObjectClassifier,
    PartFindingClassifier,
    PartMatchingClassifier,
    load_model,
    save_model,
)
from partwhole.xie import Specimen

NAMES = list(toys.BIRD_PARTS)
CASES = {
    "xie": (PartMatchingClassifier, {"words": 40, "part_names": NAMES}, toys.birds),
    "beyond": (PartFindingClassifier, {"words": 4, "part_names": NAMES}, toys.birds),
    "objects": (ObjectClassifier, {"words": 4}, toys.arrangements),
}


def colours(image):
    positions = np.mgrid[0 : image.shape[0] : 6, 0 : image.shape[1] : 6].reshape(2, -1).T
    return image[tuple(positions.T)] / 255 - 0.6, positions


@pytest.fixture(scope="module", params=CASES)
def case(request):
    kind, parameters, world = CASES[request.param]
    known, asked = world(4)[:2], world(2, seed=1)[:2]
    return kind(descriptor=colours, **parameters).fit(*known), known, asked


def test_an_own_descriptor_learns_and_its_vectors_serve_another_classifier(case):
    model, (known, labels), (asked, truth) = case
    assert model.score(asked, truth) == 1
    vectors = model.transform(known)
    assert vectors.shape[1] in (21 * 40, 12 * 2 * 4 * 3, 9 * 2 * 4 * 3)  # three values, not SIFT's
    assert LinearSVC().fit(vectors, labels).score(model.transform(asked), truth) == 1


def test_a_file_asks_for_the_own_descriptor_and_answers_the_same_with_it(case, tmp_path):
    model, _, (asked, _) = case
    save_model(model, tmp_path / "own.model")
    with pytest.raises(ValueError, match=r"own\.model: the model needs the descriptor colours"):
        load_model(tmp_path / "own.model")
    again = load_model(tmp_path / "own.model", descriptor=colours)
    np.testing.assert_array_equal(again.predict_proba(asked[:2]), model.predict_proba(asked[:2]))
    assert again.get_params() == model.get_params()
    assert again.threshold_ == model.threshold_


def test_most_own_images_are_familiar_and_grey_noise_is_not_accepted(case, rng):
    model, _, (asked, truth) = case
    first = asked[0]
    grey = rng.integers(120, 136, getattr(first, "image", first).shape, np.uint8)
    stranger = Specimen(grey, first.box, first.points) if isinstance(first, Specimen) else grey
    *own, last = model.answer([*asked, stranger])
    assert [answer.label for answer in own] == truth.tolist()
    assert sum(answer.familiar for answer in own) >= 4 and last.decision != "accept"


def test_an_explanation_adds_up_to_the_scores(case):
    model, _, (asked, truth) = case
    found = model.explain(asked[0])
    (scores,) = model.decision_function(asked[:1])
    np.testing.assert_allclose(found.scores.sum(axis=0), scores, atol=1e-4)
    assert found.label == truth[0] and len(set(found.names)) == len(found.leads)
    assert found.leads.sum() == pytest.approx(scores[found.label] - scores[found.runner_up], 1e-3)
    assert found.regions.shape == found.image.shape[:2] and len(np.unique(found.regions)) >= 9


def test_the_objects_weights_are_liblinears_on_the_centred_and_weighted_vectors():
    images, labels = toys.arrangements(4)
    asked = toys.arrangements(1, seed=1)[0]
    model = ObjectClassifier(words=2, descriptor=[colours, colours]).fit(images, labels)
    representation, settings = model.model_.representation, model.model_.head.settings
    known, new = (
        model.transform(x).reshape(len(x), *representation.shape) for x in (images, asked)
    )
    weights = {key: settings.get(key[0], 1) for key in representation.blocks()}
    columns = []
    for key, (rows, own) in representation.blocks().items():
        piece = np.vstack([known, new])[:, rows, own].reshape(len(known) + len(new), -1)
        piece = piece - piece[: len(known)].mean(axis=0)
        spread = (piece[: len(known)] ** 2).sum(axis=1).mean()
        columns.append(piece * np.sqrt(weights[key] / sum(weights.values()) / spread))
    features = np.hstack(columns)
    theirs = LinearSVC(C=settings["C"], tol=1e-6).fit(features[: len(known)], labels)
    expected = theirs.decision_function(features[len(known) :])
    ours = model.decision_function(asked)
    np.testing.assert_allclose(ours * expected.std() / ours.std(), expected, atol=0.03)


@pytest.mark.parametrize(
    ("descriptor", "message"),
    [
        (lambda image: image, "two arrays"),
        (lambda image: (np.ones((3, 2)), np.ones((2, 2))), r"values \(M, D\) and positions"),
        (lambda image: (np.full((1, 2), np.nan), np.ones((1, 2))), "not finite"),
        (lambda image: (np.ones((1, 2)), [[5, 900]]), "within the"),
        ("sift", "must be a callable"),
    ],
)
def test_a_wrong_descriptor_is_named(descriptor, message):
    with pytest.raises(ValueError, match=message):
        ObjectClassifier(descriptor=descriptor).fit(*toys.arrangements(3))


def test_a_class_with_no_marks_is_learned_from_found_parts():
    birds, species, _ = toys.birds(6)
    boxed = [Specimen(bird.image, bird.box, bird.points * np.nan) for bird in birds]
    kinds = [birds, boxed, [bird.image for bird in birds]]
    items = [kinds[label][index] for index, label in enumerate(species)]
    model = PartFindingClassifier(words=4, part_names=NAMES).fit(items, species)
    asked, truth, _ = toys.birds(4, seed=1)
    assert model.score([bird.image for bird in asked], truth) > 0.6
