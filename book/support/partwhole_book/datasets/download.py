"""Downloading a data set's archive, checking it and unpacking it."""

import shutil
import tarfile
import tempfile
import time
import zipfile
import zlib
from gzip import BadGzipFile
from http import HTTPStatus
from pathlib import Path, PureWindowsPath
from typing import Any

import pooch

from partwhole.core.errors import InputError
from partwhole.data.folders import load_folders
from partwhole_book.datasets.manifest import Manifest, verify

RETRY_PAUSES = (1.0, 5.0)  # seconds before each further attempt, while a download gets no further
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, BadGzipFile, KeyError, EOFError, zlib.error)


def _by_hand(manifest: Manifest) -> str:
    return (
        f"Download {manifest['archive']['name']} in a browser from {manifest['page']}, "
        "and pass it with --from."
    )


def _is_official(path: Path, manifest: Manifest) -> bool:
    return pooch.file_hash(str(path)) == manifest["archive"]["sha256"]


def _wrong_archive(path: Path, origin: str, manifest: Manifest) -> InputError:
    expected = manifest["archive"]
    with path.open("rb") as stream:
        start = stream.read(512).lower()
        size = path.stat().st_size
    if b"<html" in start or b"<!doctype" in start:
        cause = "it is a web page, not the archive; the data set may have moved"
    elif size < expected["bytes"]:
        cause = f"it is cut off, at {size:,} of {expected['bytes']:,} bytes"
    else:
        cause = f"its SHA-256 checksum is not {expected['sha256']}; it is damaged, or another file"
    return InputError(f"{origin}: {cause}. {_by_hand(manifest)}")


def _may_pass(error: OSError) -> bool:
    """Whether another attempt may succeed: the connection broke, or the server was busy."""
    if (response := getattr(error, "response", None)) is None:
        return error.errno is None  # a full disk, for one, has a number
    status = response.status_code
    if status == HTTPStatus.FORBIDDEN:
        return bool(response.history)  # a redirect's signed address expires; the next is new
    return status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR


def _download_rest(url: str, target: Path) -> None:
    """Append what the file still lacks."""
    with target.open("ab") as stream:

        def start_over_if_whole(response: Any, **_: Any) -> None:
            if response.status_code == HTTPStatus.OK:  # a server may ignore the range
                stream.truncate(0)

        downloader = pooch.HTTPDownloader(
            progressbar=True,
            timeout=60,
            chunk_size=2**16,
            headers={"Range": f"bytes={stream.tell()}-"} if stream.tell() else {},
            hooks={"response": start_over_if_whole},
        )
        downloader(url, stream, None)


def _download(target: Path, manifest: Manifest) -> None:
    url = manifest["archive"]["url"]
    target.touch()
    pauses, furthest = list(RETRY_PAUSES), 0
    while True:
        try:
            return _download_rest(url, target)
        except OSError as error:
            if (size := target.stat().st_size) > furthest:
                pauses, furthest = list(RETRY_PAUSES), size
            if not (pauses and _may_pass(error)):
                cause = f"the download failed or was cut off ({error})"
                raise InputError(f"{url}: {cause}. Try again, or: {_by_hand(manifest)}") from error
            time.sleep(pauses.pop(0))


def _extract(archive: Path, folder: Path) -> None:
    """Copy out the plain files. Python 3.11.2 has none of tarfile's filters, so no link is made."""
    with tarfile.open(archive) as tar:
        for member in tar:
            name = PureWindowsPath(member.name)  # which knows both kinds of separator, and drives
            if name.anchor or ".." in name.parts or not (member.isfile() or member.isdir()):
                raise tarfile.TarError(
                    f"its member {member.name!r} points outside its folder, or is no plain file"
                )
            if (source := tar.extractfile(member)) is not None:
                target = folder / member.name
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as stream:
                    shutil.copyfileobj(source, stream)
        if tar.fileobj is not None:
            tar.fileobj.read(-1)  # gzip's own checksum comes last


def _unpack(archive: Path, inner: str | None, scratch: Path) -> Path:
    """The folder with the archive's content, or with that of the archive ``inner`` inside it."""
    if inner:
        with zipfile.ZipFile(archive) as outer:
            archive = Path(outer.extract(inner, scratch / "outer"))
    _extract(archive, scratch / "unpacked")
    return scratch / "unpacked"


def _checked_folder(archive: Path, origin: str, scratch: Path, manifest: Manifest) -> Path:
    """Unpack the official archive, or the one that it wraps, which is judged by its content."""
    inner = manifest["archive"].get("inner")
    try:
        if _is_official(archive, manifest):
            return _unpack(archive, inner, scratch) / manifest["folder"]
        if not (inner and tarfile.is_tarfile(archive)):
            raise _wrong_archive(archive, origin, manifest)
        folder = _unpack(archive, None, scratch) / manifest["folder"]
    except _DAMAGE as error:
        raise InputError(f"{origin}: cannot be unpacked ({error}). {_by_hand(manifest)}") from error
    if not folder.is_dir():
        raise InputError(f"{origin}: it holds no folder {folder.name}. {_by_hand(manifest)}")
    if problems := verify(load_folders(folder), manifest):
        cause = f"it is not the whole set: {problems[0].removeprefix(f'{folder}/')}"
        raise InputError(f"{origin}: {cause}. {_by_hand(manifest)}")
    return folder


def fetch(manifest: Manifest, root: Path, archive: Path | None = None) -> Path:
    """Put a data set under ``root``, from its official address or from ``archive``.

    The folder appears in one step, and only when it is whole. One that exists is left alone.
    """
    folder = root / manifest["folder"]
    if folder.exists():
        return folder
    origin = str(archive or manifest["archive"]["url"])
    try:
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=root) as name:
            scratch = Path(name)
            if archive is None:
                _download(archive := scratch / "archive", manifest)
            _checked_folder(archive, origin, scratch, manifest).rename(folder)
    except OSError as error:
        raise InputError(f"{error.filename or root}: {error.strerror}") from error
    return folder
