"""Time and memory of training, at a usual number of real images and at ten times as many.

python tests/benchmarks/scaling.py DATA_ROOT
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from sklearn.base import clone

from partwhole.learning.folds import shuffled_ranks
from partwhole.models import CompositionalClassifier, PartMatchingClassifier
from partwhole.xie import Specimen
from partwhole_book.datasets import manifest

CLASSES = 5


def measure(method, root, per_class):
    data = manifest.load("cub" if method == "xie" else "caltech101", root)
    large = np.flatnonzero(np.bincount(data.labels) > 50)[:CLASSES]
    data = data.select(np.isin(data.labels, large) & (shuffled_ranks(data.labels, 0) < per_class))
    model, inputs = CompositionalClassifier(), data.images
    if method == "xie":
        model, inputs = PartMatchingClassifier(), [*map(Specimen, inputs, data.boxes, data.points)]
    clone(model).set_params(words=40).fit(inputs[:3] + inputs[-3:], [0, 0, 0, 1, 1, 1])  # compile
    started = time.process_time()
    model.fit(inputs, data.labels)
    trained = time.process_time()
    model.predict(inputs[:10])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return (
        f"{method}, {len(data)} images: {trained - started:.0f} processor seconds, {peak:.1f} GB, "
        f"then {(time.process_time() - trained) / 10:.2f} s for each answer"
    )


if __name__ == "__main__":
    for method in ("ommer", "xie"):
        for per_class in (5, 50):
            with ProcessPoolExecutor(1) as fresh:  # a peak of memory cannot be reset
                print(
                    fresh.submit(measure, method, Path(sys.argv[1]), per_class).result(), flush=True
                )
