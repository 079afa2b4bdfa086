"""The classifiers of two checkouts, in turns on the same real images and one core.

git worktree add ../before COMMIT
python tests/benchmarks/versions.py DATA_ROOT ../before/lib lib [--only ommer.full] [--rounds 1]

It uses only the public interface, so that any release can take part.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from partwhole import models, xie
from partwhole_book.datasets import manifest

CLASSES = 3
PER_CLASS = 16
ROUNDS = 3
METHODS = {
    "ommer": ("CompositionalClassifier", "caltech101", {}),
    "xie": ("PartMatchingClassifier", "cub", {"words": 512}),
    "beyond": ("PartFindingClassifier", "cub", {"words": 16}),
    "ommer.full": ("CompositionalClassifier", "caltech101", {"side": None}),
}
# Classes, and training and test images of each, where three classes would hide the main costs.
LARGE = {"ommer.full": (50, 30, 15)}


def timed(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def choose(method, labels):
    """The indices of the images, and which of them are for training."""
    classes, training, testing = LARGE.get(method, (CLASSES, PER_CLASS, 0))
    by_class = [np.flatnonzero(labels == c)[: training + testing] for c in range(classes)]
    ranks = np.concatenate([np.arange(len(own)) for own in by_class])
    return np.concatenate(by_class), ranks < training if testing else ranks % 2 == 0


def measure(method, root):
    """Processor seconds to train and to answer, and of those, the seconds that GrabCut takes."""
    kind, name, parameters = METHODS[method]
    data = manifest.load(name, root)
    chosen, train = choose(method, data.labels)
    images = [data.images[i] for i in chosen]
    items = images
    if name == "cub":
        items = [*map(xie.Specimen, images, data.boxes[chosen], data.points[chosen])]
    labels = data.labels[chosen]
    asked = items if method == "xie" else images
    model = getattr(models, kind)(n_jobs=1, **parameters)
    few = [0, 2, 4, -6, -4, -2]
    warm = clone(model).set_params(words=min(model.words, 40) // (4 if method == "beyond" else 1))
    warm.fit([items[i] for i in few], labels[few]).predict(asked[:1])  # load the compiled code
    independent = {"groups": range(train.sum())} if has_fit_parameter(model, "groups") else {}
    fit = partial(model.fit, **independent) if method in LARGE else model.fit
    training, _ = timed(fit, list(compress(items, train)), labels[train])
    answering, answers = timed(model.predict, list(compress(asked, ~train)))
    frames = map(xie.crop_to_box, items if method == "xie" else [])
    grabcut = sum(timed(xie.infer_foreground, frame)[0] for frame in frames)
    return {"seconds": training + answering, "grabcut": grabcut, "answers": answers.tolist()}


def measure_apart(library, method, root):
    environment = os.environ | {"PYTHONPATH": library, "OMP_NUM_THREADS": "1"}
    command = [sys.executable, __file__, "--measure", method, root]
    return json.loads(subprocess.check_output(command, env=environment))


def best(runs):
    """Other work can only slow a run, so each time is the shortest of its rounds."""
    return runs[0] | {key: min(run[key] for run in runs) for key in ("seconds", "grabcut")}


def race(root, libraries, methods, count):
    for method in methods:
        rounds = [[measure_apart(each, method, root) for each in libraries] for _ in range(count)]
        sides = [best(runs) for runs in zip(*rounds, strict=True)]
        before, after = (side["seconds"] - side["grabcut"] for side in sides)
        same = np.equal(*(side["answers"] for side in sides)).mean()
        print(
            f"{method}: {before:.1f} s, then {after:.1f} s ({after / before:.2f} times), without "
            f"GrabCut's {sides[0]['grabcut']:.1f} and {sides[1]['grabcut']:.1f}; "
            f"{same:.1%} of the answers agree",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1] == "--measure":
        print(json.dumps(measure(sys.argv[2], Path(sys.argv[3]))))
    else:
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("root")
        parser.add_argument("libraries", nargs=2)
        parser.add_argument("--only", choices=METHODS, action="append")
        parser.add_argument("--rounds", type=int, default=ROUNDS)
        options = parser.parse_args()
        methods = options.only or [method for method in METHODS if method not in LARGE]
        race(options.root, options.libraries, methods, options.rounds)
