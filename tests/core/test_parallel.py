import os
import subprocess
import sys
import time

import cv2
import joblib
import psutil
import pytest

from partwhole.core.parallel import map_images, workers

BUSY = """
import time
from partwhole.core.parallel import iterate_images, workers
with workers(2):
    results = iterate_images(time.sleep, [0] * 16 + [600] * 32, label="")
    next(results)
    print("started", flush=True)
    list(results)
"""
LATE_IMPORTS = """
import os
from threadpoolctl import threadpool_info
from partwhole.core.parallel import workers
with workers(1):
    import cv2, scipy.linalg
    counts = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
    print(*counts | {int(os.environ["VECLIB_MAXIMUM_THREADS"])})
"""


def opencv_threads(_):
    return cv2.getNumThreads()


def test_opencv_gets_one_thread_and_then_its_own_number_back():
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    with workers(1):
        inside = map_images(opencv_threads, [0], label="")
    after = cv2.getNumThreads()
    cv2.setNumThreads(before)
    assert (inside, after) == ([1], 3)


def test_every_blas_gets_one_thread_even_if_a_stage_is_the_first_to_import_it():
    unlimited = {name: value for name, value in os.environ.items() if "_THREADS" not in name}
    counts = subprocess.check_output([sys.executable, "-c", LATE_IMPORTS], env=unlimited, text=True)
    assert counts.split() == ["1"]


@pytest.mark.parametrize("jobs", [None, 2])
@pytest.mark.parametrize("backend", ["multiprocessing", "threading"])
def test_any_of_joblibs_back_ends_maps_in_order(backend, jobs):
    with joblib.parallel_config(backend, n_jobs=jobs), workers(None):
        assert map_images(abs, range(0, -40, -1), label="") == list(range(40))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(not psutil.POSIX, reason="a worker cannot tell")
def test_workers_end_when_their_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", BUSY], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert len(children) >= 2
    for _ in range(300):
        if not (left := list(filter(is_alive, children))):
            break
        time.sleep(0.1)
    for process in left:
        process.kill()
    assert not left
