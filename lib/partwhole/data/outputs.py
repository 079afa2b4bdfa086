"""Where a command may write, so that a slip of the hand costs the user no file."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from partwhole.core.errors import InputError
from partwhole.core.staging import all_or_nothing, checksum, files_below
from partwhole.data.tables import demand_unchanged, has_content, is_table, seal_of


def _is_writable(folder: Path) -> bool:
    """Whether a file can be made in it, or in what exists of its path. Permissions can mislead."""
    places = folder.absolute(), *folder.absolute().parents
    try:
        with TemporaryFile(dir=next(filter(os.path.lexists, places))):
            return True
    except OSError:
        return False


def _check_place(path: Path, kind: str) -> None:
    is_special = path.exists() and not path.is_file()
    if is_special or not _is_writable(path.parent):
        raise InputError(f"{path}: {kind} cannot be written there; give a file's name")


def check_output(path: Path, kind: str, is_kind: Callable[[Path], bool]) -> None:
    """Refuse a place that cannot be written, or a file that is neither empty nor of this kind."""
    _check_place(path, kind)
    if has_content(path) and not is_kind(path):
        raise InputError(f"{path}: it exists, and only {kind} may be replaced; choose another name")


def check_table(path: Path, columns: Sequence[str]) -> None:
    """Refuse a place that cannot be written, or a file there that may hold a user's work.

    A table with these columns and no seal passes for now, since the new one may prove equal to it.
    """
    _check_place(path, "a table")
    if has_content(path) and (seal_of(path).exists() or not is_table(path, columns)):
        demand_unchanged(path)


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be made or written."""
    if not _is_writable(folder):
        raise InputError(f"{folder}: no file can be written there; choose another folder")


def unused_name(folder: Path, stem: str, ending: str) -> Path:
    """A path in ``folder`` that nothing has, numbered if need be."""
    target = folder / f"{stem}{ending}"
    number = 1
    while os.path.lexists(target):
        number += 1
        target = folder / f"{stem}-{number}{ending}"
    return target


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder, whose files move into ``folder`` together if the block succeeds.

    If one of its tables would replace a changed one, none moves, and a new subfolder keeps them.
    """
    with all_or_nothing(folder) as scratch:
        yield scratch
        tables = [name for name in files_below(scratch) if seal_of(scratch / name).exists()]
        try:
            for name in tables:
                demand_unchanged(folder / name, checksum(scratch / name))
        except InputError as error:
            aside = shutil.copytree(scratch, unused_name(folder, "new", ""))
            raise InputError(f"{error}. The new files are in {aside}") from error
