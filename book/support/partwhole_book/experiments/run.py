"""What the rows of one run share, and how a row's outcome becomes a record."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from partwhole.core.arrays import Arrays, Bools, Floats, Ints
from partwhole.core.specimen import Specimen
from partwhole.data.dataset import Dataset
from partwhole_book.experiments.fingerprint import KnownImage, fingerprint, known_images
from partwhole_book.experiments.provenance import provenance
from partwhole_book.experiments.records import Record, write_record

CALTECH_TRAINING_IMAGES = 30


def margins(scores: Floats) -> Floats:
    """By how much each image's best class beats the next, in (images, classes) scores."""
    second, best = np.sort(scores, axis=1)[:, -2:].T
    return best - second


@dataclass(eq=False)
class Run:
    """A data set, and the options that hold for all its rows. ``splits`` limits their number.

    ``originals`` has the original files, where the data set itself is a re-saved copy.
    ``strangers`` is another data set, for a row that shows a model what it was not made for.
    ``margins`` gathers how clearly each prediction won. Only the tests' canaries keep them.
    """

    dataset: Dataset
    seed: int = 0
    splits: int | None = None
    subset: bool = True
    originals: Dataset | None = None
    training_images: int = CALTECH_TRAINING_IMAGES
    strangers: Dataset | None = None
    scratch: dict[str, Any] = field(default_factory=dict)  # what one row leaves for the next
    margins: list[Floats] = field(default_factory=list)

    @cached_property
    def images(self) -> list[KnownImage]:
        """The bare images."""
        return known_images(self.dataset.images)

    @cached_property
    def items(self) -> list[Any]:
        """What an estimator learns from: specimens if the set has annotations, else images."""
        data = self.dataset
        if data.boxes is None or data.points is None:
            return self.images
        return list(map(Specimen, self.images, data.boxes, data.points))

    def chosen(self, mask: Bools) -> list[Any]:
        """Some of the ``items``."""
        return [self.items[index] for index in np.flatnonzero(mask)]

    def split_numbers(self, usual: int) -> range:
        """The splits to run, where the protocol asks for ``usual``."""
        return range(min(usual, self.splits or usual))

    def predict(self, scores: Floats) -> Ints:
        """Each image's best class. Its margin is noted."""
        self.margins.append(margins(scores))
        return scores.argmax(axis=1)

    def most_probable(self, posteriors: Floats) -> Ints:
        """As ``predict``. The margin is of logarithms, since a sure posterior hardly moves."""
        self.margins.append(margins(np.log(posteriors + np.finfo(float).tiny)))
        return posteriors.argmax(axis=1)

    def prepared(self, estimator: Any) -> Any:
        """A copy of a row's estimator, with the run's seed and the data set's names of parts."""
        estimator = clone(estimator).set_params(random_state=self.seed)
        if "part_names" in estimator.get_params():
            estimator.set_params(part_names=list(self.dataset.part_names))
        return estimator


class Outcome(NamedTuple):
    """What a protocol measured: settings and small results, and arrays.

    ``run`` is given if they refer to other images than the run's that the protocol got.
    """

    parameters: dict[str, Any]
    arrays: Arrays
    run: Run | None = None


Protocol = Callable[[Run, Any], Outcome]


class Row(NamedTuple):
    """A row of a table, or a study: a protocol, applied to an estimator on a data set."""

    name: str
    data: str
    protocol: Protocol
    estimator: Any
    group: str


def _plain(value: Any) -> Any:
    """Settings as JSON can hold them. It has no infinity, so that becomes "inf"."""
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return "inf" if value == np.inf else value


def measure(row: Row, run: Run, out: Path) -> Record:
    """Run a row, and write its record into ``out``."""
    made_by = provenance()
    started = time.monotonic()
    outcome = row.protocol(run, run.prepared(row.estimator))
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
        "parameters": _plain(outcome.parameters),
        **made_by,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds_since_last_record": round(time.monotonic() - started, 1),
    }
    index = {"ids": data.ids, "classes": data.classes, "labels": data.labels.astype(np.int16)}
    arrays = {name: np.asarray(values) for name, values in (index | outcome.arrays).items()}
    write_record(out, row.name, about, arrays)
    return Record(about, arrays)
