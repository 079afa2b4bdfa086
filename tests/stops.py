"""What a command leaves on the disk when it is stopped between two of its steps."""

import os
import shutil
from unittest.mock import patch


def contents(folder):
    """The bytes of each file that is not hidden, by its path below the folder."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    shown = (name for name in names if not any(part.startswith(".") for part in name.parts))
    return {name.as_posix(): (folder / name).read_bytes() for name in shown}


def after_kills(action, folder):
    """Run the action. Returns a copy of the folder from just before each renaming of a file."""
    copies, replace = [], os.replace

    def copy_first(source, target):
        copies.append(shutil.copytree(folder, folder.with_name(f"{folder.name} {len(copies)}")))
        replace(source, target)

    with patch("os.replace", copy_first):
        action(folder)
    assert copies
    return copies


def ctrl_c_at(renaming):
    """A context in which that renaming of a file, counted from 0, is interrupted."""
    calls, replace = iter(range(10**6)), os.replace

    def interrupted(source, target):
        if next(calls) == renaming:
            raise KeyboardInterrupt
        replace(source, target)

    return patch("os.replace", interrupted)
