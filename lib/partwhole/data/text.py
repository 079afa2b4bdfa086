"""A user's text, JSON and CSV files, read within stated limits."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple

from partwhole.core.errors import InputError
from partwhole.core.nesting import TooDeep, parse_json

MAX_MEGABYTES = 100  # COCO keypoints take under 1 kB an image, and ten times that once parsed
MAX_NESTING = 100
_DELIMITERS = ",;\t"
_HEADING_WITHIN = 20  # rows, since a title or notes may come first
_WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xls", ".ods", ".numbers"})


class Row(NamedTuple):
    """A table's cells without the spaces around them, and their line in the file."""

    line: int
    cells: list[str]


@contextmanager
def within_limits(path: Path) -> Iterator[None]:
    """Refuse a file that is too large, and name it if reading it fails."""
    try:
        if (megabytes := path.stat().st_size / 1e6) > MAX_MEGABYTES:
            raise InputError(
                f"{path}: it has {megabytes:.0f} MB, and the limit is {MAX_MEGABYTES} MB; keep "
                "only the images that you use, and leave out masks and embedded pictures"
            )
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except MemoryError as error:
        raise InputError(f"{path}: there is not enough memory to read it") from error


def read_text(path: Path) -> str:
    """The file's text, with any kind of line ending as a newline."""
    try:
        with within_limits(path):
            return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def read_json(path: Path) -> Any:
    """The file's content. What is no JSON raises a plain ValueError, for the caller to explain."""
    try:
        with within_limits(path):
            return parse_json(path.read_bytes(), MAX_NESTING)
    except TooDeep as error:
        problem = f"its JSON is nested over the limit of {MAX_NESTING} levels"
        raise InputError(f"{path}: {problem}") from error


def _rows(text: str, delimiter: str, path: Path, strict: bool) -> Iterator[Row]:
    stream = io.StringIO(text)
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(line, stripped)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: not CSV ({error}); check its quotes") from error


def read_rows(path: Path, is_heading: Callable[[list[str]], bool]) -> list[Row]:
    """The filled rows of a CSV or TSV file from its heading on, or none if it has no heading."""
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f'{path}: it is a workbook; save its sheet as "CSV UTF-8"')
    text = read_text(path)
    with within_limits(path):
        for delimiter in _DELIMITERS:
            first_rows = islice(_rows(text, delimiter, path, strict=False), _HEADING_WITHIN)
            if any(is_heading(row.cells) for row in first_rows):
                rows = _rows(text, delimiter, path, strict=True)
                return list(dropwhile(lambda row: not is_heading(row.cells), rows))
    return []


def parse_number(text: str) -> float:
    """A coordinate, with a decimal point or with the comma that many countries write."""
    return float(text.replace(",", "."))
