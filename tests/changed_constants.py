"""Ten changes to a constant. Run this file to see which records the canaries then call stale.

Each is made in a temporary copy of the source, and tried on the experiments of one method.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
COPIED = ("lib", "book/support", "book/results", "data_manifest", "tests")


class Change(NamedTuple):
    file: str
    old: str
    new: str
    experiments: str  # how the names start


CHANGES = [
    Change("ommer/curves.py", "KNOT_SPACING = 12.0", "KNOT_SPACING = 13.0", "ommer."),
    Change("ommer/pipeline.py", "PAIRS_A_RIDGE = 6", "PAIRS_A_RIDGE = 7", "ommer."),
    Change("xie/contours.py", "_TEXTURE_WEIGHT = 4", "_TEXTURE_WEIGHT = 4.5", "xie."),
    Change("xie/foreground.py", "iterations: int = 4", "iterations: int = 5", "xie."),
    Change("part_finding/pose.py", "RADIUS = 0.03", "RADIUS = 0.032", "ours.cub."),
    Change("part_finding/pose.py", "RANK = 2000", "RANK = 1500", "ours.cub."),
    Change("fisher_grid/representation.py", "SPACING = 1.1", "SPACING = 1.15", "ours.caltech"),
    Change("pretrained/probes.py", "RIDGE = 0.3", "RIDGE = 0.33", "pretrained."),
    Change("learning/balanced.py", "_TOLERANCE = 0.02", "_TOLERANCE = 0.03", "pretrained."),
    Change("features/codebook.py", "_SAMPLE_PASSES = 12", "_SAMPLE_PASSES = 11", "ommer."),
]


def copy_source(folder):
    for name in COPIED:
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "pyproject.toml", folder)


def changed_source(change):
    source = (ROOT / "lib" / "partwhole" / change.file).read_text()
    assert source.count(change.old) == 1, f"{change.file} must hold {change.old!r} once"
    return source.replace(change.old, change.new)


def try_change(change, copy):
    """The records that the failures name, and pytest's last line."""
    path = copy / "lib" / "partwhole" / change.file
    original = path.read_text()
    path.write_text(changed_source(change))
    test = "tests/support/experiments/test_canaries.py"
    output = subprocess.run(
        [sys.executable, "-B", "-m", "pytest", "-q", "-rN", test, "-k", change.experiments],
        cwd=copy,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(["lib", "book/support"])},
        capture_output=True,
        text=True,
    ).stdout
    path.write_text(original)
    return re.findall(r"^The record (\S+) is stale", output, re.MULTILINE), output.splitlines()[-1]


if __name__ == "__main__":
    missed = 0
    with TemporaryDirectory() as folder:
        copy_source(Path(folder))
        for change in CHANGES:
            stale, counts = try_change(change, Path(folder))
            missed += not stale
            print(f"{change.file}, {change.new}: {counts}\n  {' '.join(stale)}", flush=True)
    sys.exit(f"{missed} missed" if missed else 0)
