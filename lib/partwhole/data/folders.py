"""Finding the images in folders, and data sets with one folder a class, as Caltech-101 has."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from partwhole.core.errors import InputError
from partwhole.data.dataset import Dataset
from partwhole.data.images import RAW_ENDINGS, ImageFile
from partwhole.data.plots import is_own_plot

# Formats that Pillow may not read are listed too: a photograph is refused aloud, never skipped.
IMAGE_ENDINGS = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif"}
    | {".ppm", ".pgm", ".jp2", ".jxl", ".avif", ".heic", ".heif", ".hif"}
)
# What systems and network drives put among a user's files, in lower case.
_LITTER = frozenset(
    {"__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information"}
    | {"lost+found", "@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot"}
)


class Listing(NamedTuple):
    """The files below a folder: its images, and what else a user has put there."""

    images: list[Path]
    others: list[Path]


def plain_name(name: str) -> str:
    """One spelling for a name, whether its accents are stored composed or, as on macOS, apart.

    A byte that is no UTF-8, as in a Latin-1 name, becomes an escape that can be printed and drawn.
    """
    return unicodedata.normalize("NFC", name).encode(errors="backslashreplace").decode()


def _entries(folder: Path) -> list[Path]:
    return [
        path
        for path in folder.iterdir()
        if not path.name.startswith(".") and path.name.lower() not in _LITTER
    ]


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether to read it as an image. Links are followed, unless they lead up."""
    real = folder.resolve()
    if real in above:
        return
    try:
        entries = [(path, path.is_dir()) for path in _entries(folder)]
    except OSError:
        yield folder, True  # reading it will fail aloud, with the cause
        return
    for path, is_folder in entries:
        if is_folder:
            yield from _walk(path, above | {real, *real.parents})
        else:
            yield path, path.suffix.lower() in IMAGE_ENDINGS


def _sorted_walk(folder: Path) -> list[tuple[Path, bool]]:
    above = frozenset(folder.absolute().parents) - {folder.resolve()}
    return sorted(_walk(folder, above), key=lambda entry: plain_name(entry[0].as_posix()))


def list_files(folder: Path) -> Listing:
    """The files at any depth below ``folder``, in an order that every system agrees on.

    The pictures that ``predict --explain`` drew are in neither list.
    """
    found = [entry for entry in _sorted_walk(folder) if not is_own_plot(entry[0])]
    return Listing(
        images=[path for path, is_image in found if is_image],
        others=[path for path, is_image in found if not is_image],
    )


def left_out(others: Sequence[Path]) -> str:
    """A line that counts the files that are not read, by their endings."""
    endings = Counter(path.suffix.lower() or "with no ending" for path in others)
    counts = ", ".join(f"{count} {ending}" for ending, count in endings.most_common())
    advice = "; export raw files as JPEG or TIFF" if RAW_ENDINGS & set(endings) else ""
    return f"left out the files that are not read as images: {counts}{advice}"


def _holds_only_plots(folder: Path) -> bool:
    images = [path for path, is_image in _sorted_walk(folder) if is_image]
    return bool(images) and all(map(is_own_plot, images))


def load_folders(folder: Path, name: str = "folders", upright: bool = True) -> Dataset:
    """Each subfolder is a class. An image's id is its path below ``folder``."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    subfolders = filter(Path.is_dir, _entries(folder))
    classes = sorted(
        filterfalse(_holds_only_plots, subfolders), key=lambda path: plain_name(path.name)
    )
    files = [list_files(path).images for path in classes]
    if not any(files):
        raise InputError(f"{folder}: found no image in its subfolders; give each class a folder")
    paths = [path for members in files for path in members]
    return Dataset(
        name=name,
        classes=tuple(plain_name(path.name) for path in classes),
        ids=tuple(plain_name(path.relative_to(folder).as_posix()) for path in paths),
        images=tuple(ImageFile(path, upright) for path in paths),
        labels=np.repeat(np.arange(len(classes)), [len(members) for members in files]),
    )
