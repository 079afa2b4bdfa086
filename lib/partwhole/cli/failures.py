"""How the command ends when it cannot finish: in one line, unless the fault is ours."""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any, TextIO

from partwhole.cli.terminal import printable
from partwhole.core.errors import InputError

INTERRUPTED = 128 + signal.SIGINT
_ADVICE = "try fewer --jobs, or smaller images"
# What OpenCV, the system's loader, Python's threads and torch say in place of a MemoryError.
_NO_MEMORY = (
    "Insufficient memory",
    "failed to map segment",
    "can't start new thread",
    "DefaultCPUAllocator",
)
_NO_GPU_MEMORY = ("CUDA out of memory", "CUDA error: out of memory", "MPS backend out of memory")


def _print_any_name() -> None:
    """A letter that the console lacks, or a byte that is no letter, is printed as an escape."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


@contextmanager
def _watch_for_interrupt() -> Iterator[threading.Event]:
    """Remember Ctrl-C, since a library that is being imported may turn it into any other error."""
    pressed = threading.Event()

    def interrupt(*_: Any) -> None:
        pressed.set()
        raise KeyboardInterrupt

    is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_ours or threading.current_thread() is not threading.main_thread():
        yield pressed
        return
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _cause(error: Exception) -> str | None:
    """The line to print, or None for a fault in the program, which keeps its traceback."""
    if isinstance(error, InputError | OSError):
        return str(error)
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in _NO_MEMORY):
        return f"out of memory; {_ADVICE}"
    if any(sign in str(error) for sign in _NO_GPU_MEMORY):
        return "the GPU is out of memory; free it, or set PARTWHOLE_GPU=none to use the processor"
    if isinstance(error, BrokenExecutor):
        return f"a worker ended abruptly, most likely for want of memory; {_ADVICE}"
    return None


def _printable_lines(cause: str) -> str:
    """A heading that ends in a colon has a list below it. Any other line break is a name's."""
    lines = cause.split("\n")
    return "\n".join(map(printable, lines if lines[0].endswith(":") else [cause]))


def discard_output(stream: TextIO) -> None:
    """Send the rest nowhere, once the stream's reader has gone."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def run_guarded(command: Callable[[], int]) -> int:
    """The command's exit status, or that of its failure."""
    _print_any_name()
    with _watch_for_interrupt() as pressed:
        try:
            status = command()
            sys.stdout.flush()  # a closed pipe must be met here, and not as Python exits
            return status
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            discard_output(sys.stdout)
            return 1
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt) or pressed.is_set():
                print("partwhole: interrupted", file=sys.stderr)
                return INTERRUPTED
            if (cause := _cause(error)) is None:
                raise
            print(f"partwhole: {_printable_lines(cause)}", file=sys.stderr)
            return 1
