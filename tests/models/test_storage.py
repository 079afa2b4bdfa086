import json
import pickle
from collections import Counter
from itertools import product

import numpy as np
import pytest
from packaging.version import Version
from sklearn.pipeline import make_pipeline

from partwhole import __version__
from partwhole.core.keys import digest
from partwhole.models import load_model, save_model
from partwhole.models.storage import FORMAT
from stored_models import ITEMS, folder_of, frozen_answers, members, rewritten
from toy_network import ToyNetwork

FIXTURES = folder_of(1)
FIRST_METHODS = ("ommer", "xie", "beyond")
LATER_FORMATS = range(2, FORMAT + 1)
LATER_METHODS = (*FIRST_METHODS, "objects", "pretrained_plain", "pretrained_guided")
ROUNDING = 0.001  # of a probability, between processors; format 1's were frozen to three places


def leaves(tree, name=""):
    """Each setting in a header's state, under its own name."""
    if isinstance(tree, dict):
        return [leaf for key, each in tree.items() for leaf in leaves(each, key)]
    if isinstance(tree, list):
        return [leaf for each in tree for leaf in leaves(each, name)]
    return [(name, tree)]


def opened(path):
    return load_model(path, ToyNetwork() if "pretrained" in path.name else None)


@pytest.mark.parametrize("method", FIRST_METHODS)
def test_a_model_in_format_one_answers_as_it_did(method):
    model = load_model(FIXTURES / f"{method}.model")
    expected = frozen_answers(1)[method]
    found = model.predict_proba(ITEMS[method][: len(expected)])
    np.testing.assert_allclose(found, expected, atol=ROUNDING)
    assert {(each.familiar, each.decision) for each in model.answer(ITEMS[method][:1])} == {
        (None, "check")
    }


@pytest.mark.parametrize("method", LATER_METHODS)
@pytest.mark.parametrize("number", LATER_FORMATS)
def test_a_model_in_a_later_format_answers_as_it_did(number, method):
    model = opened(folder_of(number) / f"{method}.model")
    expected = frozen_answers(number)[method]
    answers = model.answer(ITEMS[method])
    confidences = [each.confidence for each in answers]
    np.testing.assert_allclose(confidences, np.max(expected["probabilities"], 1), atol=ROUNDING)
    assert [each.label for each in answers] == expected["labels"]
    assert [each.familiar for each in answers] == expected["familiar"]
    never_accepted = ["check" if each else "unfamiliar" for each in expected["familiar"]]
    assert [each.decision for each in answers] == expected.get("decisions", never_accepted)


@pytest.mark.parametrize(
    ("number", "method"),
    [*product([1], FIRST_METHODS), *product(LATER_FORMATS, LATER_METHODS)],
)
def test_a_stored_model_opens_whole(number, method, tmp_path):
    model = opened(path := folder_of(number) / f"{method}.model")
    assert model.classes_.tolist() == ["$5 <b>", "café", "third"]
    save_model(model, copy := tmp_path / path.name)
    old, new = members(path), members(copy)
    before, after = (json.loads(arrays.pop("header").tobytes()) for arrays in (old, new))
    assert sorted(map(digest, new.values())) == sorted(map(digest, old.values()))
    lost = Counter(leaves(before["state"])) - Counter(leaves(after["state"]))
    assert set(lost) <= {("terms", "grid")}  # no model ever had another term
    unset = dict.fromkeys(["n_jobs", "merge_score", "pooling"])
    assert unset | after["parameters"] == before["parameters"] | unset
    again = opened(copy).predict_proba(ITEMS[method][:1])
    np.testing.assert_array_equal(again, model.predict_proba(ITEMS[method][:1]))


def written_by(number):
    header = json.loads(members(folder_of(number) / "xie.model")["header"].tobytes())
    assert header["format"] == number
    return Version(header["written_by"].removeprefix("partwhole "))


def test_a_new_format_comes_with_a_new_version():
    assert written_by(FORMAT - 1) < written_by(FORMAT) <= Version(__version__)


def test_damage_gives_a_clear_error_or_no_change(tmp_path, rng):
    content, path = (FIXTURES / "xie.model").read_bytes(), tmp_path / "bad.model"
    weights, refused = load_model(FIXTURES / "xie.model").model_.head.weights, 0
    for place in [*rng.integers(len(content), size=10), *rng.integers(-300, 0, size=20)]:
        flipped = bytearray(content)
        flipped[place] ^= 0xFF
        for damaged in (flipped, content[:place]):
            path.write_bytes(damaged)
            try:
                np.testing.assert_array_equal(load_model(path).model_.head.weights, weights)
            except ValueError as error:
                assert str(path) in str(error)
                refused += 1
    assert refused >= 40


def test_a_newer_format_and_a_pickle_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"new\.npz: the model has format 99.*upgrade"):
        load_model(rewritten(FIXTURES / "xie.model", tmp_path / "new.npz", format=99))
    (tmp_path / "pickled").write_bytes(pickle.dumps(members(FIXTURES / "xie.model")))
    with pytest.raises(ValueError, match="pickled: not a partwhole model"):
        load_model(tmp_path / "pickled")


@pytest.mark.parametrize("method", FIRST_METHODS)
def test_arrays_that_disagree_with_the_classes_are_refused(method, tmp_path):
    path = rewritten(FIXTURES / f"{method}.model", tmp_path / "odd.npz", classes=["a", "b"])
    with pytest.raises(ValueError, match=r"odd\.npz: .* its 2 classes"):
        load_model(path)


def test_what_cannot_be_saved_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"a Pipeline cannot be used here.*PartMatchingClassifier"):
        save_model(make_pipeline(load_model(FIXTURES / "xie.model")), tmp_path / "model")
    assert not list(tmp_path.iterdir())
