"""Refusing several mistakes at once, so that a user need not find them one run at a time."""

from collections.abc import Sequence

from partwhole.core.errors import InputError

MOST_PROBLEMS = 30  # that are listed; one mistake in an export can be every image's


def refuse(problems: Sequence[str]) -> None:
    """Raise an InputError with a line for each problem, if there is any."""
    if not problems:
        return
    listed = [problem.replace("\n", r"\n") for problem in problems[:MOST_PROBLEMS]]
    lines = ["mend or remove these first:", *listed]
    if len(problems) > MOST_PROBLEMS:
        lines.append(f"and {len(problems) - MOST_PROBLEMS} more")
    raise InputError("\n".join(lines))
