"""Every exercise. The chapters' solutions and wrong answers are tried as nbval runs them."""

import pkgutil
import tomllib
from importlib import import_module
from pathlib import Path

import jupytext
import pytest
from exercise_rules import checked_name, faults, role
from nbformat.v4 import new_code_cell, new_markdown_cell

from partwhole_book import checks
from partwhole_book.checks._exercise import Exercise
from partwhole_book.datasets import examples
from partwhole_book.exercises import find, judge, rehearse

BOOK = Path(__file__).parents[2] / "book"
ASSIGNMENTS = sorted(BOOK.glob("assignments/*.py"))
SCRIPTS = sorted(BOOK.glob("[0-9]*.py")) + ASSIGNMENTS
ANSWERS = {
    f"{path.stem}.{name}": answers
    for path in Path(__file__).with_name("answers").glob("*.toml")
    for name, answers in tomllib.loads(path.read_text("utf-8")).items()
}


def stem(path):
    return path.stem


@pytest.mark.parametrize("script", SCRIPTS, ids=stem)
def test_the_exercises_keep_the_rules(script):
    assert not faults(jupytext.read(script))


def test_every_check_is_called_once():
    cells = [cell for script in SCRIPTS for cell in jupytext.read(script).cells]
    called = [checked_name(cell) for cell in cells if role(cell) == "C"]
    written = [
        f"{module.name}.{name}"
        for module in pkgutil.iter_modules(checks.__path__)
        for name, value in vars(import_module(f"{checks.__name__}.{module.name}")).items()
        if isinstance(value, Exercise)
    ]
    assert sorted(called) == sorted(written) == sorted(ANSWERS)


@pytest.mark.parametrize(
    ("place", "cell", "fault"),
    [
        (
            0,
            new_markdown_cell(":::{exercise}\nSet `finding` from `gram`.\n:::"),
            "text names: gram",
        ),
        (0, new_markdown_cell(":::{exercise}\nThink.\n:::"), "does not ask for finding"),
        (1, new_code_cell("finding = 1", metadata={"tags": ["answer"]}), "no ... to fill in"),
        (1, new_code_cell("finding = ..."), "expected exercise, answer"),
        (5, new_code_cell("print(finding)"), "would stop without an answer for finding"),
        (5, new_code_cell("print(gains)"), "only a solution defines gains"),
    ],
)
def test_a_break_of_the_rules_is_found(place, cell, fault):
    notebook = jupytext.read(ASSIGNMENTS[2])
    start = [*map(checked_name, notebook.cells)].index("assignment_audit.judgement") - 4
    notebook.cells[start + place] = cell
    assert any(fault in found for found in faults(notebook))


@pytest.mark.parametrize("script", ASSIGNMENTS, ids=stem)
def test_an_assignment_is_unanswered_at_first_and_right_once_solved(script, monkeypatch, request):
    monkeypatch.setenv("PARTWHOLE_DATA", "none")
    examples.present.cache_clear()
    request.addfinalizer(examples.present.cache_clear)
    cells = [cell for cell in jupytext.read(script).cells if cell.cell_type == "code"]
    for solved in (False, True):
        variables = {}
        for cell in cells:
            if role(cell) == "C" and solved:
                rehearse(find(checked_name(cell)), variables, **ANSWERS[checked_name(cell)])
            elif role(cell) == "C":
                assert judge(find(checked_name(cell)), variables).kind == "unanswered"
            elif solved or role(cell) != "S":
                exec(cell.source, variables)
