"""``partwhole reproduce``: choosing experiments, checking everything first, and running them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

import numpy as np

from partwhole.cli.terminal import note
from partwhole.core.errors import InputError
from partwhole.core.runner import caching
from partwhole.data.dataset import Dataset
from partwhole_book.datasets import manifest
from partwhole_book.experiments.agreement import agreement_lines
from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.costs import announce
from partwhole_book.experiments.experiment import Experiment, measure
from partwhole_book.experiments.provenance import provenance
from partwhole_book.experiments.records import Record, as_flags, read_record
from partwhole_book.experiments.run import Run
from partwhole_book.experiments.splits import training_images
from partwhole_book.experiments.xie.protocol import COPIED_SPECIES
from partwhole_book.places import committed_results

SMALLEST_CLASS = 5
ALL = "all"  # stands for every family
OUR_QUALITY = manifest.read_manifest("cub")["copy"]["quality"]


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
    return [each for each in EXPERIMENTS.values() if family in (each.family.name, ALL)]


def choose_experiments(
    family: str, groups: Sequence[str], names: Sequence[str]
) -> list[Experiment]:
    """The named experiments and those of the named groups; with neither, the usual ones."""
    members = family_members(family)
    if not groups and not names:
        return [each for each in members if family == ALL or not each.on_request]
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
    official = manifest.read_manifest(name).get("counts", data.classes)
    if foreign := [each for each in data.classes if each not in official]:
        raise InputError(
            f"{options.data}: Caltech-101 has no class {foreign[0]!r}; "
            "`partwhole compare` is for your own images"
        )
    data = data.select(data.labels < (options.classes or len(data.classes)))
    if len(data.classes) < 2 or np.bincount(data.labels).min() < SMALLEST_CLASS:
        raise InputError(
            f"the experiments need at least 2 classes, with at least {SMALLEST_CLASS} images each"
        )
    return data


def _birds_as_asked(birds: Dataset, resave: int | None) -> tuple[Dataset, int | None]:
    """The birds to measure, and the ``--resave`` that makes them from the official archive."""
    if not manifest.is_our_copy(birds):
        return birds.resaved(resave), resave
    if resave not in (None, OUR_QUALITY):
        raise InputError(f"--resave {resave} needs the original birds, and these were re-saved")
    return birds, OUR_QUALITY


def _originals(data: Dataset, root: Path | None) -> Dataset:
    originals = manifest.load("cub", root) if root else data
    if not set(data.select(data.labels < COPIED_SPECIES).ids) <= set(originals.ids):
        raise InputError(f"{root}: it lacks some images of the first {COPIED_SPECIES} species")
    if manifest.is_our_copy(originals):
        raise InputError("the group copy needs birds that were not re-saved; use --originals")
    return originals


def _records_in(folder: Path, experiments: Sequence[Experiment]) -> dict[str, Record]:
    paths = [folder / f"{experiment.name}.json" for experiment in experiments]
    return {path.stem: read_record(path) for path in paths if path.exists()}


def _protect_records(out: Path, experiments: Sequence[Experiment], run: Run) -> None:
    """No record gives way to another seed's, and no full one to a subset or to other pixels."""
    earlier = _records_in(out, experiments)
    full = [name for name, record in earlier.items() if not record.about["subset"]]
    is_the_books = out.resolve() == committed_results().resolve() or out.match("book/results")
    if run.subset and (full or is_the_books):
        raise InputError(f"{out}: only a full run may replace its records; choose another --out")
    for name, record in earlier.items():
        if record.about["seed"] != run.seed or (name in full and record.flags != run.flags):
            raise InputError(f"{out}: its {name} has another --seed or --resave; use another --out")


def _plan(experiments: Sequence[Experiment], options: Options) -> Run:
    """The run of experiments on one data set, once nothing stands in its way."""
    data, quality = _load(experiments[0].data, options), None
    if data.name == "cub":
        data, quality = _birds_as_asked(data, options.resave)
    protocols = [experiment.protocol for experiment in experiments]
    all_splits = max(protocol.splits for protocol in protocols)
    too_few_splits = options.splits is not None and options.splits < all_splits
    needs_strangers = any(protocol.needs_strangers for protocol in protocols)
    strangers = _load("caltech101", options) if needs_strangers else None
    is_whole = all(map(manifest.is_whole, filter(None, (data, strangers))))
    subset = too_few_splits or not is_whole or quality not in (None, OUR_QUALITY)
    limits = {"classes": options.classes, "splits": options.splits} if subset else {}
    flags = as_flags(resave=quality, seed=options.seed, **limits)
    run = Run(data, options.seed, options.splits, subset, strangers=strangers, flags=flags)
    if any(protocol.reads_originals for protocol in protocols):
        run.originals = _originals(data, options.originals)
    _protect_records(options.out, experiments, run)
    training_images(run)  # raises if a class has no image left for testing
    return run


def _summary(name: str, record: Record) -> str:
    protocols = dict.fromkeys(record.arrays.get("runs", ()))
    scores = [f"{protocol}: {record.scores(protocol).mean():.2f}%" for protocol in protocols]
    return "  ".join([name, *["(subset)"] * record.about["subset"], *scores])


def run_experiments(experiments: Sequence[Experiment], run: Run, cache: Path, out: Path) -> None:
    """Measure experiments on one data set, writing and printing each when it is done."""
    out.mkdir(parents=True, exist_ok=True)
    with caching(cache):
        for kind in dict.fromkeys(type(experiment.protocol) for experiment in experiments):
            alike = [each for each in experiments if type(each.protocol) is kind]
            kind.share_work(run, [run.prepared(each.estimator) for each in alike])
        for experiment in experiments:
            print(_summary(experiment.name, measure(experiment, run, out)), flush=True)


def _grouped(
    experiments: Sequence[Experiment], key: Callable[[Experiment], object]
) -> list[list[Experiment]]:
    keys = dict.fromkeys(map(key, experiments))
    return [[each for each in experiments if key(each) == own] for own in keys]


def _run_family(experiments: Sequence[Experiment], options: Options) -> Sequence[Experiment]:
    """Check all the inputs, then run every experiment. Returns them."""
    if options.resave and all(experiment.data != "cub" for experiment in experiments):
        note("--resave is for the birds, and leaves Caltech-101 as it is")
    plans = [(own, _plan(own, options)) for own in _grouped(experiments, attrgetter("data"))]
    for own, run in plans:
        announce(own, run, options.cache / run.dataset.name, options.jobs)
    for own, run in plans:
        run_experiments(own, run, options.cache / run.dataset.name, options.out)
    return experiments


def _is_finished(record: Record | None) -> bool:
    """Whether it is a full run's, by this very code. Uncommitted changes have no name."""
    if record is None or record.about["subset"] or "+changes" in str(record.about["commit"]):
        return False
    return all(record.about[key] == provenance()[key] for key in ("commit", "versions"))


def _run_all(experiments: Sequence[Experiment], options: Options) -> Sequence[Experiment]:
    """Run what is unfinished, on our pixels. Returns the experiments that lacked no input."""
    options = replace(options, resave=options.resave or OUR_QUALITY)
    needs = attrgetter("family", "data", "protocol.needs_strangers", "protocol.reads_originals")
    done = []
    for own in _grouped(experiments, needs):
        try:
            run = _plan(own, options)
            earlier = _records_in(options.out, own)
            if unfinished := [each for each in own if not _is_finished(earlier.get(each.name))]:
                cache = options.cache / run.dataset.name
                announce(unfinished, run, cache, options.jobs)
                run_experiments(unfinished, run, cache, options.out)
            done += own
        except InputError as error:
            note(f"left out {len(own)} of {own[0].family.name}'s experiments: {error}")
    return done


def reproduce(family: str, options: Options) -> bool:
    """Run the experiments, and say which agree with ours. Returns whether any was left out."""
    experiments = choose_experiments(family, options.only, options.row)
    if options.data and options.cache.resolve().is_relative_to(options.data.resolve()):
        raise InputError(
            f"{options.cache}: the cache cannot lie in the data root; choose another --cache"
        )
    if options.originals and not any(each.protocol.reads_originals for each in experiments):
        raise InputError("--originals is for `partwhole reproduce xie --only copy` alone")
    ours = _records_in(committed_results(), experiments)  # before the run can replace them
    done = (_run_all if family == ALL else _run_family)(experiments, options)
    names = [experiment.name for experiment in experiments]
    print(*agreement_lines(names, _records_in(options.out, done), ours), sep="\n")
    return len(done) < len(experiments)
