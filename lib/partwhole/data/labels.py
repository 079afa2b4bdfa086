"""A table with an image file, its label and perhaps its group in each row."""

import re
from collections import defaultdict
from collections.abc import Sequence
from os.path import abspath, isfile, realpath, relpath
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from partwhole.core.errors import InputError
from partwhole.data.classes import LabelledImages, namesakes
from partwhole.data.dataset import Dataset
from partwhole.data.folders import list_files, plain_name
from partwhole.data.images import ImageFile
from partwhole.data.problems import refuse
from partwhole.data.text import Row, read_rows

# The headings of each column, without their case and signs. Of several, the earliest here wins.
_HEADINGS = {
    "file": "filepath imagepath path filename file imagefilename imagefile imagename image img "
    "photo picture imageid photoid id",
    "label": "label labelname class classname species category taxon breed target labelid classid "
    "speciesid categoryid",
    "group": "group groupid encounter encounterid burst burstid sequence sequenceid seqid event "
    "eventid individual individualid specimen specimenid",
    "error": "error",
}
# `predict --csv` puts an apostrophe before what looks like a formula, a number or a date.
_GUARD = re.compile(r"\A'(?=\s*[=+\-@]|[\s$(.,]*\d|[a-zA-Z]{3,9}[\s/\-]*\d[\d\s,/\-]*\Z)")


class _Entry(NamedTuple):
    line: int
    path: Path
    label: str
    group: str


def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _columns(cells: Sequence[str]) -> dict[str, int]:
    """The position of each kind of column that the heading has."""
    found = [_bare(cell) for cell in cells]
    columns = {}
    for kind, names in _HEADINGS.items():
        spellings = [name + plural for name in names.split() for plural in ("", "s")]
        if present := [name for name in spellings if name in found]:
            columns[kind] = found.index(present[0])
    return columns


def _steps(path: str) -> tuple[str, ...]:
    parts = PurePosixPath(plain_name(path).casefold()).parts
    return tuple(part for part in parts if part != "..")


class _Finder:
    """Finds the file that a cell names, from the images' folder or from the table's."""

    def __init__(self, folder: Path, table: Path, images: Sequence[Path]) -> None:
        self.bases = folder, table.parent
        self.by_name = defaultdict(list)
        for image in images:
            *above, name = _steps(abspath(image))
            for spelling in {name, PurePosixPath(name).stem}:
                self.by_name[spelling].append((above, image))

    def find(self, name: str) -> Path:
        """The file at that path, or else the only image whose path ends so. Raises ValueError."""
        if not name:
            raise ValueError("it names no file")
        slashed = name.replace("\\", "/")
        for base in self.bases:
            if isfile(base / slashed):
                return base / slashed
        *folders, last = _steps(slashed) or ("",)
        fitting = [
            image
            for above, image in self.by_name[last]
            if not folders or above[-len(folders) :] == folders
        ]
        if not fitting:
            raise ValueError(f"found no {name} in {self.bases[0]}, or beside the table")
        if len(fitting) > 1:
            raise ValueError(f"{name} fits {fitting[0]} and {fitting[1]}; give its whole path")
        return fitting[0]


def _cell(row: Row, column: int | None) -> str:
    if column is None or column >= len(row.cells):
        return ""
    return _GUARD.sub("", row.cells[column])


def _spelled(text: str) -> str:
    """Text that looks the same is the same: a name pasted from a web page has no-break spaces."""
    return plain_name(text).replace("\N{NO-BREAK SPACE}", " ")


def _entry(row: Row, heading: Row, columns: dict[str, int], finder: _Finder) -> _Entry:
    if any(row.cells[len(heading.cells) :]):
        raise ValueError("it has more cells than the heading; put quotes around text with a comma")
    name, label, group = (_cell(row, columns.get(kind)) for kind in ("file", "label", "group"))
    path = finder.find(name)
    if not label:
        raise ValueError(f"{name} has no label; give it one, or remove the row")
    return _Entry(row.line, path, _spelled(label), _spelled(group))


def _check_repeat(first: _Entry, again: _Entry) -> None:
    for kind, one, other in (
        ("label", first.label, again.label),
        ("group", first.group, again.group),
    ):
        if one != other:
            raise ValueError(
                f"{again.path} has the {kind} {other!r}, but {one!r} on line {first.line}; keep one"
            )


def _entries(rows: Sequence[Row], heading: Row, finder: _Finder, table: Path) -> dict[str, _Entry]:
    """Each file's entry, by its real path."""
    columns = _columns(heading.cells)
    entries: dict[str, _Entry] = {}
    problems = []
    for row in rows:
        try:
            entry = _entry(row, heading, columns, finder)
            _check_repeat(entries.setdefault(realpath(entry.path), entry), entry)
        except ValueError as error:
            problems.append(f"{table}, line {row.line}: {error}")
    refuse(problems)
    return entries


def _read(table: Path) -> tuple[Row, list[Row]]:
    """The heading, and the rows that have something to say."""
    rows = read_rows(table, lambda cells: {"file", "label"} <= set(_columns(cells)))
    if not rows:
        raise InputError(
            f"{table}: found no heading with a column of files (file_name, image or path) and one "
            "of labels (label, class or species), between commas, semicolons or tabs"
        )
    heading, *rows = rows
    columns = _columns(heading.cells)
    names = [_bare(cell) for cell in heading.cells]
    if twice := [column for column in columns.values() if names.count(names[column]) > 1]:
        raise InputError(f"{table}: two columns are called {heading.cells[twice[0]]!r}; keep one")
    # Joined tables repeat their heading, and `predict` gives an unusable image no label.
    rows = [
        row
        for row in rows
        if row.cells != heading.cells
        and (_cell(row, columns["label"]) or not _cell(row, columns.get("error")))
    ]
    if not rows:
        raise InputError(f"{table}: it lists no image")
    return heading, rows


def _dataset(entries: Sequence[_Entry], folder: Path) -> Dataset:
    classes, labels = np.unique([entry.label for entry in entries], return_inverse=True)
    return Dataset(
        name="table",
        classes=tuple(classes.tolist()),
        ids=tuple(plain_name(Path(relpath(entry.path, folder)).as_posix()) for entry in entries),
        images=tuple(ImageFile(entry.path) for entry in entries),
        labels=labels,
    )


def load_label_table(table: Path, folder: Path) -> LabelledImages:
    """The images that a CSV or TSV file lists, in the order that class folders would give."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    heading, rows = _read(table)
    images = list_files(folder).images
    by_file = _entries(rows, heading, _Finder(folder, table, images), table)
    entries = sorted(by_file.values(), key=lambda e: (e.label, plain_name(abspath(e.path))))
    dataset = _dataset(entries, folder)

    columns = _columns(heading.cells)
    used = [f"{kind}s from {heading.cells[i]!r}" for kind, i in columns.items() if kind != "error"]
    notes = [f"{table}: took the {', '.join(used)}", *namesakes(dataset.classes)]
    if unlisted := [image for image in images if realpath(image) not in by_file]:
        count = f"{len(unlisted)}, such as {unlisted[0]}"
        notes.append(f"left out the images that {table} does not label: {count}")
    groups = [entry.group for entry in entries] if "group" in columns else None
    return LabelledImages(dataset, groups, notes)
