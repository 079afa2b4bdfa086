"""Two papers on recognising wholes from their parts, as functions of arrays.

The public interface is what book/library.md lists: the classifiers of ``partwhole.models``, the
stages of ``partwhole.ommer`` and ``partwhole.xie``, and ``partwhole.features.fisher``. Everything
else may change. book/contributing.md follows a photograph through the packages.
"""

import os

__version__ = "0.2.0"

# `core.parallel` runs linear algebra on one thread. Only this variable limits macOS's Accelerate.
os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
