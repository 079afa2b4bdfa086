"""How a chapter's outputs say what they are, in text that a stored notebook keeps.

An output may hold one JSON object under ``MARK``. Its ``kind`` is "quotes", "figure", "remake"
or "notice". book/writing.md lists the other keys.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from nbformat import NotebookNode

MARK = "text/x-partwhole"

# With the switch set, a slider's output also lists its frames, as WebP in base 64.
FRAMES_SWITCH = "PARTWHOLE_FRAMES"
FRAMES = "application/x-partwhole-frames+json"
WEBP_QUALITY = 85

# The spaces are required, since LaTeX doubles its braces too.
_PLACEHOLDER = re.compile(r"\{\{ +(\w+) +\}\}")


def marked(kind: str, **fields: Any) -> dict[str, str]:
    """The entry that marks an output's data."""
    return {MARK: json.dumps({"kind": kind, **fields}, ensure_ascii=False)}


def mark_of(output: NotebookNode) -> dict[str, Any]:
    """An output's mark; empty if it has none."""
    return json.loads(output.get("data", {}).get(MARK, "{}"))


def _marks(cells: list[NotebookNode], kind: str) -> Iterator[dict[str, Any]]:
    outputs = (output for cell in cells for output in cell.get("outputs", []))
    return (mark for mark in map(mark_of, outputs) if mark.get("kind") == kind)


def quotes(notebook: NotebookNode) -> dict[str, str]:
    """Every value that an executed notebook quotes, by name."""
    found: dict[str, str] = {}
    for mark in _marks(notebook.cells, "quotes"):
        for name, value in mark["values"].items():
            if found.setdefault(name, value) != value:
                raise ValueError(f"{name} is quoted as both {found[name]!r} and {value!r}")
    return found


def fill(text: str, values: Mapping[str, str]) -> str:
    """Markdown with each ``{{ name }}`` replaced by its value."""
    if unknown := sorted(set(_PLACEHOLDER.findall(text)) - set(values)):
        raise ValueError(f"no cell quotes {', '.join(unknown)}")
    return _PLACEHOLDER.sub(lambda match: values[match[1]], text)


def figure_numbers(notebook: NotebookNode, chapter: int) -> dict[str, str]:
    """Each named figure's number on the chapter's page, such as "2.3"."""
    hidden = {"remove-cell", "remove-output"}
    shown = [cell for cell in notebook.cells if not hidden & set(cell.metadata.get("tags", []))]
    places = enumerate(_marks(shown, "figure"), start=1)
    return {mark["name"]: f"{chapter}.{place}" for place, mark in places if mark["name"]}
