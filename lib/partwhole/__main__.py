"""The ``partwhole`` program, and ``python -m partwhole``."""

import gc
import sys

from partwhole.cli import main


def run() -> int:
    """``main``, in a process of its own."""
    status = main()
    gc.freeze()  # or Python would search all that was imported for garbage as it exits
    return status


if __name__ == "__main__":
    sys.exit(run())
