"""``partwhole reproduce``: choosing experiments, checking everything first, and running them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from partwhole.core.errors import InputError
from partwhole.core.runner import caching
from partwhole.data.dataset import Dataset
from partwhole_book.datasets import manifest
from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.costs import announce
from partwhole_book.experiments.experiment import Experiment, measure
from partwhole_book.experiments.records import Record, read_record
from partwhole_book.experiments.run import Run
from partwhole_book.experiments.splits import training_images
from partwhole_book.experiments.xie.protocol import COPIED_SPECIES
from partwhole_book.places import committed_results

SMALLEST_CLASS = 5


@dataclass(frozen=True)
class Options:
    """The command's options. ``partwhole reproduce --help`` says what each is."""

    data: Path | None
    cache: Path
    out: Path
    only: Sequence[str] = ()
    row: Sequence[str] = ()
    classes: int | None = None
    splits: int | None = None
    seed: int = 0
    resave: int | None = None
    jobs: int = -1
    originals: Path | None = None


def family_members(family: str) -> list[Experiment]:
    """All the experiments that ``partwhole reproduce FAMILY`` can run."""
    return [experiment for experiment in EXPERIMENTS.values() if experiment.family.name == family]


def choose_experiments(
    family: str, groups: Sequence[str], names: Sequence[str]
) -> list[Experiment]:
    """The named experiments and those of the named groups; with neither, all not on request."""
    members = family_members(family)
    if not groups and not names:
        return [experiment for experiment in members if not experiment.on_request]
    all_groups = dict.fromkeys(experiment.group for experiment in members)
    for group in groups:
        if group not in all_groups:
            choices = ", ".join(all_groups)
            raise InputError(f"{family} has no group {group!r}; choose from {choices}")
    for name in names:
        if name not in (experiment.name for experiment in members):
            listing = f"`partwhole reproduce {family} --list`"
            raise InputError(f"{family} has no experiment {name!r}; {listing} has them")
    return [each for each in members if each.name in names or each.group in groups]


def _load(name: str, options: Options) -> Dataset:
    data = manifest.load(name, options.data)
    data = data.select(data.labels < (options.classes or len(data.classes)))
    if len(data.classes) < 2 or np.bincount(data.labels).min() < SMALLEST_CLASS:
        raise InputError(
            f"the experiments need at least 2 classes, with at least {SMALLEST_CLASS} images each"
        )
    return data.resaved(options.resave)


def _originals(data: Dataset, root: Path | None) -> Dataset | None:
    if root is None:
        return None
    originals = manifest.load("cub", root)
    if not set(data.select(data.labels < COPIED_SPECIES).ids) <= set(originals.ids):
        raise InputError(f"{root}: it lacks some images of the first {COPIED_SPECIES} species")
    return originals


def _protect_full_runs(out: Path, experiments: Sequence[Experiment]) -> None:
    """A subset may replace neither the book's records nor a reader's own full ones."""
    records = [out / f"{experiment.name}.json" for experiment in experiments]
    is_the_books = out.resolve() == committed_results().resolve() or out.match("book/results")
    if is_the_books or any(p.exists() and not read_record(p).about["subset"] for p in records):
        raise InputError(f"{out}: only a full run may replace its records; choose another --out")


def _plan(name: str, experiments: Sequence[Experiment], options: Options) -> Run:
    """The run on one data set, once nothing stands in its way."""
    data = _load(name, options)
    all_splits = max(experiment.protocol.splits for experiment in experiments)
    too_few_splits = options.splits is not None and options.splits < all_splits
    needs_strangers = any(experiment.protocol.needs_strangers for experiment in experiments)
    strangers = _load("caltech101", options) if needs_strangers else None
    subset = too_few_splits or not all(map(manifest.is_whole, filter(None, (data, strangers))))
    if subset:
        _protect_full_runs(options.out, experiments)
    originals = _originals(data, options.originals)
    run = Run(data, options.seed, options.splits, subset, originals, strangers=strangers)
    training_images(run)  # raises if a class has no image left for testing
    announce(experiments, run, options.cache / name, options.jobs)
    return run


def _summary(name: str, record: Record) -> str:
    protocols = dict.fromkeys(record.arrays.get("runs", ()))
    scores = [f"{protocol}: {record.scores(protocol).mean():.2f}%" for protocol in protocols]
    return "  ".join([name, *["(subset)"] * record.about["subset"], *scores])


def run_experiments(experiments: Sequence[Experiment], run: Run, cache: Path, out: Path) -> None:
    """Measure experiments on one data set, writing and printing each when it is done."""
    with caching(cache):
        for kind in dict.fromkeys(type(experiment.protocol) for experiment in experiments):
            alike = [each for each in experiments if type(each.protocol) is kind]
            kind.share_work(run, [run.prepared(each.estimator) for each in alike])
        for experiment in experiments:
            print(_summary(experiment.name, measure(experiment, run, out)), flush=True)


def reproduce(family: str, options: Options) -> None:
    """Check all the inputs, then run the experiments."""
    experiments = choose_experiments(family, options.only, options.row)
    if options.data and options.cache.resolve().is_relative_to(options.data.resolve()):
        raise InputError(
            f"{options.cache}: the cache cannot lie in the data root; choose another --cache"
        )
    if options.originals and not any(each.protocol.reads_originals for each in experiments):
        raise InputError("--originals is for `partwhole reproduce xie --only copy` alone")
    by_data: dict[str, list[Experiment]] = {}
    for experiment in experiments:
        by_data.setdefault(experiment.data, []).append(experiment)
    runs = {name: _plan(name, own, options) for name, own in by_data.items()}
    options.out.mkdir(parents=True, exist_ok=True)
    for name, run in runs.items():
        run_experiments(by_data[name], run, options.cache / name, options.out)
