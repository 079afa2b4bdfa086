"""What a run will cost, said before it starts."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import joblib

from partwhole.core.cache import Cache
from partwhole.core.errors import InputError
from partwhole_book.datasets.manifest import read_manifest
from partwhole_book.experiments.run import Row, Run
from partwhole_book.experiments.splits import OMMER_SPLITS

GIGABYTE = 1e9


class Cost(NamedTuple):
    """On the whole data set: the processor minutes of an AMD EPYC, and the room in the cache."""

    minutes: float
    gigabytes: float


# For each paper, the stages that its rows share; and for each of its groups, a typical row.
SHARED = {
    "ommer": Cost(6, 1.7),
    "xie": Cost(45, 10.5),
    "beyond": Cost(10, 1.5),
    "pretrained": Cost(2, 0.1),
}
ROW = {
    ("ommer", "baseline"): Cost(8, 0.1),
    ("ommer", "paper"): Cost(12, 1),
    ("ommer", "controls"): Cost(6, 0.7),
    ("ommer", "selection"): Cost(15, 1.5),
    ("ommer", "readings"): Cost(13, 4),
    ("xie", "baseline"): Cost(2, 0),
    ("xie", "paper"): Cost(2, 0),
    ("xie", "controls"): Cost(2, 0),
    ("xie", "selection"): Cost(10, 0.2),
    ("xie", "copy"): Cost(3, 0.7),
    ("beyond", "birds"): Cost(6, 0.4),
    ("beyond", "objects"): Cost(4, 0.2),
    ("beyond", "selection"): Cost(7, 0.1),
    ("beyond", "advice"): Cost(12, 0.2),
    ("pretrained", "birds"): Cost(25, 1.8),
    ("pretrained", "objects"): Cost(15, 1),
    ("pretrained", "studies"): Cost(10, 0.6),
    ("pretrained", "advice"): Cost(17, 1.2),
    ("pretrained", "selection"): Cost(15, 1),
}
# The whole hierarchy is no typical row: it has the most splits, and grows its trees anew for each.
HIERARCHY = "ommer.full"
HIERARCHY_SPLIT = Cost(14, 1.5)


def _row_costs(paper: str, row: Row, run: Run) -> list[Cost]:
    if row.name == HIERARCHY:
        return [HIERARCHY_SPLIT for _ in run.split_numbers(OMMER_SPLITS)]
    return [ROW[paper, row.group]]


def announce(paper: str, rows: Sequence[Row], run: Run, cache: Path, jobs: int) -> None:
    """Say what these rows cost on the run's images, and refuse too small a disk."""
    share = len(run.dataset) / read_manifest(run.dataset.name)["images"]
    costs = [SHARED[paper], *(cost for row in rows for cost in _row_costs(paper, row, run))]
    cores = min(joblib.effective_n_jobs(jobs), joblib.cpu_count())
    minutes = 1 + share * sum(cost.minutes for cost in costs) / cores
    needed = 0.1 + share * sum(cost.gigabytes for cost in costs)
    cache.mkdir(parents=True, exist_ok=True)
    held = Cache(cache).size() / GIGABYTE
    free = shutil.disk_usage(cache).free / GIGABYTE
    print(
        f"From an empty cache: about {minutes:.0f} minutes on {cores} fast cores, and "
        f"{needed:.1f} GB in {cache}, which holds {held:.1f} GB and has {free:.1f} GB free.",
        flush=True,
    )
    if free + held < needed:
        raise InputError(f"{cache}: too little free space; make room, or choose another --cache")
