"""Landmarks in the TPS format of morphometrics, as tpsDig writes it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from partwhole.core.errors import InputError
from partwhole.data.annotation import Annotation
from partwhole.data.text import parse_number, read_text

_MISSING = (-1, -1)
_TRACED = frozenset({"CURVES", "OUTLINES", "POINTS"})  # what follows these is no landmark


@dataclass
class _Record:
    """One specimen: the line of its ``LM=``, the number stated there, and what follows."""

    line: int
    count: int
    points: list[tuple[float, float]] = field(default_factory=list)
    image: str = ""
    is_tracing: bool = False


def _landmark(text: str) -> tuple[float, float]:
    try:
        x, y = (parse_number("nan" if word == "NA" else word) for word in text.split())
    except ValueError as error:
        raise ValueError("expected a landmark's x and y") from error
    if np.isinf([x, y]).any():
        raise ValueError("expected finite numbers")
    return (np.nan, np.nan) if (x, y) == _MISSING else (y, x)


def _take(records: list[_Record], number: int, line: str) -> None:
    key, is_keyword, value = line.partition("=")
    key = key.strip().upper()
    if key == "LM3":
        raise ValueError("landmarks in three dimensions have no place in an image")
    if key == "LM":
        if not value.strip().isdecimal():
            raise ValueError("expected the number of landmarks")
        records.append(_Record(number, int(value)))
    elif not records:
        raise ValueError("expected LM= and the number of landmarks")
    elif key == "IMAGE":
        if records[-1].image:
            raise ValueError("expected LM= before another image")
        records[-1].image = value.strip()
    elif key in _TRACED:
        records[-1].is_tracing = True
    elif not is_keyword and not records[-1].is_tracing:
        records[-1].points.append(_landmark(line))


def _annotation(record: _Record, parts: int, path: Path) -> Annotation:
    where = f"{path}, line {record.line}"
    if len(record.points) != record.count:
        raise InputError(f"{where}: LM={record.count}, but {len(record.points)} landmarks follow")
    if record.count not in (0, parts):
        raise InputError(
            f"{where}: it has {record.count} landmarks, and another specimen has {parts}; write "
            "a missing one as -1 -1"
        )
    if not record.image:
        raise InputError(f"{where}: this specimen has no IMAGE= line to name its file")
    points = np.array(record.points) if record.points else np.full((parts, 2), np.nan)
    return Annotation(record.image, None, points, from_bottom=True)


def read_tps(path: Path) -> tuple[tuple[str, ...], list[Annotation]]:
    """Names for the landmarks, which have none, and an annotation for each specimen.

    ``SCALE=`` is ignored, since the coordinates are pixels.
    """
    records: list[_Record] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                _take(records, number, line)
        except ValueError as error:
            found = line.strip()[:80]
            raise InputError(f"{path}, line {number}: {error}, found {found!r}") from error
    parts = max((len(record.points) for record in records), default=0)
    if not parts:
        raise InputError(f"{path}: it holds no landmark")
    annotations = [_annotation(record, parts, path) for record in records]
    return tuple(f"landmark {number + 1}" for number in range(parts)), annotations
