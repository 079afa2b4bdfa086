"""The papers' numbers, ours beside them, and the rule that gives each its verdict."""

import csv
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from partwhole.core.arrays import Floats
from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.experiment import Experiment
from partwhole_book.experiments.records import Record
from partwhole_book.places import shipped

TOLERANCE = 2.0  # points of accuracy
SPARSENESS = "ommer.sparseness"  # the one published number that is no accuracy
SHARE_TOLERANCE = 0.1  # of that number
OUR_VARIANTS = ("ommer.full",)
MAIN_PROTOCOL = {"cub": "fixed", "caltech101": "30"}


class Comparison(NamedTuple):
    """One published number. ``spread`` is the standard deviation of ours over the splits."""

    id: str
    published: float | None
    measured: float | None
    spread: float | None
    verdict: str


def _locate(identifier: str) -> dict[str, str]:
    if identifier.startswith("ommer."):
        return {"record": identifier, "protocol": "30"}
    _, _, method, *size = identifier.split(".")
    name = f"xie.{'gpp40' if method == 'hpm' else method}"
    return {"record": name, "protocol": size[0] if size else "fixed"}


def published_rows() -> dict[str, dict[str, str]]:
    """Each row of book/published.csv by id, with the record and the protocol that measure it."""
    with (shipped() / "book" / "published.csv").open(encoding="utf-8", newline="") as stream:
        return {row["id"]: row | _locate(row["id"]) for row in csv.DictReader(stream)}


def sparseness(record: Record, users: str = "curves") -> Floats:
    """In each split, the mean percentage of a test image's patches that are in use.

    Their ``users`` are the chosen "curves", or all the "leaves".
    """
    return np.array([100 * record[users][test].mean(dtype=float) for test in record["tested"]])


def verdict(identifier: str, published: float, measured: float) -> str:
    """Close to the paper is "reproduced"; else ours is "higher" or "lower".

    Where our experiment is not the paper's method as written, coming close is "variant".
    """
    tolerance = SHARE_TOLERANCE * published if identifier == SPARSENESS else TOLERANCE
    if abs(measured - published) <= tolerance:
        return "variant" if identifier in OUR_VARIANTS else "reproduced"
    return "higher" if measured > published else "lower"


def _compare(
    identifier: str,
    published: float | None,
    record: Record | None,
    protocol: str,
    judge: Callable[[float], str],
) -> Comparison:
    is_sparseness = identifier == SPARSENESS
    if record is None or not (is_sparseness or protocol in record.arrays.get("runs", ())):
        return Comparison(identifier, published, None, None, "not yet measured")
    values = sparseness(record) if is_sparseness else record.scores(protocol)
    measured = round(float(values.mean()), 2)
    spread = round(float(values.std(ddof=1)), 2) if len(values) > 1 else None
    judged = "subset" if record.about["subset"] else judge(measured)
    return Comparison(identifier, published, measured, spread, judged)


def compare(records: Mapping[str, Record]) -> list[Comparison]:
    """Every published number, with what the records say about it."""
    return [
        _compare(
            name, value, records.get(row["record"]), row["protocol"], partial(verdict, name, value)
        )
        for name, row in published_rows().items()
        for value in [float(row["value"])]
    ]


def best_rival(experiment: Experiment) -> float | None:
    """The best published accuracy without a network that we know of, for a headline result."""
    conditions = experiment.data, experiment.given_at_test
    with (shipped() / "book" / "rivals.csv").open(encoding="utf-8", newline="") as stream:
        accuracies = [
            float(rival["accuracy"])
            for rival in csv.DictReader(stream)
            if (rival["data_set"], rival["given_at_test"]) == conditions
        ]
    return max(accuracies, default=None)


def _standing(experiment: Experiment, rival: float | None, measured: float) -> str:
    if experiment.family.uses_outside_data:
        return "uses outside data"
    if rival is None:
        return "ours"
    return "higher" if measured > rival else "lower"


def compare_ours(records: Mapping[str, Record]) -> list[Comparison]:
    """Every other experiment that has an accuracy: our controls, and our own methods."""
    published = {row["record"] for row in published_rows().values()}
    return [
        _compare(name, rival, records.get(name), MAIN_PROTOCOL[experiment.data], judge)
        for name, experiment in EXPERIMENTS.items()
        if name not in published and experiment.protocol.has_accuracy
        for rival in [best_rival(experiment)]
        for judge in [partial(_standing, experiment, rival)]
    ]
