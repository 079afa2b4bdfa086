"""The report's tables, in words: published numbers, our own experiments and settings."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from partwhole_book.experiments.catalogue import EXPERIMENTS
from partwhole_book.experiments.published import (
    MAIN_PROTOCOL,
    Comparison,
    compare_ours,
    published_rows,
)
from partwhole_book.experiments.records import Record
from partwhole_book.experiments.results import Results
from partwhole_book.page import settings_anchor

NOT_SETTINGS = ("trials", "milliseconds")  # the report or a chapter shows these
DIGITS = 3
CHECKSUM_DIGITS = 12  # a whole one, or a commit, is wider than a phone
_CHECKSUM = re.compile("[0-9a-f]{40,64}")


def _accuracy(row: Comparison) -> str:
    if row.measured is None:
        return "not measured"
    spread = "" if row.spread is None else f" ± {row.spread:.2f}"
    return f"{row.measured:.2f}{spread}" + " (subset)" * (row.verdict == "subset")


def published_table(results: Results, source: str) -> pd.DataFrame:
    """The numbers of one paper or table, such as "Xie Table 2", with their verdicts."""
    lines = []
    numbers = results.numbers()
    for name, row in published_rows().items():
        if row["source"].startswith(source):
            own = numbers.loc[name]
            spread = "" if pd.isna(own["spread"]) else f" ± {own['spread']:.2f}"
            line = {
                "method": EXPERIMENTS[row["record"]].title,
                "training": "fixed split" if row["protocol"] == "fixed" else row["protocol"],
                "paper": row["value"],
                "ours": f"{own['measured']:.2f}{spread}",
                "verdict": own["verdict"],
            }
            lines.append(line | own.filter(like="your").to_dict())
    return pd.DataFrame(lines)


def own_table(results: Results, family: str, against: str | None = None) -> pd.DataFrame:
    """The experiments that no paper has, of those whose names start with ``family``.

    With ``against``, an experiment on Caltech-101, each also has its paired gain over that one.
    """
    rows = [row for row in compare_ours(results.ours) if row.id.startswith(family)]
    frame = pd.DataFrame({"experiment": [EXPERIMENTS[row.id].title for row in rows]})
    frame["accuracy"] = [_accuracy(row) for row in rows]
    if results.yours:
        yours = {row.id: row for row in compare_ours(results.yours) if row.measured is not None}
        frame["yours"] = [_accuracy(yours[row.id]) if row.id in yours else "" for row in rows]
    if any(row.published for row in rows):
        frame["best published"] = [str(row.published or "") for row in rows]
    if against:
        protocol = MAIN_PROTOCOL["caltech101"]
        gains = [
            "" if results.is_new(row.id) else results.gain(row.id, against, protocol)
            for row in rows
        ]
        frame[f"against {EXPERIMENTS[against].title}"] = list(map(str, gains))
    return frame


def in_words(value: Any) -> str:
    """A setting as a reader would say it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.{DIGITS}g}"
    if isinstance(value, Mapping):
        return ", ".join(f"{_spaced(name)} {in_words(each)}" for name, each in value.items())
    if isinstance(value, list):
        if any(isinstance(each, list | Mapping) for each in value):
            return "; ".join(f"({in_words(each)})" for each in value)
        return ", ".join(map(in_words, value)) or "none"
    if isinstance(value, str) and _CHECKSUM.fullmatch(value):
        return f"{value[:CHECKSUM_DIGITS]}…"
    return {None: "none", "inf": "∞"}.get(value, str(value))


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def settings_entry(name: str, record: Record) -> str:
    """A record's title and parameters, as Markdown under the target that ``remake`` links to."""
    parameters = record.parameters.items()
    listed = [f"*{_spaced(k)}:* {in_words(v)}." for k, v in parameters if k not in NOT_SETTINGS]
    text = " ".join(listed) or "It has no setting of its own."
    title = f": {EXPERIMENTS[name].title}" if name in EXPERIMENTS else ""
    return f"({settings_anchor(name)})=\n**`{name}`**{title}. {text}"
