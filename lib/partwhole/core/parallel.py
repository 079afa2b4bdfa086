"""Parallel maps whose results do not depend on the number of workers.

Work is cut into pieces of a fixed size and each piece runs on one BLAS thread, so every sum is
taken in the same order however many workers there are.
"""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import cv2
import joblib
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the limit covers it)
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from partwhole.core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH = 16  # images that a worker gets at once
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}, {remaining} to go"

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_progress: ContextVar[bool] = ContextVar("progress", default=False)


@cache
def _pools() -> ThreadpoolController:
    """All but torch's, which would take a passing limit for its setting, and keep it."""
    pools = ThreadpoolController()
    files = [pool["filepath"] for pool in pools.info()]
    return pools.select(filepath=[file for file in files if Path(file).parts[-3] != "torch"])


@contextmanager
def workers(jobs: int | None, progress: bool | None = None) -> Iterator[None]:
    """Set the number of workers (-1: one a core) and whether labelled maps show a bar.

    None keeps the present number, or else takes that of ``joblib.parallel_config``.
    """
    jobs_token = _jobs.set(jobs or _jobs.get() or joblib.effective_n_jobs(None))
    progress_token = _progress.set(_progress.get() if progress is None else progress)
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with _pools().limit(limits=1):
            yield
    finally:
        cv2.setNumThreads(opencv_threads)
        _jobs.reset(jobs_token)
        _progress.reset(progress_token)


@contextmanager
def dask_cluster(address: str) -> Iterator[None]:
    """Send ``iterate_images`` to a running Dask scheduler."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--dask needs Dask: install partwhole[dask]") from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there ({error})") from error
    with client, joblib.parallel_config(backend="dask"):
        yield


def spans(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most ``size`` that cover ``range(length)``."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def _with_bar(results: Iterable[Result], total: int, label: str | None) -> Iterator[Result]:
    hidden = label is None or not _progress.get()
    yield from tqdm(results, label, total, disable=hidden, mininterval=1, delay=1, bar_format=_BAR)


def map_in_turn(
    function: Callable[[Item], Result], items: Sequence[Item], label: str
) -> list[Result]:
    """Map one item after the other, under one bar. Each call has all the workers, and no bar."""

    def quietly(item: Item) -> Result:
        with workers(None, progress=False):
            return function(item)

    return list(_with_bar(map(quietly, items), len(items), label))


def _alone(function: Callable[[Item], Result], item: Item) -> Result:
    """Call it as a worker, which starts no workers and shows no bar of its own."""
    _jobs.set(1)
    _progress.set(False)
    return function(item)


def map_threads(
    function: Callable[[Item], Result], items: Sequence[Item], label: str | None = None
) -> list[Result]:
    """Map in threads: for linear algebra and compiled loops on shared arrays."""
    if _jobs.get() in (None, 1) or len(items) == 1:
        return map_in_turn(function, items, label) if label else list(map(function, items))
    run = joblib.Parallel(n_jobs=_jobs.get(), backend="threading", return_as="generator")
    context = copy_context()  # so that the threads know of the cache
    results = run(joblib.delayed(context.copy().run)(_alone, function, item) for item in items)
    return list(_with_bar(results, len(items), label))


def _map_batch(function: Callable[..., Result], rows: Sequence[Any]) -> list[Result]:
    with workers(1, progress=False):
        return [function(*row) for row in rows]


def _end_with(parent: int) -> None:
    """Make a worker end when its parent does, even if that is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":  # elsewhere an orphan keeps its parent's number
        threading.Thread(target=watch, daemon=True).start()


def iterate_images(
    function: Callable[..., Result], *columns: Sequence[Any], label: str
) -> Iterator[Result]:
    """``function(columns[0][i], ...)`` for each image, in order, as the results arrive.

    Batches go to joblib's active back end: processes, or a Dask cluster. A single batch runs here,
    since starting a worker would take longer.
    """
    rows = list(zip(*columns, strict=True))
    batches = [rows[span] for span in spans(len(rows), BATCH)]
    if len(batches) <= 1:
        return iter(_map_batch(function, rows))
    # The back end "multiprocessing" would hold every result until the last has arrived.
    active, _ = joblib.parallel.get_active_backend()
    run = joblib.Parallel(
        _jobs.get() or 1,
        backend=None if active.supports_return_generator else "loky",
        return_as="generator",
        initializer=_end_with,
        initargs=(os.getpid(),),
    )
    done = run(joblib.delayed(_map_batch)(function, batch) for batch in batches)
    return _with_bar(chain.from_iterable(done), len(rows), label)


def map_images(
    function: Callable[..., Result], *columns: Sequence[Any], label: str
) -> list[Result]:
    """All the results of ``iterate_images``."""
    return list(iterate_images(function, *columns, label=label))
