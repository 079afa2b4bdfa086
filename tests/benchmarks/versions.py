"""The classifiers of two checkouts, in turns on the same real images and one core.

git worktree add ../before COMMIT
python tests/benchmarks/versions.py DATA_ROOT ../before/lib lib

It uses only the public interface, so that any release can take part.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.base import clone

from partwhole import models, xie
from partwhole_book.datasets import manifest

CLASSES = 3
PER_CLASS = 16
ROUNDS = 3
METHODS = {
    "ommer": ("CompositionalClassifier", "caltech101", {}),
    "xie": ("PartMatchingClassifier", "cub", {"words": 512}),
    "beyond": ("PartFindingClassifier", "cub", {"words": 16}),
}


def timed(function, *arguments):
    started = time.process_time()
    result = function(*arguments)
    return time.process_time() - started, result


def measure(method, root):
    """Processor seconds to train and to answer, and of those, the seconds that GrabCut takes."""
    kind, name, parameters = METHODS[method]
    data = manifest.load(name, root)
    chosen = np.concatenate([np.flatnonzero(data.labels == c)[:PER_CLASS] for c in range(CLASSES)])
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
    training, _ = timed(model.fit, items[::2], labels[::2])
    answering, answers = timed(model.predict, asked[1::2])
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


def race(root, libraries):
    for method in METHODS:
        rounds = [[measure_apart(each, method, root) for each in libraries] for _ in range(ROUNDS)]
        sides = [best(runs) for runs in zip(*rounds, strict=True)]
        before, after = (side["seconds"] - side["grabcut"] for side in sides)
        same = np.equal(*(side["answers"] for side in sides)).mean()
        print(
            f"{method}: {before:.1f} s, then {after:.1f} s ({after / before:.2f} times), without "
            f"GrabCut's {sides[0]['grabcut']:.1f} and {sides[1]['grabcut']:.1f}; "
            f"{same:.0%} of the answers agree",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1] == "--measure":
        print(json.dumps(measure(sys.argv[2], Path(sys.argv[3]))))
    else:
        race(sys.argv[1], sys.argv[2:])
