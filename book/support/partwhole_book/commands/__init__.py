"""The book's commands, which join ``partwhole`` through an entry point."""

from partwhole.cli.parsing import Commands
from partwhole_book.commands import book, classroom, experiments


def add_commands(commands: Commands) -> None:
    """Register them all."""
    for group in (book, experiments, classroom):
        group.add_commands(commands)
