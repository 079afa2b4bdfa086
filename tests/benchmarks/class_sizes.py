"""What classes of unequal size do to each method. It writes the table of chapter 17.

usage: class_sizes.py DATA_ROOT [METHOD...] > book/class_sizes.json

Each problem has a large class and a small one. The birds are CUB's training images, and their large
class is eight species of one kind. To save time, the vocabularies are smaller than by default.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from partwhole import models
from partwhole.core.runner import caching
from partwhole.core.specimen import Specimen, bare
from partwhole_book.datasets import manifest
from partwhole_book.experiments.provenance import provenance

SIZES = ((10, 10), (30, 10), (4, 4), (200, 4))
NEW = 20  # images of each class
OBJECTS = (("Motorbikes", "wheelchair"), ("watch", "yin_yang"), ("airplanes", "ferry"))
# The first of eight sparrows, warblers and gulls; and a wren, a vireo and a tern.
BIRDS = ((113, 193), (158, 151), (59, 141))
METHODS = {
    "objects": models.ObjectClassifier(words=32),
    "network": models.PretrainedClassifier(),
    "ommer": models.CompositionalClassifier(),
    "beyond": models.PartFindingClassifier(words=16),
    "xie": models.PartMatchingClassifier(words=256),
}


def object_problems(root):
    data = manifest.load("caltech101", root)
    for names in OBJECTS:
        members = (np.flatnonzero(data.labels == data.classes.index(name)) for name in names)
        yield [[data.images[index] for index in own] for own in members]


def bird_problems(root):
    data = manifest.load("cub", root)
    birds = list(map(Specimen, data.images, data.boxes, data.points))
    for first, other in BIRDS:
        kinds = (np.isin(data.labels + 1, own) for own in (range(first, first + 8), other))
        yield [[birds[index] for index in np.flatnonzero(own & data.fixed_train)] for own in kinds]


def measure(method, classes, sizes):
    rng = np.random.default_rng(0)
    large, small = ([own[index] for index in rng.permutation(len(own))] for own in classes)
    model = METHODS[method].fit(large[: sizes[0]] + small[: sizes[1]], np.repeat([0, 1], sizes))
    new = large[-NEW:] + small[-NEW:]
    answers = model.answer(new if method == "xie" else list(map(bare, new)))
    is_right = np.array([each.label for each in answers]) == np.repeat([0, 1], NEW)
    return {
        "sizes": sizes,
        "recalls": (100 * is_right.reshape(2, NEW).mean(axis=1)).round().tolist(),
        "confidence": round(100 * np.mean([each.confidence for each in answers]), 1),
        "estimate": round(model.held_out_.accuracy, 1),
        "interval": np.round(model.held_out_.interval, 1).tolist(),
    }


if __name__ == "__main__":
    trials = {}
    with TemporaryDirectory() as folder, caching(Path(folder)):
        for method in sys.argv[2:] or METHODS:
            problems = bird_problems if method in ("beyond", "xie") else object_problems
            found = problems(Path(sys.argv[1]))
            trials[method] = [measure(method, own, sizes) for own in found for sizes in SIZES]
            print(method, "is done", file=sys.stderr)
    print(json.dumps(provenance() | {"trials": trials}))
