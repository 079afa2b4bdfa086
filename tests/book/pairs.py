"""`make notebooks`: execute each chapter's script, and store it as a notebook with text outputs."""

import os
import shutil
import sys
from hashlib import sha256
from pathlib import Path

import jupytext
import nbformat
from exercise_rules import faults
from nbclient import NotebookClient

from partwhole_book.classroom.kernels import kernel_environment
from partwhole_book.classroom.readers import KERNEL
from partwhole_book.exercises import REHEARSE

BOOK = Path(__file__).parents[2] / "book"
ANSWERS = Path(__file__).resolve().parent / "answers"
SCRIPTS = sorted(BOOK.glob("*.py"))
RESCUED = BOOK.parent / "notebooks" / "rescued"


def checksum(notebook):
    return sha256("\0".join(cell.source for cell in notebook.cells).encode()).hexdigest()[:16]


def rescue(path, notebook, folder=RESCUED):
    """Keep a copy of a stored notebook whose cells were edited, unless the script has the edits."""
    try:
        stored = nbformat.read(path, 4)
    except (FileNotFoundError, nbformat.reader.NotJSONError):
        return
    present = checksum(stored)
    if present not in (stored.metadata.get("stored_cells", present), checksum(notebook)):
        folder.mkdir(parents=True, exist_ok=True)
        copy = shutil.copy(path, folder / f"{path.stem}_{present}.ipynb")
        print(f"{path.name} was edited apart from its script. Those edits are kept in {copy}")


def store(script):
    notebook = jupytext.read(script)
    NotebookClient(notebook, record_timing=False, resources={"metadata": {"path": BOOK}}).execute()
    notebook.metadata = {
        "kernelspec": KERNEL,
        "language_info": {"name": "python"},
        "stored_cells": checksum(notebook),
    }
    for number, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": tags} if tags else {}
        if "nbval-ignore-output" in tags:
            cell.outputs = []
        for output in cell.get("outputs", []):
            if "data" in output:
                output.data = {k: v for k, v in output.data.items() if k.startswith("text/")}
                output.metadata = {}
    rescue(script.with_suffix(".ipynb"), notebook)
    nbformat.write(notebook, script.with_suffix(".ipynb"))


def main(scripts):
    os.environ |= kernel_environment()
    os.environ |= {"PARTWHOLE_DATA": "none", "PARTWHOLE_RESULTS": "", REHEARSE: str(ANSWERS)}
    found = []
    for script in scripts:
        print(script.name, flush=True)
        store(script)
        found += [f"{script.name}: {fault}" for fault in faults(jupytext.read(script))]
    return "\n".join(found) or None


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]] or SCRIPTS))
