"""The two data sets as data_manifest/ describes them: loading one, and checking it."""

import io
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from partwhole.core.errors import InputError
from partwhole.core.parallel import map_threads
from partwhole.data.cub import load_cub
from partwhole.data.dataset import Dataset
from partwhole.data.folders import load_folders
from partwhole.data.images import ImageFile
from partwhole_book.places import shipped

NAMES = ("caltech101", "cub")
Manifest = dict[str, Any]


def read_manifest(name: str) -> Manifest:
    """The description of "caltech101" or "cub"."""
    return tomllib.loads((shipped() / "data_manifest" / f"{name}.toml").read_text("utf-8"))


def load(name: str, root: Path | None) -> Dataset:
    """A data set, or whatever part of it lies under the data root."""
    if root is None:
        raise InputError("the data root is set to none; name a folder with --data")
    folder = root / read_manifest(name)["folder"]
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder; `partwhole data fetch {name}` makes it")
    return load_cub(folder) if name == "cub" else load_folders(folder, name, upright=False)


def is_whole(dataset: Dataset) -> bool:
    """Whether it has as many classes and images as the published set."""
    manifest = read_manifest(dataset.name)
    return (len(dataset.classes), len(dataset)) == (manifest["classes"], manifest["images"])


def _quantisation(file: Path | io.BytesIO) -> list[int] | None:
    """A JPEG's table for brightness, which its quality sets. Other files have none."""
    with suppress(OSError), Image.open(file) as image:
        return getattr(image, "quantization", {}).get(0)
    return None


def is_our_copy(birds: Dataset) -> bool:
    """Whether every file was saved at our copy's JPEG quality. The official ones were not."""
    buffer = io.BytesIO()
    Image.new("L", (1, 1)).save(buffer, "JPEG", quality=read_manifest("cub")["copy"]["quality"])
    table = _quantisation(buffer)
    return all(_quantisation(file.path) == table for file in birds.images)


def unreadable(file: ImageFile) -> str | None:
    """What is wrong with an image file, if anything."""
    try:
        np.asarray(file)
    except InputError as error:
        return str(error)
    return None


def verify(dataset: Dataset, manifest: Manifest) -> list[str]:
    """A line for each thing that is missing, surplus or damaged. Every image is decoded."""
    problems = [
        f"found {found} {what}, where the whole set has {manifest[what]}"
        for what, found in (("classes", len(dataset.classes)), ("images", len(dataset)))
        if found != manifest[what]
    ]
    if "counts" in manifest:
        counts = manifest["counts"].items()
        expected = {f"{name}/image_{i + 1:04}.jpg" for name, n in counts for i in range(n)}
        absent = [name for name, _ in counts if name not in dataset.classes]
        problems += [f"{name}: the folder is missing" for name in absent]
        missing = sorted(expected - set(dataset.ids))
        problems += [f"{file}: missing" for file in missing if file.split("/")[0] not in absent]
        problems += [f"{file}: not part of the set" for file in sorted(set(dataset.ids) - expected)]
    return problems + list(filter(None, map_threads(unreadable, dataset.images, "decoding")))
