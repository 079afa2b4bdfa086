"""The environment in which a notebook's kernel starts."""

import os
import sys
from pathlib import Path

from partwhole_book.places import data_root

_FOLDER_VARIABLES = ("PARTWHOLE_CACHE", "PARTWHOLE_RESULTS")


def kernel_environment() -> dict[str, str]:
    """This Python comes first, whichever kernels the user has registered.

    The folders are made absolute, since a kernel starts where its notebook lies.
    """
    environment = dict(os.environ)
    root = data_root()
    environment["PARTWHOLE_DATA"] = str(root.resolve()) if root else "none"
    for name in filter(environment.get, _FOLDER_VARIABLES):
        environment[name] = str(Path(environment[name]).expanduser().resolve())
    environment["JUPYTER_PREFER_ENV_PATH"] = "1"
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return environment
