"""What a subcommand is made of. The book's package adds its own in the same way."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Arguments = argparse.Namespace
AddOption = Callable[..., argparse.Action]


def between(lowest: int, highest: int = 2**31 - 1) -> Callable[[str], int]:
    """The type of an option that takes a whole number in this range."""

    def whole_number(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise argparse.ArgumentTypeError(f"{text} is not between {lowest} and {highest}")
        return int(text)

    return whole_number


@dataclass(frozen=True)
class Commands:
    """The subcommands of one parser."""

    subparsers: Any

    def add(
        self,
        name: str,
        run: Callable[[Arguments], bool | None],
        summary: str,
        parallel: bool = False,
    ) -> AddOption:
        """Add a command, whose ``run`` returns whether it failed."""
        sub = self.subparsers.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        sub.set_defaults(run=run, jobs=-1, dask=None)
        if parallel:
            cores = "workers (default: one a core); results do not depend on it"
            sub.add_argument("--jobs", type=between(1), default=-1, metavar="N", help=cores)
            cluster = "run the per-image stages on this Dask scheduler's cluster"
            sub.add_argument("--dask", metavar="ADDRESS", help=cluster)
        return sub.add_argument
