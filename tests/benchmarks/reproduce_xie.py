"""Xie's own experiments by two checkouts, each from an empty cache and on one core.

git worktree add ../before COMMIT
python tests/benchmarks/reproduce_xie.py DATA_ROOT CLASSES ../before .

A few classes show the stages that run for each image. The Gram matrices and the SVMs grow with the
square of the images, so they show only with many.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

EXPERIMENTS = ["--only", "baseline", "--only", "paper"]
WARM_UP = ["--row", "xie.gpp40", "--row", "xie.refined", "--splits", "1"]


def children_seconds():
    times = os.times()
    return times.children_user + times.children_system


def reproduce(checkout, root, classes, options):
    """The processor seconds of one run, and each of its records' predictions."""
    packages = os.pathsep.join(str(Path(checkout, name)) for name in ("lib", "book/support"))
    environment = os.environ | {"PYTHONPATH": packages, "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "partwhole", "reproduce", "xie", *options]
    command += ["--data", root, "--classes", classes, "--jobs", "1"]
    with TemporaryDirectory() as folder:
        command += ["--cache", Path(folder, "cache"), "--out", folder]
        started = children_seconds()
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        seconds = children_seconds() - started
        records = {path.stem: dict(np.load(path)) for path in Path(folder).glob("*.npz")}
    return seconds, {name: own["predicted"] for name, own in records.items() if "predicted" in own}


def compare(root, classes, *checkouts):
    for checkout in checkouts:  # so that neither time includes compiling
        reproduce(checkout, root, "2", WARM_UP)
    runs = [reproduce(checkout, root, classes, EXPERIMENTS) for checkout in checkouts]
    (before, old), (after, new) = runs
    tested = sum(np.count_nonzero(predicted >= 0) for predicted in old.values())
    changed = sum(np.count_nonzero(old[name] != new[name]) for name in old)
    print(
        f"{before:.0f} processor seconds, then {after:.0f} ({after / before:.2f} times); "
        f"{changed} of {tested} predictions differ, in {len(old)} experiments"
    )


if __name__ == "__main__":
    compare(*sys.argv[1:])
