"""What an exercise is, and the ways in which its check can end."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Check = Callable[..., str | None]


class Wrong(Exception):
    """The answer is not right. Without a hint of its own, it gets the exercise's."""

    def __init__(self, hint: str, slip: str = "") -> None:
        super().__init__(hint)
        self.hint = hint
        self.slip = slip


class Unanswered(Exception):
    """The starter's dots are still there."""


class FaultyCheck(Exception):
    """The fault is the exercise's, not the student's."""


@dataclass(frozen=True)
class Exercise:
    """A check, with what is needed to hint at its answer and to test the check itself."""

    check: Check
    answers: tuple[str, ...]
    hint: str
    wrong: tuple[str, ...]
    fair: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        """The notebook's variables that the check reads."""
        return list(inspect.signature(self.check).parameters)


def exercise(
    *answers: str, hint: str, wrong: Sequence[str], fair: Sequence[str] = ()
) -> Callable[[Check], Exercise]:
    """Declare a check. Its parameters are filled from the notebook's variables of the same names.

    Parameters
    ----------
    *answers : str
        The names that the student defines.
    hint : str
        For a wrong answer that the check has nothing more particular to say about.
    wrong, fair : lists of str
        Python code that gives answers which the check must refuse, and accept.
    """

    def declare(check: Check) -> Exercise:
        declared = Exercise(check, answers, hint, tuple(wrong), tuple(fair))
        if not answers or not set(answers) <= set(declared.names):
            raise FaultyCheck(f"{check.__name__}: each answer must be one of its parameters")
        if not wrong or isinstance(wrong, str) or isinstance(fair, str):
            raise FaultyCheck(f"{check.__name__}: give a list of at least one wrong answer")
        return declared

    return declare
