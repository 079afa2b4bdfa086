"""Writing several files into a folder so that it gets all of them, or stays as it was.

The files are written in a hidden workspace inside the folder. Then a journal lists them, all the
files that they replace move out, and they move in, so old and new never lie side by side. While
the journal exists the moves can be undone: at once after an error, or by the next run after a kill.
"""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest
from pathlib import Path

from partwhole.core.errors import InputError
from partwhole.core.files import atomic_write

_WORKSPACE = ".partwhole-{}.partial"
_NEW, _OLD, _JOURNAL = "new", "old", "journal.json"


def checksum(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()


def files_below(folder: Path) -> list[Path]:
    """The files at any depth, relative to ``folder``."""
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    os.replace(source, target)


def _publish(workspace: Path, folder: Path) -> None:
    if not (workspace / _OLD).is_dir():
        raise InputError(f"{folder}: another run has begun to write there, so this one stops")
    names = files_below(workspace / _NEW)
    for name in names:
        if (folder / name).is_dir():
            raise InputError(f"{folder / name}: it is a folder, and a file must be written there")
    checksums = {name.as_posix(): checksum(workspace / _NEW / name) for name in names}
    with atomic_write(workspace / _JOURNAL) as stream:
        stream.write(json.dumps(checksums).encode())
    for name in names:
        if os.path.lexists(folder / name):
            _move(folder / name, workspace / _OLD / name)
    for name in names:
        _move(workspace / _NEW / name, folder / name)
    (workspace / _JOURNAL).unlink()


def _undo(workspace: Path, folder: Path) -> None:
    """Take back the files that moved in, unless they were changed since, and return the old."""
    checksums = json.loads((workspace / _JOURNAL).read_bytes())
    for name in files_below(folder):
        written = checksums.get(name.as_posix())
        has_moved_in = written is not None and not (workspace / _NEW / name).exists()
        if has_moved_in and checksum(folder / name) == written:
            _move(folder / name, workspace / _NEW / name)
    subfolders = {parent for name in checksums for parent in Path(name).parents[:-1]}
    for subfolder in sorted(subfolders, reverse=True):
        with suppress(OSError):  # it holds other files, or was never made
            (folder / subfolder).rmdir()
    for name in files_below(workspace / _OLD):
        if not os.path.lexists(folder / name):
            _move(workspace / _OLD / name, folder / name)
    (workspace / _JOURNAL).unlink()


def _clear(workspace: Path, folder: Path) -> None:
    if (workspace / _JOURNAL).exists():
        _undo(workspace, folder)
    shutil.rmtree(workspace, ignore_errors=True)


def recover(folder: Path) -> None:
    """Put the folder back as it was before a run of ``all_or_nothing`` that was killed."""
    for workspace in list(folder.glob(_WORKSPACE.format("*"))):
        _clear(workspace, folder)


@contextmanager
def all_or_nothing(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder. On success its files move into ``folder``, whose others stay."""
    recover(folder)
    workspace = folder / _WORKSPACE.format(uuid.uuid4().hex)
    try:
        (workspace / _NEW).mkdir(parents=True)
        (workspace / _OLD).mkdir()
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from error
    try:
        yield workspace / _NEW
        _publish(workspace, folder)
    finally:
        _clear(workspace, folder)
