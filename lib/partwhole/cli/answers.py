"""The answers of ``partwhole predict``, as lines on the terminal and as a table."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from partwhole.cli.failures import discard_output
from partwhole.cli.terminal import note, printable
from partwhole.core.errors import InputError
from partwhole.data.outputs import unused_name
from partwhole.data.tables import has_content, write_table
from partwhole.models.familiarity import Answer

Row = dict[str, Any]

# A new column goes last, since a user's formulas may count the places.
COLUMNS = ("image", "label", "confidence", "familiar", "error", "runner_up", "decision")
VERDICTS = {True: "familiar", False: "unfamiliar", None: "unknown"}


def as_row(answer: Answer) -> Row:
    """What is reported of a model's answer."""
    return {
        "label": answer.label,
        "confidence": round(answer.confidence, 4),
        "familiar": answer.familiar,
        "runner_up": answer.runner_up,
        "decision": answer.decision,
    }


def _line(row: Row) -> str:
    if "error" in row:
        return f"partwhole: {printable(row['error'])}"
    confidence = f"{row['confidence']:.4f}"
    verdict = VERDICTS[row["familiar"]]
    cells = row["image"], row["label"], confidence, verdict, row["runner_up"], row["decision"]
    return "\t".join(map(printable, cells))


def _print(row: Row, outlive_reader: bool) -> None:
    stream = sys.stderr if "error" in row else sys.stdout
    try:
        print(_line(row), file=stream, flush=True)
    except BrokenPipeError:
        if not outlive_reader:
            raise
        discard_output(stream)


def show(rows: Sequence[Row], only_errors: bool, outlive_reader: bool) -> None:
    """Print above the progress bar. With ``outlive_reader``, a closed pipe stops nothing."""
    with tqdm.external_write_mode():
        for row in rows:
            if "error" in row or not only_errors:
                _print(row, outlive_reader)


def tally(rows: Sequence[Row]) -> str:
    """A line that counts the decisions."""
    counts = Counter(row.get("decision") for row in rows)
    unusable = f"; could not be used: {counts[None]}" if counts[None] else ""
    return (
        f"accepted: {counts['accept']}; to check: {counts['check']}; "
        f"unfamiliar: {counts['unfamiliar']}{unusable}"
    )


def _write(path: Path, rows: Sequence[Row]) -> None:
    write_table(path, COLUMNS, ([row.get(column) for column in COLUMNS] for row in rows))


def _beside(table: Path, word: str) -> Path:
    return unused_name(table.parent, f"{table.stem}-{word}", table.suffix)


def save(table: Path, rows: Sequence[Row]) -> None:
    """Write the table. If what lies there by now may not be replaced, the rows go beside it."""
    try:
        _write(table, rows)
    except InputError as error:
        aside = _beside(table, "new")
        _write(aside, rows)
        raise InputError(f"{error}. The new answers are in {aside}") from error


def keep_unfinished(table: Path, rows: Sequence[Row], total: int) -> None:
    """Write the rows of a run that stopped, though never in place of an older table."""
    target = _beside(table, "unfinished") if has_content(table) else table
    _write(target, rows)
    note(f"the rows of {len(rows)} of the {total} images are in {target}")
