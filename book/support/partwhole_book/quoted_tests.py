"""The tests that the index of equations prints. The wheel has their text, and no test file."""

import ast
import csv
import json
from pathlib import Path

STORED = "quoted_tests.json"


def _source(file: Path, name: str) -> str:
    """A function of a file, with its decorators."""
    text = file.read_text("utf-8")
    functions = (node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef))
    (test,) = (function for function in functions if function.name == name)
    first = (test.decorator_list[0] if test.decorator_list else test).lineno
    return "\n".join(text.splitlines()[first - 1 : test.end_lineno])


def quoted_tests(root: Path) -> dict[str, str]:
    """The source of each equation's test, from the wheel's copy of the book or from a checkout."""
    if (root / STORED).is_file():
        return json.loads((root / STORED).read_bytes())
    sources = {}
    with (root / "book" / "equations.csv").open(encoding="utf-8") as stream:
        for equation in csv.DictReader(stream):
            file, name = equation["test"].split("::")
            sources[equation["id"]] = _source(root / "tests" / file, name)
    return sources
