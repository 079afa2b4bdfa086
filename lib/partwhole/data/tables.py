"""Writing a table that a spreadsheet opens rightly, and never over one that a user has changed.

A table's *seal* is a hidden file beside it with its checksum, so the table itself stays plain CSV.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from partwhole.core.errors import InputError
from partwhole.core.files import atomic_write
from partwhole.core.staging import checksum

_ADVICE = "so it is not replaced; move it away, or choose another name"
_FORMULA = r"\s*[=+\-@].*"
# "007", "1.10", "3-4" and "2e5" would be rewritten. A short whole number is shown as it is.
_NUMBER_OR_TIME = r"(?!(0|[1-9]\d{0,10})$)[\s$(.,]*\d[\d\s.,:/%)e+\-]*([ap]m)?"
_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_DATE = rf"{_MONTH}[\s/\-]*\d[\d\s,/\-]*|\d+[\s/\-]*{_MONTH}[\d\s,/\-]*"
_NOT_KEPT = re.compile(f"{_FORMULA}|{_NUMBER_OR_TIME}|{_DATE}", re.IGNORECASE | re.DOTALL)


def _cell(value: Any) -> Any:
    """Text that a spreadsheet would run or rewrite gets an apostrophe in front."""
    return f"'{value}" if isinstance(value, str) and _NOT_KEPT.fullmatch(value) else value


def _line(cells: Sequence[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_cell, cells))
    return text.getvalue().encode(errors="backslashreplace")


def _heading(columns: Sequence[str]) -> bytes:
    return codecs.BOM_UTF8 + _line(columns)  # without the mark, Excel misreads accents


def seal_of(path: Path) -> Path:
    """Where a table's checksum is kept."""
    return path.with_name(f".{path.name}.sha256")


def _write_seal(path: Path, checksums: Sequence[str]) -> None:
    with atomic_write(seal_of(path)) as stream:
        stream.writelines(f"{each}\n".encode() for each in checksums)


def has_content(path: Path) -> bool:
    """Whether there is a file with anything to lose."""
    return path.is_file() and path.stat().st_size > 0


def demand_unchanged(path: Path, replacement: str | None = None) -> None:
    """Refuse a file unless ``write_table`` left it so, or it has the checksum ``replacement``."""
    if not has_content(path):
        return
    present = checksum(path)
    if present == replacement:
        return
    if not seal_of(path).exists():
        raise InputError(
            f"{path}: it may hold your changes, since no checksum of ours lies beside it (an "
            f"earlier release wrote none), {_ADVICE}"
        )
    if present.encode() not in seal_of(path).read_bytes().split():
        raise InputError(f"{path}: it has been changed since partwhole wrote it, {_ADVICE}")


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write CSV in UTF-8. An older table is replaced only if unchanged, and by a whole one."""
    content = _heading(columns) + b"".join(map(_line, rows))
    written = sha256(content).hexdigest()
    demand_unchanged(path, written)
    # For a moment the seal vouches for both tables, so a stop leaves neither in doubt.
    _write_seal(path, [written, checksum(path)] if has_content(path) else [written])
    with atomic_write(path) as stream:
        stream.write(content)
    _write_seal(path, [written])


def is_table(path: Path, columns: Sequence[str]) -> bool:
    """Whether the file begins as ``write_table`` begins one with these columns."""
    heading = _heading(columns)
    with path.open("rb") as stream:
        return stream.read(len(heading)) == heading
