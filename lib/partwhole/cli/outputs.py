"""Where a command may write, so that a slip of the hand costs the user no file."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from partwhole.core.errors import InputError

# Control characters, Unicode's line breaks, and the marks that reorder the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    r"""The text as one line that cannot steer a terminal: control characters become escapes.

    >>> print(printable("two\nlines\x1b[2J, Mésange"))
    two\nlines\x1b[2J, Mésange
    """
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def check_output(path: Path, kind: str, is_kind: Callable[[Path], bool]) -> None:
    """Refuse a place that cannot be written, or a file that is neither empty nor of this kind."""
    existing = next((folder for folder in path.absolute().parents if folder.exists()), path)
    is_special = path.exists() and not path.is_file()
    if is_special or not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"{path}: {kind} cannot be written there; give a file's name")
    if path.exists() and path.stat().st_size and not is_kind(path):
        raise InputError(f"{path}: it exists, and only {kind} may be replaced; choose another name")


def unused_name(folder: Path, stem: str, ending: str) -> Path:
    """A path in ``folder`` that nothing has, numbered if need be."""
    target = folder / f"{stem}{ending}"
    number = 1
    while os.path.lexists(target):
        number += 1
        target = folder / f"{stem}-{number}{ending}"
    return target
