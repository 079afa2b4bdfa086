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


def _git(*arguments: str) -> str:
    return subprocess.check_output(["git", "-C", CHECKOUT, *arguments], text=True).strip()


def _commit() -> str | None:
    """An installed package has none."""
    if (CHECKOUT / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            changed = _git("status", "--porcelain", "lib", "book/support")
            return _git("rev-parse", "HEAD") + ("+changes" if changed else "")
    return None


def _processor() -> str:
    with suppress(OSError, IndexError):
        return Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    return platform.processor() or platform.machine()


@cache
def provenance() -> dict[str, Any]:
    """The commit, the libraries' versions, and the processor with the BLAS kernel that ran."""
    versions = {"partwhole": __version__, "python": platform.python_version()}
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    hardware = {"processor": _processor(), "cores": joblib.cpu_count(), "blas": sorted(kernels)}
    return {"commit": _commit(), "versions": versions | library_versions(), "hardware": hardware}
