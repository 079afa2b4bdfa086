import signal
import subprocess
import sys

import cv2
import numpy as np
import pytest
from joblib.externals.loky.process_executor import TerminatedWorkerError

from partwhole.cli.failures import run_guarded
from partwhole.core.errors import InputError
from partwhole.xie.contours import import_higra
from worlds import write_birds


def raising(error):
    def command():
        raise error

    return command


@pytest.mark.parametrize(
    "command",
    [
        lambda: np.empty(2**60, np.uint8),
        lambda: cv2.resize(np.zeros((2, 2)), (2**27, 2**27)),
        raising(TerminatedWorkerError("killed")),
    ],
)
def test_want_of_memory_is_one_line(command, capsys):
    assert run_guarded(command) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "of memory; try fewer --jobs" in line


@pytest.mark.parametrize("device", ["CUDA", "MPS backend"])
def test_a_full_gpu_is_not_taken_for_the_machines_memory(device, capsys):
    error = RuntimeError(f"{device} out of memory. Tried to allocate 20.00 MiB")
    assert run_guarded(raising(error)) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "PARTWHOLE_GPU=none" in line


@pytest.mark.parametrize(
    ("message", "lines"),
    [
        ("a\nb\x1b[2J.jpg: not an image", [r"partwhole: a\nb\x1b[2J.jpg: not an image"]),
        ("mend these:\na\x1b.jpg\nb.jpg", ["partwhole: mend these:", r"a\x1b.jpg", "b.jpg"]),
    ],
)
def test_a_name_in_a_message_cannot_steer_the_terminal(message, lines, capsys):
    assert run_guarded(raising(InputError(message))) == 1
    assert capsys.readouterr().err.splitlines() == lines


def test_contours_without_higra_are_refused_with_the_reason(run, tmp_path, monkeypatch):
    import_higra.cache_clear()
    monkeypatch.setitem(sys.modules, "higra", None)
    write_birds(tmp_path / "birds", 3)
    status, _, err = run("train", "xie", tmp_path / "birds", "--out", tmp_path / "model")
    assert status == 1 and "contours need higra" in err.splitlines()[-1]


def test_a_fault_in_the_program_keeps_its_traceback():
    with pytest.raises(IndexError):
        run_guarded(raising(IndexError()))


@pytest.mark.parametrize("raised", ["KeyboardInterrupt", "ImportError"])
def test_ctrl_c_during_an_import_is_one_line_whatever_the_library_makes_of_it(raised):
    script = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Interrupting:
    def find_spec(self, name, *_):
        if name == "numpy":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise {raised}
sys.meta_path.insert(0, Interrupting())
from partwhole.cli import main
sys.exit(main(["predict", "model", "image"]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, "partwhole: interrupted\n")
