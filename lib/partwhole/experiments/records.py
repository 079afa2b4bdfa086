"""Records of runs: a JSON file that says what was done, beside a compressed .npz of the outcome."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from partwhole.core.arrays import Arrays, Bools, Floats, Ints
from partwhole.core.errors import InputError
from partwhole.core.files import atomic_write

FORMAT = 1
# A record's name starts with one of these, unlike a stray file's.
FAMILIES = ("ommer", "xie", "ours", "pretrained")
TRAINING = -1  # stands for a training image among the predictions


def class_mean(labels: Ints, predicted: Ints) -> float:
    """The mean over the classes of the percentage of their test images that were labelled right."""
    tested = predicted != TRAINING
    counts = np.bincount(labels[tested])
    right = np.bincount(labels[tested], (predicted == labels)[tested])
    return float(100 * (right[counts > 0] / counts[counts > 0]).mean())


@dataclass(frozen=True, eq=False)
class Record:
    """One measured row. ``predicted`` has a line for each of ``runs``, a column for each id."""

    about: dict[str, Any]
    arrays: Arrays

    def __getitem__(self, name: str) -> Any:
        return self.arrays[name]

    @property
    def used_labels(self) -> Ints:
        """The labels of the images that a search or a study ``used``."""
        return self["labels"][self["used"]]

    def predictions(self, protocol: int | str) -> Ints:
        """The lines of one protocol: a number of training images a class, or "fixed"."""
        return self["predicted"][self["runs"] == str(protocol)]

    def scores(self, protocol: int | str, among: Bools | bool = True) -> Floats:
        """The class-mean accuracy of each split, on the test images ``among`` those given."""
        lines = np.where(among, self.predictions(protocol), TRAINING)
        return np.array([class_mean(self["labels"], line) for line in lines])

    def overall(self, protocol: int | str) -> Floats:
        """The percentage of all the test images that were labelled right, for each split."""
        lines = self.predictions(protocol)
        return 100 * (lines == self["labels"]).sum(axis=1) / (lines != TRAINING).sum(axis=1)


def write_record(folder: Path, name: str, about: dict[str, Any], arrays: Arrays) -> None:
    """Write both files. The JSON holds the checksum of its arrays, so no pair can be mixed up."""
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)  # type: ignore[arg-type]
    about = {"format": FORMAT, "name": name, **about}
    about["arrays_sha256"] = sha256(buffer.getvalue()).hexdigest()
    for ending, content in (
        ("npz", buffer.getvalue()),
        ("json", (json.dumps(about, indent=1, allow_nan=False) + "\n").encode()),
    ):
        with atomic_write(folder / f"{name}.{ending}") as stream:
            stream.write(content)


def read_record(path: Path) -> Record:
    """Open the record whose JSON file is ``path``."""
    try:
        about = json.loads(path.read_bytes())
        if about["format"] > FORMAT:
            raise InputError(f"{path}: record format {about['format']} needs a newer partwhole")
        content = path.with_suffix(".npz").read_bytes()
        if sha256(content).hexdigest() != about["arrays_sha256"]:
            raise InputError(f"{path}: the .npz beside it is damaged or comes from another run")
        with np.load(io.BytesIO(content)) as stored:
            return Record(about, dict(stored))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: not a record, or a damaged one ({error})") from error


def read_records(folder: Path) -> dict[str, Record]:
    """Every record in a folder, by name."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of records")
    paths = sorted(path for family in FAMILIES for path in folder.glob(f"{family}.*.json"))
    return {path.stem: read_record(path) for path in paths}
