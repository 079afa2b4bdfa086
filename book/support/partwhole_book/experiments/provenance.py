"""The code and the machine that made a record."""

import platform
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import joblib
from threadpoolctl import threadpool_info

from partwhole import __version__
from partwhole.core.keys import library_versions

CHECKOUT = Path(__file__).parents[4]
CODE = ("lib", "book/support")


def _git(*arguments: str) -> str:
    return subprocess.check_output(["git", "-C", CHECKOUT, *arguments], text=True).strip()


def _code() -> dict[str, Any]:
    """The commit, and the git trees of both packages, which a rebase leaves as they are.

    An installed package has neither, and code with uncommitted changes has no trees.
    """
    if (CHECKOUT / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            commit = _git("rev-parse", "HEAD")
            if _git("status", "--porcelain", *CODE):
                return {"commit": f"{commit}+changes", "trees": None}
            trees = {folder: _git("rev-parse", f"HEAD:{folder}") for folder in CODE}
            return {"commit": commit, "trees": trees}
    return {"commit": None, "trees": None}


def _processor() -> str:
    with suppress(OSError, IndexError):
        return Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    return platform.processor() or platform.machine()


@cache
def provenance() -> dict[str, Any]:
    """The code, the libraries' versions, and the processor with the BLAS kernel that ran."""
    versions = {"partwhole": __version__, "python": platform.python_version()}
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    hardware = {"processor": _processor(), "cores": joblib.cpu_count(), "blas": sorted(kernels)}
    return _code() | {"versions": versions | library_versions(), "hardware": hardware}
