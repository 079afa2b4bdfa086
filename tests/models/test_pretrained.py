import subprocess
import sys

import numpy as np
import pytest
from sklearn.svm import LinearSVC

from partwhole.core.specimen import Specimen
from partwhole.data import toys
from partwhole.features import dinov2
from partwhole.models import PretrainedClassifier, load_model, save_model
from partwhole.models.validation import cross_validate
from partwhole.pretrained.guided import Design
from partwhole.pretrained.probes import find_box
from partwhole_book.experiments.part_finding.poses import box_overlap
from stored_models import rewritten
from toy_network import ToyNetwork

KNOWN, LABELS, _ = toys.birds(5)
NEW, TRUTH, _ = toys.birds(4, seed=1)
BARE = [bird.image for bird in NEW]


def toy(**parameters):
    return PretrainedClassifier(descriptor=ToyNetwork(), **parameters)


@pytest.fixture(scope="module")
def guided():
    return toy(part_names=[*toys.BIRD_PARTS]).fit(KNOWN, LABELS)


@pytest.fixture(scope="module")
def with_parts():
    design = Design(overview_weight=0.3, parts_weight=1)
    return toy(part_names=[*toys.BIRD_PARTS], variant=design).fit(KNOWN, LABELS)


@pytest.fixture(scope="module")
def plain():
    return toy().fit([bird.image for bird in KNOWN], LABELS)


def test_the_finder_frames_new_birds(guided):
    representation = guided.model_.representation
    overviews = [views.overview for views in representation.views(BARE)]
    boxes = [find_box(representation.object_probe, overview) for overview in overviews]
    assert min(map(box_overlap, boxes, [bird.box for bird in NEW])) > 0.6


def test_marks_on_a_new_image_change_nothing(guided):
    wrong = [Specimen(bird.image, [0, 0, 9, 9], bird.points[::-1]) for bird in NEW]
    np.testing.assert_array_equal(guided.predict_proba(wrong), guided.predict_proba(BARE))


def test_one_marked_bird_and_one_box_are_enough_to_train():
    boxed = Specimen(KNOWN[1].image, KNOWN[1].box, np.full((15, 2), np.nan))
    items = [KNOWN[0], boxed, *(bird.image for bird in KNOWN[2:])]
    assert toy().fit(items, LABELS).transform(BARE[:1]).shape == (1, (2 + 15) * 48)
    with pytest.raises(ValueError, match="with a visible part"):
        toy().fit([KNOWN[0].image, *items[1:]], LABELS)


def test_the_scores_are_liblinears_on_the_centred_vectors(guided):
    known, new = guided.transform(KNOWN), guided.transform(BARE)
    mean = known.mean(axis=0)
    scale = np.sqrt(((known - mean) ** 2).sum(axis=1).mean())
    rival = LinearSVC(C=guided.model_.head.settings["C"], tol=1e-8, max_iter=10**5)
    expected = rival.fit((known - mean) / scale, LABELS).decision_function((new - mean) / scale)
    ours = guided.decision_function(BARE)
    np.testing.assert_allclose(ours * expected.std() / ours.std(), expected, atol=0.05)


def test_the_plain_look_sees_the_edge_of_a_wide_frame(rng):
    def frame(colour):
        image = rng.integers(90, 160, (12, 18, 3), np.uint8).repeat(10, 0).repeat(10, 1)
        image[:, :25] = colour
        return image

    colours = [(255, 0, 0), (0, 0, 255)]
    model = toy().fit([frame(each) for each in colours * 4], [0, 1] * 4)
    assert model.predict([frame(each) for each in colours * 4]).tolist() == [0, 1] * 4


def test_a_distance_flags_strangers_whatever_their_confidence(plain):
    strangers = plain.answer(toys.arrangements(2)[0])
    assert {answer.decision for answer in strangers} == {"unfamiliar"}
    assert max(answer.confidence for answer in strangers) > 0.8
    assert np.mean([answer.familiar for answer in plain.answer(BARE)]) > 0.7


@pytest.mark.parametrize("name", ["guided", "with_parts", "plain"])
def test_an_explanation_names_its_regions_and_adds_up(name, request):
    model = request.getfixturevalue(name)
    why = model.explain(BARE[0])
    assert len(why.names) == len(why.scores) == {"guided": 14, "with_parts": 15, "plain": 1}[name]
    assert why.regions.max() == len(why.names)
    np.testing.assert_allclose(why.scores.sum(0), model.decision_function(BARE)[0], atol=1e-4)


@pytest.mark.parametrize("name", ["guided", "plain"])
def test_a_file_answers_as_its_model_did_and_refuses_other_weights(name, request, tmp_path):
    model, path = request.getfixturevalue(name), tmp_path / "my.model"
    save_model(model, path)
    assert load_model(path, ToyNetwork()).answer(BARE) == model.answer(BARE)
    with pytest.raises(ValueError, match=r"my\.model: .* has other weights"):
        load_model(path, ToyNetwork(seed=1))


@pytest.mark.parametrize("name", ["someone/dinov2-small", "http://127.0.0.1:9/x", "/", "dinov2"])
def test_a_file_cannot_choose_what_is_fetched_or_read(name, plain, tmp_path, monkeypatch):
    save_model(plain, tmp_path / "model")
    rewritten(tmp_path / "model", tmp_path / "odd.npz", network={"name": name, "sha256": ""})
    monkeypatch.setattr(
        dinov2, "_load", lambda source, revision: pytest.fail(f"it loaded {source}")
    )
    with pytest.raises(ValueError, match=r"odd\.npz: the model needs the network .*--descriptor"):
        load_model(tmp_path / "odd.npz")


def test_cross_validation_answers_as_fit_does_and_never_reads_a_held_out_mark():
    validation = cross_validate(toy(), KNOWN, LABELS, folds=3)
    held = validation.folds == 0
    model = toy().fit([KNOWN[i] for i in np.flatnonzero(~held)], LABELS[~held])
    expected = model.decision_function([KNOWN[i].image for i in np.flatnonzero(held)])
    np.testing.assert_allclose(validation.scores[held], expected, atol=1e-4)


def test_importing_the_library_imports_no_torch():
    code = "import sys, partwhole_book.experiments.catalogue; exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_file_cannot_name_anything_but_a_commit_as_its_revision(plain, tmp_path):
    save_model(plain, tmp_path / "model")
    network = {"name": dinov2.OFFICIAL[0], "sha256": "", "revision": "refs/pr/1"}
    with pytest.raises(ValueError, match=r"odd\.npz: .*no commit"):
        load_model(rewritten(tmp_path / "model", tmp_path / "odd.npz", network=network))
