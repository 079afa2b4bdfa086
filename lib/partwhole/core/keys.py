"""Cache keys: a digest of values, of the code behind them, and of the libraries' versions."""

import dataclasses
import hashlib
import inspect
from functools import cache, partial
from importlib.metadata import distributions
from typing import Any

import numpy as np

from partwhole.core.sources import source_digest

LIBRARIES = (
    "numpy",
    "scipy",
    "numba",
    "opencv-python-headless",
    "scikit-image",
    "scikit-learn",
    "pillow",
    "higra",
)
_ATOMS = (type(None), bool, int, float, str, bytes, np.generic)


class Keyed:
    """A value that knows its own key, so that its content need not be read again."""

    @property
    def key(self) -> str:
        """A digest that changes whenever the content does."""
        raise NotImplementedError


@cache
def library_versions() -> dict[str, str]:
    """Versions of the libraries that can move a result, of those that are installed."""
    installed = {name: next(iter(distributions(name=name)), None) for name in LIBRARIES}
    return {name: library.version for name, library in installed.items() if library}


def _hash(*pieces: Any) -> str:
    return hashlib.sha256(repr(pieces).encode()).hexdigest()


@cache
def _code_digest(module: str, name: str) -> str:
    if "<" in name:
        raise TypeError(f"{name} may close over anything; a cached stage must be a module's own")
    return _hash(module, name, source_digest(module), library_versions())


def _array_digest(array: np.ndarray) -> str:
    if array.dtype.hasobject:
        return digest(array.tolist())
    content = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return _hash(array.dtype.str, array.shape, hashlib.sha256(content.data).hexdigest())


def digest(value: Any) -> str:
    """A SHA-256 of a value's whole content, and of the code of every function and class in it.

    It raises TypeError for a value that it cannot see into, and never falls back on a name.
    """
    if isinstance(value, Keyed):
        return value.key
    if isinstance(value, _ATOMS):
        return _hash(type(value).__name__, value)
    if isinstance(value, list | tuple):
        return _hash(type(value).__name__, *map(digest, value))
    if isinstance(value, dict):
        return _hash("dict", *map(digest, value.items()))
    if isinstance(value, partial):
        return digest([value.func, value.args, value.keywords])
    if inspect.ismethod(value):
        return digest([value.__func__, value.__self__])
    if inspect.isfunction(value) or inspect.isclass(value):
        return _code_digest(value.__module__, value.__qualname__)
    if isinstance(value, np.ndarray):
        return _array_digest(value)
    if hasattr(value, "__array__"):  # such as an image file, which is known by its pixels
        return _array_digest(np.asarray(value))
    if dataclasses.is_dataclass(value):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        return digest([type(value), fields])
    if hasattr(value, "__dict__"):
        return digest([type(value), vars(value)])
    raise TypeError(f"a {type(value).__name__} cannot be part of a cache key")
