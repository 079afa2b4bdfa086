"""Points as DeepLabCut keeps them, in CollectedData_SCORER.csv."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from partwhole.core.errors import InputError
from partwhole.data.annotation import Annotation
from partwhole.data.coco import NEEDED
from partwhole.data.text import Row, parse_number, read_rows

_HEADINGS = ("scorer", "individuals", "bodyparts", "coords")
_SHARED = "single"  # the individual to which a project of several animals gives its unique parts

Columns = dict[tuple[str, str], dict[str, int]]  # by individual and part, then by "x" or "y"


def _kind(cells: Sequence[str]) -> str:
    return next(filter(None, cells)).lower()


def _columns(headings: dict[str, list[str]], path: Path) -> Columns:
    axes = headings["coords"]
    parts = headings["bodyparts"]
    individuals = headings.get("individuals", [_SHARED] * len(axes))
    columns: Columns = defaultdict(dict)
    for index, (individual, part, axis) in enumerate(zip(individuals, parts, axes, strict=False)):
        is_coordinate = axis.lower() in ("x", "y")
        if is_coordinate and columns[individual, part].setdefault(axis.lower(), index) != index:
            raise InputError(f"{path}: two columns hold the {axis} of {part!r}")
    if not columns:
        raise InputError(f'{path}: its row "coords" has no x or y')
    if halves := [part for (_, part), found in columns.items() if len(found) != 2]:
        raise InputError(f'{path}: the part {halves[0]!r} needs both an x and a y under "coords"')
    return columns


def _point(row: Row, columns: dict[str, int], part: str, path: Path) -> list[float]:
    """Its row and column, which are NaN for a hidden part."""
    where = f"{path}, line {row.line}: {part!r} needs two numbers, or two empty cells"
    try:
        y, x = (row.cells[columns[axis]] for axis in "yx")
    except IndexError as error:
        raise InputError(f"{where}, and the row ends before them") from error
    wrong = InputError(f"{where}, not {x!r} and {y!r}")
    try:
        point = [parse_number(cell or "nan") for cell in (y, x)]
    except ValueError as error:
        raise wrong from error
    if not (np.isfinite(point).all() or np.isnan(point).all()):
        raise wrong
    return point


def _annotation(row: Row, columns: Columns, names: Sequence[str], path: Path) -> Annotation:
    first_number = min(min(found.values()) for found in columns.values())
    file = "/".join(filter(None, row.cells[:first_number]))  # newer versions use three columns
    if not file:
        raise InputError(f"{path}, line {row.line}: it names no image")
    points = np.full((len(names), 2), np.nan)
    annotated = set()
    for (individual, part), found in columns.items():
        point = _point(row, found, part, path)
        if np.isfinite(point).all():
            points[names.index(part)] = point
            annotated.add(individual)
    return Annotation(file, None, points, objects=max(len(annotated - {_SHARED}), 1))


def read_deeplabcut(path: Path) -> tuple[tuple[str, ...], list[Annotation]]:
    """The parts' names, and an annotation for each row."""
    rows = read_rows(path, lambda cells: _kind(cells) == "scorer")
    headings = {_kind(row.cells): row.cells for row in rows[:4] if _kind(row.cells) in _HEADINGS}
    if not {"bodyparts", "coords"} <= set(headings):
        raise InputError(
            f'{path}: it lacks the rows "scorer", "bodyparts" and "coords" of DeepLabCut\'s '
            f"table; a table of labels goes with --labels. {NEEDED}"
        )
    columns = _columns(headings, path)
    names = tuple(dict.fromkeys(part for _, part in columns))
    width = len(headings["coords"])
    if long := [row for row in rows[len(headings) :] if any(row.cells[width:])]:
        raise InputError(f"{path}, line {long[0].line}: it has more cells than the heading")
    return names, [_annotation(row, columns, names, path) for row in rows[len(headings) :]]
