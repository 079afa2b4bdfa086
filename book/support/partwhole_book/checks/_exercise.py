"""What an exercise is, and the ways in which its check can end."""

import inspect
from collections.abc import Callable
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
    """A check, with the names that the student defines, and a hint."""

    check: Check
    answers: tuple[str, ...]
    hint: str

    @property
    def names(self) -> list[str]:
        """The notebook's variables that the check reads."""
        return list(inspect.signature(self.check).parameters)


def exercise(*answers: str, hint: str) -> Callable[[Check], Exercise]:
    """Declare a check. Its parameters are filled from the notebook's variables of the same names.

    Parameters
    ----------
    *answers : str
        The names that the student defines.
    hint : str
        For a wrong answer that the check has nothing more particular to say about.
    """

    def declare(check: Check) -> Exercise:
        declared = Exercise(check, answers, hint)
        if not answers or not set(answers) <= set(declared.names):
            raise FaultyCheck(f"{check.__name__}: each answer must be one of its parameters")
        return declared

    return declare
