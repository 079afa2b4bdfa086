"""What the experiments promise beyond their canaries, on the same tiny sample."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from partwhole import models
from partwhole.core.runner import caching
from partwhole.features import descriptor
from partwhole.features.sift import dense_sift
from partwhole_book.experiments import field
from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.experiment import measure
from partwhole_book.experiments.fisher_grid.shared_kernels import SharedDesigns
from partwhole_book.experiments.refit import fit_copy
from partwhole_book.experiments.reproduce import run_experiments
from partwhole_book.experiments.run import Run, margins
from partwhole_book.experiments.xie.protocol import with_codebook
from tiny_sample import small, small_protocols, small_run, write_datasets


@pytest.fixture(scope="module")
def datasets(tmp_path_factory):
    return write_datasets(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def measured(datasets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")

    def measure_one(name, run=None):
        with small_protocols():
            return measure(small(name), run or small_run(name, datasets), folder)

    with caching(folder / "cache"):
        yield measure_one


def test_every_estimators_defaults_are_an_experiment():
    for kind in (getattr(models, name) for name in models.__all__ if name.endswith("Classifier")):
        same = [each for each in EXPERIMENTS.values() if type(each.estimator) is kind]
        assert kind().get_params() in [each.estimator.get_params() for each in same]


@pytest.mark.parametrize("name", ["xie.baseline", "xie.gpp40", "xie.control.whole_norm.structure2"])
def test_the_shared_gram_matrix_answers_as_fit_and_predict_do(name, datasets, measured):
    # With labels that mean nothing, only the same computation gives the same answers.
    labels = np.array([0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 1, 2, 0, 1, 2])
    # The training classes are even, as in the real splits. Uneven ones would get offsets.
    train = np.arange(len(labels)) < 9
    run = Run(replace(datasets["cub"], labels=labels, fixed_train=train), splits=1)
    measured("xie.control.whole_norm.refined", run)  # leaves its share of the matrix behind
    (line,) = measured(name, run).predictions("fixed")
    estimator = with_codebook(run, run.prepared(small(name).estimator))
    estimator.fit(run.chosen(train), labels[train])
    np.testing.assert_array_equal(estimator.predict(run.chosen(~train)), line[~train])
    scores = estimator.decision_function(run.chosen(~train))
    np.testing.assert_allclose(run.margins[-1], margins(scores), atol=1e-3)


def test_a_bird_is_described_once_for_the_codebook_and_once_for_all_else(datasets, tmp_path):
    run = Run(datasets["cub"], splits=1)
    experiments = [*map(small, ["xie.baseline", "xie.naive", "xie.structure", "xie.gpp40"])]
    with small_protocols(), patch.object(descriptor, "dense_sift", wraps=dense_sift) as sift:
        run_experiments(experiments, run, tmp_path / "cache", tmp_path)
    assert sift.call_count == 2 * len(run.dataset)


def test_the_box_and_bare_experiments_cannot_see_a_test_images_annotations(datasets, measured):
    data = datasets["cub"]
    test = ~data.fixed_train
    points, boxes, labels = data.points.copy(), data.boxes.copy(), data.labels.copy()
    points[test] = points[test, ::-1]
    boxes[test] += (9, -9, -20, 15)
    labels[test] = (labels[test] + 1) % 3

    def confidences(dataset):
        names = ("parts", "box", "nothing")
        return {
            each: measured(f"ours.cub.{each}", Run(dataset))["confidence"][0, test]
            for each in names
        }

    true = confidences(data)
    for wrong, blind in (
        (replace(data, points=points, labels=labels), {"box", "nothing"}),
        (replace(data, points=points, boxes=boxes), {"nothing"}),
    ):
        seen = confidences(wrong)
        assert {each for each in true if np.array_equal(seen[each], true[each])} == blind


def test_designs_that_share_their_kernels_answer_as_their_own_fits_do(datasets, measured):
    # With labels that mean nothing, only the same computation gives the same answers.
    data = datasets["caltech101"]
    run = Run(replace(data, labels=np.arange(len(data)) % 3), splits=1, training_images=4)
    names = ["ours.caltech", "ours.caltech.default", "ours.caltech.one_scale"]
    designs = [run.prepared(small(name).estimator) for name in names]
    SharedDesigns.share_work(run, designs)
    for name, design in zip(names, designs, strict=True):
        record = measured(name, run)
        (line,) = record["predicted"]
        model = fit_copy(design, run.chosen(line < 0), run.dataset.labels[line < 0])
        np.testing.assert_array_equal(model.predict(run.chosen(line >= 0)), line[line >= 0])
        assert record.parameters["length"] == len(model.model_.head.weights)


@pytest.mark.parametrize(
    "name",
    ["ours.selection.birds", "ours.advice.marks", "pretrained.selection", "pretrained.study.parts"],
)
def test_a_study_of_birds_answers_only_training_images(name, datasets, measured):
    used = measured(name)["used"]
    assert used.any() and datasets["cub"].fixed_train[used].all()


def test_the_networks_experiment_answers_as_fit_does_and_cannot_see_a_test_images_annotations(
    datasets, measured
):
    # With labels that mean nothing, only the same computation gives the same answers.
    data = datasets["cub"]
    data = replace(data, labels=np.array([0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 1, 2, 0, 1, 2]))
    is_test = ~data.fixed_train[:, None]
    moved = replace(
        data, boxes=data.boxes + 40 * is_test, points=data.points + is_test[:, None] * 40
    )
    true, wrong = (
        measured("pretrained.cub.nothing", Run(own))["predicted"] for own in (data, moved)
    )
    np.testing.assert_array_equal(true, wrong)
    run, train = Run(data), data.fixed_train
    estimator = run.prepared(small("pretrained.cub.nothing").estimator)
    estimator.fit(run.chosen(train), data.labels[train])
    np.testing.assert_array_equal(estimator.predict(run.chosen(~train)), true[-1, ~train])


def test_the_field_study_finds_its_bursts_and_shows_no_test_image(datasets, measured):
    run = Run(datasets["field"])
    with small_protocols():
        collection = field.make_collection(run, 0)
    new = [run.images.index(image) for image in collection.new["own"]]
    assert run.dataset.fixed_train[[*collection.encounters, *new]].all()
    assert not set(new) & set(collection.encounters)
    is_misfiled = collection.species[collection.labels] != run.dataset.labels[collection.encounters]
    assert set(collection.encounters[is_misfiled]) == set(collection.misfiled)

    record = measured("pretrained.advice.field", run)
    assert 15 <= record["groups"][0] <= 21 and record["decisions"][0, 0].sum() == len(new)
