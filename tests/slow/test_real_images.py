"""The pipelines on a few real classes, against the accuracies last measured there."""

import io
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from partwhole.core.parallel import workers
from partwhole.data.images import read_image
from partwhole.models import CompositionalClassifier
from partwhole_book.datasets import manifest
from partwhole_book.experiments.accuracy import TRAINING
from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.records import read_records
from partwhole_book.experiments.reproduce import run_experiments
from partwhole_book.experiments.run import Run

pytestmark = pytest.mark.slow
TOLERANCE = 3.0  # points; k-means and GrabCut round differently on other processors
LEAST_DISAGREEMENT = 0.02
OBJECTS = ("Motorbikes", "ant", "crocodile", "elephant", "lotus", "pagoda", "soccer_ball")
BIRDS = (
    "037.Acadian_Flycatcher",
    "039.Least_Flycatcher",
    "185.Bohemian_Waxwing",
    "186.Cedar_Waxwing",
)


def first_sixty(name, root, classes):
    data = manifest.load(name, root)
    place = np.array([(data.labels[:i] == label).sum() for i, label in enumerate(data.labels)])
    return data.select(np.isin(np.array(data.classes)[data.labels], classes) & (place < 60))


def measured(data, folder, *names, splits=None):
    with workers(-1):
        run_experiments(
            [EXPERIMENTS[name] for name in names],
            Run(data, splits=splits),
            folder / "cache",
            folder,
        )
    records = read_records(folder)
    return [records[name] for name in names]


def accuracies(records, protocol):
    return [record.scores(protocol).mean() for record in records]


def disagreement(first, second, protocol):
    """The share of the test images that two rows name differently."""
    answers, others = first.predictions(protocol), second.predictions(protocol)
    return (answers != others)[answers != TRAINING].mean()


def test_the_methods_for_objects_have_not_drifted(samples, tmp_path):
    data = first_sixty("caltech101", samples, OBJECTS)
    rows = "ommer.baseline", "ommer.full", "ours.caltech.default"
    bag, full, ours = measured(data, tmp_path, *rows, splits=2)
    assert accuracies([bag, full, ours], 30) == pytest.approx([77.5, 80.2, 92.6], abs=TOLERANCE)
    # The tolerance alone would pass a whole model that only repeated the bag's answers.
    assert disagreement(bag, full, 30) > LEAST_DISAGREEMENT


def test_part_matching_has_not_drifted(samples, tmp_path):
    data = first_sixty("cub", samples, BIRDS)
    records = measured(data, tmp_path, "xie.baseline", "xie.gpp40")
    assert accuracies(records, 20) == pytest.approx([65.8, 75.2], abs=TOLERANCE)


def test_our_birds_have_not_drifted(samples, tmp_path):
    data = first_sixty("cub", samples, BIRDS)
    records = measured(data, tmp_path, "ours.cub.parts", "ours.cub.box", "ours.cub.nothing")
    # One split, of 120 images.
    assert accuracies(records, "fixed") == pytest.approx([86.2, 81.1, 79.4], abs=2 * TOLERANCE)
    # A row that saw what the row before it is given would repeat that one's answers.
    for given_more, given_less in pairwise(records):
        assert disagreement(given_more, given_less, "fixed") > LEAST_DISAGREEMENT


def as_jpeg(photo):
    Image.fromarray(photo).save(buffer := io.BytesIO(), "JPEG", quality=90)
    return np.asarray(Image.open(buffer))


def test_jpeg_at_quality_90_seldom_changes_an_answer(samples):
    data = first_sixty("caltech101", samples, OBJECTS[3:])
    known = np.arange(len(data)) % 2 == 0
    model = CompositionalClassifier(n_jobs=-1).fit(data.select(known).images, data.labels[known])
    # Cutting off three pixels moves the files off their own JPEG grid, so that saving does lose.
    photos = [read_image(file.path)[3:, 3:] for file in data.select(~known).images]
    plain, saved = (model.predict_proba(images) for images in (photos, [*map(as_jpeg, photos)]))
    assert (plain.argmax(axis=1) == saved.argmax(axis=1)).mean() >= 0.9
    assert np.median(abs(plain - saved).max(axis=1)) <= 0.05
