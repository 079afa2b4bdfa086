"""Where the data, the cache and the shipped book are."""

import os
from pathlib import Path

import pooch


def shipped() -> Path:
    """The folder that holds book/ and data_manifest/: inside the wheel, or else the checkout."""
    packaged = Path(__file__).parent / "_shipped"
    return packaged if packaged.is_dir() else Path(__file__).parents[3]


def _chosen(option: Path | None, variable: str, default: Path) -> Path:
    return Path(option or os.environ.get(variable) or default).expanduser()


def data_root(option: Path | None = None) -> Path | None:
    """``--data``, else PARTWHOLE_DATA, else the user's cache folder. "none" means no data."""
    root = _chosen(option, "PARTWHOLE_DATA", pooch.os_cache("partwhole") / "data")
    return None if root == Path("none") else root.absolute()


def cache_root(option: Path | None = None) -> Path:
    """``--cache``, else PARTWHOLE_CACHE, else the user's cache folder."""
    return _chosen(option, "PARTWHOLE_CACHE", pooch.os_cache("partwhole") / "stages").absolute()


def committed_results() -> Path:
    """The records of the authors' full runs."""
    return shipped() / "book" / "results"
