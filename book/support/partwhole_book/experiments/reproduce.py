"""``partwhole reproduce``: choosing rows, checking everything first, and running them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from partwhole.core.errors import InputError
from partwhole.core.runner import caching
from partwhole.data.dataset import Dataset
from partwhole_book.datasets import manifest
from partwhole_book.experiments.costs import announce
from partwhole_book.experiments.ours.advice import show_strangers
from partwhole_book.experiments.ours.objects import score_design, score_together
from partwhole_book.experiments.pretrained.trials import MOST_DRAWS
from partwhole_book.experiments.records import Record, read_record
from partwhole_book.experiments.rows import TABLE, find_row
from partwhole_book.experiments.run import Row, Run, measure
from partwhole_book.experiments.splits import OMMER_SPLITS, SIDE_SPLITS, XIE_SPLITS, caltech_splits
from partwhole_book.experiments.xie.protocol import COPIED_SPECIES, SharedGram, segment_together
from partwhole_book.places import committed_results

ON_REQUEST = ("selection", "readings", "copy", "advice")  # groups that run only when named
SMALLEST_CLASS = 5
# A run with fewer splits than a paper's rows have on a data set is a subset.
ALL_SPLITS = {
    ("ommer", "caltech101"): OMMER_SPLITS,
    ("xie", "cub"): XIE_SPLITS,
    ("beyond", "cub"): 1,
    ("beyond", "caltech101"): SIDE_SPLITS,
    ("pretrained", "cub"): MOST_DRAWS,
    ("pretrained", "caltech101"): MOST_DRAWS,
}


@dataclass(frozen=True)
class Options:
    """The command's options. ``partwhole reproduce --help`` says what each is."""

    data: Path | None
    cache: Path
    out: Path
    only: Sequence[str] | None = None
    row: Sequence[str] | None = None
    classes: int | None = None
    splits: int | None = None
    seed: int = 0
    resave: int | None = None
    jobs: int = -1
    originals: Path | None = None


def choose_rows(paper: str, groups: Sequence[str] | None, names: Sequence[str] | None) -> list[Row]:
    """The named rows and those of the named groups; with neither, all but those on request."""
    known = list(dict.fromkeys(row.group for row in TABLE[paper]))
    if not groups and not names:
        groups = [group for group in known if group not in ON_REQUEST]
    if unknown := [group for group in groups or () if group not in known]:
        raise InputError(f"{paper} has no group {unknown[0]!r}; choose from {', '.join(known)}")
    named = {find_row(name, paper).name for name in names or ()}
    return [row for row in TABLE[paper] if row.name in named or row.group in (groups or ())]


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


def _protect_full_runs(out: Path, rows: Sequence[Row]) -> None:
    """A subset may replace neither the book's records nor a reader's own full ones."""
    records = [out / f"{row.name}.json" for row in rows]
    is_the_books = out.resolve() == committed_results().resolve() or out.match("book/results")
    if is_the_books or any(p.exists() and not read_record(p).about["subset"] for p in records):
        raise InputError(f"{out}: only a full run may replace its records; choose another --out")


def _plan(paper: str, name: str, rows: Sequence[Row], options: Options) -> Run:
    """The run on one data set, once nothing stands in its way."""
    data = _load(name, options)
    too_few_splits = options.splits is not None and options.splits < ALL_SPLITS[paper, name]
    needs_strangers = any(row.protocol is show_strangers for row in rows)
    strangers = _load("caltech101", options) if needs_strangers else None
    subset = too_few_splits or not all(map(manifest.is_whole, filter(None, (data, strangers))))
    if subset:
        _protect_full_runs(options.out, rows)
    originals = _originals(data, options.originals)
    run = Run(data, options.seed, options.splits, subset, originals, strangers=strangers)
    if name == "caltech101":
        caltech_splits(run, 1)  # raises if a class has no image left for testing
    announce(paper, rows, run, options.cache / name, options.jobs)
    return run


def _summary(name: str, record: Record) -> str:
    protocols = dict.fromkeys(record.arrays.get("runs", ()))
    scores = [f"{protocol}: {record.scores(protocol).mean():.2f}%" for protocol in protocols]
    return "  ".join([name, *["(subset)"] * record.about["subset"], *scores])


def run_rows(rows: Sequence[Row], run: Run, cache: Path, out: Path) -> None:
    """Measure rows of one data set, writing and printing each when it is done."""
    with caching(cache):
        sharing = [run.prepared(r.estimator) for r in rows if isinstance(r.protocol, SharedGram)]
        segment_together(run.items, sharing)
        score_together(run, [run.prepared(r.estimator) for r in rows if r.protocol is score_design])
        for row in rows:
            print(_summary(row.name, measure(row, run, out)), flush=True)


def reproduce(paper: str, options: Options) -> None:
    """Check all the inputs, then run the rows."""
    rows = choose_rows(paper, options.only, options.row)
    if options.data and options.cache.resolve().is_relative_to(options.data.resolve()):
        raise InputError(
            f"{options.cache}: the cache cannot lie in the data root; choose another --cache"
        )
    if options.originals and not any(row.group == "copy" for row in rows):
        raise InputError("--originals is for `partwhole reproduce xie --only copy` alone")
    by_data: dict[str, list[Row]] = {}
    for row in rows:
        by_data.setdefault(row.data, []).append(row)
    runs = {name: _plan(paper, name, own, options) for name, own in by_data.items()}
    options.out.mkdir(parents=True, exist_ok=True)
    for name, run in runs.items():
        run_rows(by_data[name], run, options.cache / name, options.out)
