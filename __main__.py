"""The ``partwhole`` program, and ``python -m partwhole``."""

import gc
import sys

from partwhole.cli import main

# Imports make many objects that all stay. By default, the collector would search them
# again and again, and once more at the exit.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run() -> int:
    """``main``, in a process of its own."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(run())
