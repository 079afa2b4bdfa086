"""What a run will cost, said before it starts."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import joblib

from partwhole.core.cache import Cache
from partwhole.core.errors import InputError
from partwhole_book.datasets.manifest import read_manifest
from partwhole_book.experiments.experiment import Experiment
from partwhole_book.experiments.run import Run

GIGABYTE = 1e9


def announce(experiments: Sequence[Experiment], run: Run, cache: Path, jobs: int) -> None:
    """Say what these experiments of one family cost on the run's images. Refuse a small disk."""
    costs = [experiments[0].family.shared_cost]
    for experiment in experiments:
        splits = len(run.split_numbers(experiment.protocol.splits))
        costs += [experiment.cost] * (splits if experiment.cost.per_split else 1)
    share = len(run.dataset) / read_manifest(run.dataset.name)["images"]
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
