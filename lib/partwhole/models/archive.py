"""Reading a model's .npz archive, which may be damaged, or made to exhaust the memory."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from tokenize import TokenError
from typing import Any

import numpy as np

from partwhole.core.errors import InputError
from partwhole.core.nesting import TooDeep, parse_json

MEGABYTE = 10**6
MOST_HEADER_BYTES = 16 * MEGABYTE
MOST_LEVELS = 32  # of lists and objects in the header
# save_model does not compress. These leave room for a model that someone has zipped again.
MOST_EXPANSION = 4
ALWAYS_ALLOWED_BYTES = 64 * MEGABYTE

_HEADER = "header.npy"
_CHUNK_BYTES = 2**20
_PREAMBLE_BYTES = 2**16 + 10  # the most that precedes the values in version 1 of .npy
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    KeyError,
    TypeError,
    OverflowError,
    RuntimeError,
    SyntaxError,
    TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


class _OverLimit(Exception):
    """The file is beyond one of this module's limits."""


def _check_sizes(archive: zipfile.ZipFile, file_bytes: int) -> None:
    """Judge by the archive's directory, before anything is unpacked."""
    expanded = sum(member.file_size for member in archive.infolist())
    if expanded > max(ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * file_bytes):
        raise _OverLimit(
            f"it would expand to {expanded / MEGABYTE:,.0f} MB, and the limit is {MOST_EXPANSION} "
            f"times the file's size, or {ALWAYS_ALLOWED_BYTES // MEGABYTE} MB if that is more"
        )
    if archive.getinfo(_HEADER).file_size > MOST_HEADER_BYTES:
        raise _OverLimit(f"its header is over the limit of {MOST_HEADER_BYTES // MEGABYTE} MB")


@contextmanager
def _opened(path: str | PathLike[str]) -> Iterator[zipfile.ZipFile]:
    """The archive, if it is within the limits. Any failure to read it names the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_sizes(archive, os.path.getsize(path))
            yield archive
    except _OverLimit as error:
        raise InputError(f"{path}: refused as a model: {error}") from error
    except MemoryError as error:
        raise InputError(f"{path}: there is not enough memory to load it") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except _DAMAGE as error:
        raise InputError(f"{path}: not a partwhole model, or a damaged one ({error})") from error


def _content(archive: zipfile.ZipFile, name: str) -> bytearray:
    """A whole member. zipfile checks the CRC only at its end, which np.load need not reach."""
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in a way that NumPy does not use")  # and has no bound
    content = bytearray()
    with archive.open(name) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            content += chunk
    return content


def _array(content: bytearray) -> np.ndarray:
    """A view of an .npy file's values, so a false shape allocates nothing and no pickle is read."""
    preamble = io.BytesIO(content[:_PREAMBLE_BYTES])
    if np.lib.format.read_magic(preamble) != (1, 0):
        raise ValueError("an array is not in version 1 of .npy")
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(preamble)
    values = np.frombuffer(content, dtype, offset=preamble.tell())
    return values.reshape(shape, order="F" if is_fortran else "C")


def _parse_header(text: bytes) -> dict[str, Any]:
    try:
        header = parse_json(text, MOST_LEVELS)
    except TooDeep as error:
        problem = f"its header is nested beyond the limit of {MOST_LEVELS} levels"
        raise _OverLimit(problem) from error
    if not isinstance(header, dict):
        raise ValueError("its header is no JSON object")
    return header


def read_archive(path: str | PathLike[str]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The parsed JSON header, and the other members by their names without ".npy".

    Raises
    ------
    InputError
        With the file's name and the cause, if it is missing, damaged or beyond a limit.
    """
    with _opened(path) as archive:
        header = _parse_header(_array(_content(archive, _HEADER)).tobytes())
        names = [name for name in archive.namelist() if name != _HEADER]
        arrays = {name.removesuffix(".npy"): _array(_content(archive, name)) for name in names}
    return header, arrays


def is_model(path: str | PathLike[str]) -> bool:
    """Whether it is a model of any format, even one that this release cannot load."""
    try:
        with _opened(path) as archive:
            return b"partwhole" in _content(archive, _HEADER)
    except InputError:
        return False
