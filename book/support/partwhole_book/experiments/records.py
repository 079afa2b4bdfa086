"""Records of runs: a JSON file that says what was done, beside a compressed .npz of the outcome."""

import io
import json
import os
import zipfile
import zlib
from dataclasses import dataclass
from glob import escape
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from partwhole.core.arrays import Arrays, Bools, Floats, Ints
from partwhole.core.errors import InputError
from partwhole.core.files import atomic_write
from partwhole_book.datasets.manifest import read_manifest
from partwhole_book.experiments.accuracy import TRAINING, class_mean
from partwhole_book.experiments.migrations import from_format_1

FORMAT = 2
# A record's name starts with one of these, unlike a stray file's.
FAMILIES = ("ommer", "xie", "ours", "pretrained")
_DAMAGE = (ValueError, KeyError, TypeError, RecursionError, zipfile.BadZipFile, zlib.error)


def as_flags(**options: int | None) -> str:
    """Those options that differ from their defaults, as the command takes them."""
    return " ".join(f"--{name} {value}" for name, value in options.items() if value)


@dataclass(frozen=True, eq=False)
class Record:
    """One experiment. ``predicted`` has a line for each of ``runs``, a column for each id."""

    about: dict[str, Any]
    arrays: Arrays

    def __getitem__(self, name: str) -> Any:
        return self.arrays[name]

    @property
    def parameters(self) -> dict[str, Any]:
        """The estimator's settings, and any small results."""
        return self.about["parameters"]

    @property
    def flags(self) -> str:
        """With these, ``partwhole reproduce`` remakes it from the official archives."""
        if "flags" in self.about:
            return self.about["flags"]
        # An earlier record shows our copy by its fingerprint. Those that measure the re-save have
        # other pixels, but the copy's codebook.
        copy, data = read_manifest("cub")["copy"], self.about["data"]
        on_copy = data["fingerprint"] == copy["fingerprint"] or ".copy." in self.about["name"]
        quality = copy["quality"] if on_copy else data["resave"]
        return as_flags(resave=quality, seed=self.about["seed"])

    @property
    def trials(self) -> list[dict[str, Any]]:
        """Those of a search or a study: each one's step, settings, accuracy, and if it was kept."""
        return self.parameters["trials"]

    def predictions(self, protocol: int | str) -> Ints:
        """The lines of one protocol: a number of training images a class, or "fixed"."""
        return self["predicted"][self["runs"] == str(protocol)]

    def scores(self, protocol: int | str, among: Bools | bool = True) -> Floats:
        """The class-mean accuracy of each split, on the test images ``among`` those given."""
        lines = np.where(among, self.predictions(protocol), TRAINING)
        return np.array([class_mean(self["labels"], line) for line in lines])

    def overall(self, protocol: int | str) -> Floats:
        """The percentage of all the test images that were predicted correctly, by split."""
        lines = self.predictions(protocol)
        return 100 * (lines == self["labels"]).sum(axis=1) / (lines != TRAINING).sum(axis=1)


def _waiting(path: Path, checksum: str) -> Path:
    """Where the arrays lie until the JSON file ``path``, which names them, is in place."""
    return path.with_name(f".{path.stem}.{checksum}.partial")


def write_record(folder: Path, name: str, about: dict[str, Any], arrays: Arrays) -> None:
    """Write both files. Wherever it stops, ``read_record`` finds the old record or the new one.

    The JSON holds the checksum of its arrays, so no pair can be mixed up.
    """
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)  # type: ignore[arg-type]
    checksum = sha256(buffer.getvalue()).hexdigest()
    about = {"format": FORMAT, "name": name, **about, "arrays_sha256": checksum}
    text = json.dumps(about, indent=1, allow_nan=False) + "\n"
    path = folder / f"{name}.json"
    with atomic_write(_waiting(path, checksum)) as stream:
        stream.write(buffer.getvalue())
    with atomic_write(path) as stream:
        stream.write(text.encode())
    os.replace(_waiting(path, checksum), path.with_suffix(".npz"))
    any_waiting = _waiting(Path(escape(path.name)), "[0-9a-f]" * len(checksum))
    for abandoned in folder.glob(any_waiting.name):
        abandoned.unlink(missing_ok=True)


def _read_arrays(path: Path, checksum: str) -> bytes:
    try:
        return _waiting(path, checksum).read_bytes()
    except FileNotFoundError:
        return path.with_suffix(".npz").read_bytes()


def read_record(path: Path) -> Record:
    """Open the record whose JSON file is ``path``, in the present shape whatever its format."""
    try:
        about = json.loads(path.read_bytes())
        if about["format"] > FORMAT:
            raise InputError(f"{path}: record format {about['format']} needs a newer partwhole")
        content = _read_arrays(path, about["arrays_sha256"])
        if sha256(content).hexdigest() != about["arrays_sha256"]:
            raise InputError(f"{path}: the .npz beside it is damaged or comes from another run")
        with np.load(io.BytesIO(content)) as stored:
            arrays = dict(stored)
        if about["format"] == 1:
            from_format_1(about, arrays)
        return Record(about, arrays)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from error
    except _DAMAGE as error:
        raise InputError(f"{path}: not a record, or a damaged one ({error})") from error


def read_records(folder: Path) -> dict[str, Record]:
    """Every record in a folder, by name."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of records")
    paths = sorted(path for family in FAMILIES for path in folder.glob(f"{family}.*.json"))
    return {path.stem: read_record(path) for path in paths}
