"""`check`, which a notebook calls after each exercise."""

import inspect
import os
import tomllib
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple

from IPython.display import display

from partwhole.core.errors import InputError
from partwhole_book import checks
from partwhole_book.checks._compare import is_blank
from partwhole_book.checks._exercise import Exercise, FaultyCheck, Unanswered, Wrong

# If this variable names a folder of wrong and fair answers, `check` also tests the exercise.
REHEARSE = "PARTWHOLE_REHEARSE"
RIGHT = "**Right.**"
Variables = dict[str, Any]


class Verdict(NamedTuple):
    """How an answer fared, and what to tell the student, in Markdown."""

    kind: Literal["right", "wrong", "unanswered", "error"]
    message: str


def find(name: str) -> Exercise:
    """The exercise ``"bags.share"`` is ``share`` in the module ``checks.bags``."""
    chapter, _, function = name.partition(".")
    module = f"{checks.__name__}.{chapter}"
    try:
        found = getattr(import_module(module), function, None)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        found = None
    if not isinstance(found, Exercise):
        raise InputError(f"{name}: no such exercise; was this notebook made for another version?")
    return found


def _listed(names: Any) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _unanswered(names: Any, variables: Variables) -> Verdict:
    advice = f"Fill in {_listed(names)} above, run that cell, and then this one."
    if any(callable(variables.get(name)) for name in names):
        advice += " A function must `return` its result."
    return Verdict("unanswered", f"**Not answered yet.** {advice}")


def _failed(error: Exception, hint: str) -> Verdict:
    said = traceback.format_exception_only(error)[-1].strip().replace("`", "'")
    return Verdict("error", f"**Not yet.** Trying your answer gave `{said}`. {hint}")


def judge(exercise: Exercise, variables: Variables) -> Verdict:
    """Try the answer that the variables hold. Nothing that a student wrote makes this raise."""
    given = {name: variables.get(name) for name in exercise.answers}
    if blank := [name for name, value in given.items() if value is None or is_blank(value)]:
        return _unanswered(blank, variables)
    if missing := [name for name in exercise.names if name not in variables]:
        advice = f"Run the cells above first: the check needs {_listed(missing)}."
        return Verdict("unanswered", f"**Not checked.** {advice}")
    try:
        remark = exercise.check(**{name: variables[name] for name in exercise.names})
    except Unanswered:
        return _unanswered(exercise.answers, variables)
    except Wrong as wrong:
        parts = ["**Not yet.**", wrong.slip, wrong.hint or exercise.hint]
        return Verdict("wrong", " ".join(filter(None, parts)))
    except FaultyCheck:
        raise
    except Exception as error:
        if "ellipsis" in str(error).casefold():  # a function that computes with the starter's dots
            return _unanswered(exercise.answers, variables)
        return _failed(error, exercise.hint)
    return Verdict("right", f"{RIGHT} {remark or ''}".strip())


def rehearse(
    exercise: Exercise, solved: Variables, wrong: Sequence[str], fair: Sequence[str] = ()
) -> None:
    """Raise unless the solution and the fair answers pass, and each wrong one gets a hint."""
    if not wrong or isinstance(wrong, str) or isinstance(fair, str):
        raise FaultyCheck(f"{exercise.check.__name__}: give a list of at least one wrong answer")
    trials = [("# the solution", "right")]
    trials += [(code, "right") for code in fair]
    trials += [(code, "wrong") for code in wrong]
    for code, expected in trials:
        variables = dict(solved)
        exec(code, variables)
        verdict = judge(exercise, variables)
        if verdict.kind != expected:
            name = exercise.check.__name__
            raise FaultyCheck(f"{name}: `{code}` should be {expected}, but: {verdict.message}")


def check(name: str) -> None:
    """Say whether the notebook's answer to this exercise is right, or else give a hint."""
    exercise = find(name)
    variables = inspect.stack(0)[1].frame.f_globals
    if folder := os.environ.get(REHEARSE):
        chapter, _, function = name.partition(".")
        answers = tomllib.loads(Path(folder, f"{chapter}.toml").read_text("utf-8"))
        rehearse(exercise, variables, **answers[function])
    message = judge(exercise, variables).message
    display({"text/markdown": message, "text/plain": message.replace("**", "")}, raw=True)
