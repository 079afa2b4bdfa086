"""All that describes an experiment, and how its outcome becomes a record."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from partwhole_book.experiments.fingerprint import fingerprint
from partwhole_book.experiments.provenance import provenance
from partwhole_book.experiments.records import Record, write_record
from partwhole_book.experiments.run import Outcome, Run
from partwhole_book.experiments.settings import as_json, settings_of


class Protocol:
    """A way to measure an estimator on a run's images."""

    splits: int = 1  # the most splits or draws that it asks for; a run with fewer is a subset
    has_accuracy: bool = True  # whether it predicts the test images of the data set's splits
    needs_strangers: bool = False
    reads_originals: bool = False

    def __call__(self, run: Run, estimator: Any) -> Outcome:
        raise NotImplementedError

    @staticmethod
    def share_work(run: Run, estimators: Sequence[Any]) -> None:
        """Learn of all the estimators that a run will measure with this kind of protocol."""


@dataclass(frozen=True)
class Study(Protocol):
    """A search, or a measurement of something other than the accuracy on test images."""

    function: Callable[[Run, Any], Outcome]
    splits: int = 1
    needs_strangers: bool = False

    has_accuracy = False

    def __call__(self, run: Run, estimator: Any) -> Outcome:
        return self.function(run, estimator)


class Cost(NamedTuple):
    """On the whole data set: the processor minutes of an AMD EPYC, and the room in the cache."""

    minutes: float
    gigabytes: float
    per_split: bool = False


class Family(NamedTuple):
    """What ``partwhole reproduce NAME`` runs, and the cost of the stages that all of it shares."""

    name: str
    shared_cost: Cost
    uses_outside_data: bool = False


class Experiment(NamedTuple):
    """A protocol, applied to an estimator on a data set.

    ``reproduce --only`` runs it by its ``group``. One that is ``on_request`` runs only when it or
    its group is named. A headline result says what it is ``given_at_test``, in the words of
    book/rivals.csv, and is set against those rivals.
    """

    name: str
    title: str
    estimator: Any
    protocol: Protocol
    data: str
    family: Family
    group: str
    cost: Cost
    on_request: bool = False
    given_at_test: str | None = None

    def command(self, record: Record | None) -> str:
        """The command that remakes this record of it from the official archives, or makes one."""
        flags = record.flags if record else ""
        return f"partwhole reproduce {self.family.name} --row {self.name} {flags}".strip()


def measure(experiment: Experiment, run: Run, out: Path) -> Record:
    """Run an experiment, and write its record into ``out``."""
    made_by = provenance()
    started = time.monotonic()
    estimator = run.prepared(experiment.estimator)
    outcome = experiment.protocol(run, estimator)
    run = outcome.run or run
    data = run.dataset
    about = {
        "subset": run.subset,
        "data": {
            "name": data.name,
            "images": len(data),
            "classes": len(data.classes),
            "resave": data.images[0].resave,
            "fingerprint": fingerprint(data, run.images),
        },
        "seed": run.seed,
        "flags": run.flags,
        "parameters": as_json(settings_of(estimator) | outcome.parameters),
        **made_by,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds_since_last_record": round(time.monotonic() - started, 1),
    }
    index = {"ids": data.ids, "classes": data.classes, "labels": data.labels.astype(np.int16)}
    arrays = {name: np.asarray(values) for name, values in (index | outcome.arrays).items()}
    write_record(out, experiment.name, about, arrays)
    return Record(about, arrays)
