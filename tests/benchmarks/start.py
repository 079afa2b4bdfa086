"""The processor time of `partwhole predict` for one photograph, beside another version's.

python tests/benchmarks/start.py PHOTOGRAPH OTHER_CHECKOUT
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parents[2]
MODELS = ROOT / "tests" / "fixtures" / "model_format2"
RUNS = 7


def seconds(checkout, method, photograph):
    command = [sys.executable, "-m", "partwhole", "predict", MODELS / f"{method}.model", photograph]
    environment = os.environ | {"PYTHONPATH": str(Path(checkout, "lib"))}
    before = os.times()
    subprocess.run(command, env=environment, capture_output=True, check=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])  # the children's user and system time


def main(photograph, other):
    found = {}
    for method in ("objects", "beyond", "ommer"):
        runs = [[seconds(each, method, photograph) for each in (ROOT, other)] for _ in range(RUNS)]
        this, that = map(median, zip(*runs, strict=True))
        found[method] = {"this": round(this, 2), "other": round(that, 2)}
    print(json.dumps(found, indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
