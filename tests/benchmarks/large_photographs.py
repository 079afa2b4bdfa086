"""What `partwhole train objects` costs on sixty JPEGs of 12 megapixels, in one process.

python tests/benchmarks/large_photographs.py DATA_ROOT [LIBRARY ...]

The photographs are CUB's, enlarged and given a sensor's noise. Each LIBRARY is a checkout's lib
folder, so that releases can be compared. By default it is the installed one.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

SPECIES = 3
PER_CLASS = 20
SIZE = (4000, 3000)
NOISE = 8  # levels of 255


def write_photographs(root, folder):
    noise = np.random.default_rng(0).integers(NOISE, size=(*SIZE[::-1], 3), dtype=np.uint8)
    for species in sorted((root / "CUB_200_2011" / "images").iterdir())[:SPECIES]:
        (folder / species.name).mkdir(parents=True)
        for path in sorted(species.glob("*.jpg"))[:PER_CLASS]:
            large = np.asarray(Image.open(path).convert("RGB").resize(SIZE, Image.BILINEAR))
            noisy = np.minimum(large, 255 - NOISE) + noise
            Image.fromarray(noisy).save(folder / species.name / path.name, quality=92)


def measure(folder, library):
    words = ["train", "objects", folder / "photos", "--out", folder / "model", "--jobs", "1"]
    environment = os.environ | ({"PYTHONPATH": library} if library else {})
    command = subprocess.Popen([sys.executable, "-m", "partwhole", *words], env=environment)
    _, status, usage = os.wait4(command.pid, 0)
    assert status == 0
    return (
        f"{usage.ru_utime + usage.ru_stime:.0f} processor seconds, {usage.ru_maxrss / 1e6:.2f} GB"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        write_photographs(Path(sys.argv[1]), Path(name, "photos"))
        for library in sys.argv[2:] or [""]:
            print(library, measure(Path(name), library), flush=True)
