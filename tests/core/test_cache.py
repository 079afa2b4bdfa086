import os
import subprocess
import sys
from dataclasses import dataclass

import joblib
import numpy as np
import pytest

from partwhole.core import keys
from partwhole.core.cache import Cache
from partwhole.core.errors import InputError
from partwhole.core.files import atomic_write
from partwhole.core.keys import digest
from partwhole.core.parallel import BATCH, map_images, workers
from partwhole.core.runner import caching, collect, once, prefetch, stage
from partwhole.data.images import ImageFile
from worlds import write_arrangements

CALLS = []


def square(value):
    CALLS.append(value)
    return value**2


def add(value, amount):
    return value + amount


@pytest.fixture(autouse=True)
def no_calls():
    CALLS.clear()


def test_a_stage_runs_once_for_each_image_whatever_split_it_is_in(tmp_path):
    with caching(tmp_path):
        for numbers in ([1, 2, 3], [3, 4, 1]):
            steps = stage(add, stage(square, numbers, store="plain"), amount=1)
            assert collect(steps, "") == [number**2 + 1 for number in numbers]
        assert [once(square, 7), once(square, 7), once(square, 8)] == [49, 49, 64]
    assert CALLS == [1, 2, 3, 4, 7, 8]


def test_a_step_that_two_others_need_runs_once_and_no_cache_stores_nothing(tmp_path):
    squares = stage(square, [2, 3], store="plain")
    assert collect(stage(add, squares, squares), "") == [8, 18]
    assert collect(squares, "") == [4, 9] and CALLS == [2, 3, 2, 3]
    CALLS.clear()
    with caching(tmp_path):
        stages = [stage(add, stage(square, [5]), store="plain", amount=n) for n in (1, 2)]
        prefetch(stages, "")
        assert [collect(steps, "") for steps in stages] == [[26], [27]] and CALLS == [5]


@pytest.mark.parametrize("compress", [False, True])
def test_damage_anywhere_never_gives_a_wrong_number(tmp_path, rng, compress):
    cache, key = Cache(tmp_path), digest("squares")
    expected = cache.fetch(key, lambda: np.arange(20) ** 2, compress)
    sound = cache.path(key).read_bytes()
    for position in rng.permutation(len(sound))[:150]:
        flipped = bytearray(sound)
        flipped[position] ^= 1 << rng.integers(8)
        for content in (flipped, sound[:position]):
            cache.path(key).write_bytes(content)
            np.testing.assert_equal(cache.fetch(key, lambda: expected, compress), expected)
    assert cache.fetch(key, lambda: None).tolist() == expected.tolist()


def test_a_full_disk_keeps_the_old_file_and_leaves_no_litter(tmp_path):
    (path := tmp_path / "file").write_text("old")
    with pytest.raises(InputError, match="No space"), atomic_write(path) as stream:
        stream.write(b"new")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@dataclass
class Settings:
    size: int


def test_values_that_differ_have_different_keys():
    values = [1, 1.0, "1", True, None, [1], (1,), [[1]], {"size": 1}, Settings(1), Settings(2)]
    values += [np.ones(1), np.ones(1, np.float32), np.ones((1, 1)), square, add]
    assert len(set(map(digest, values))) == len(values)
    assert digest(np.eye(3)[:, ::2]) == digest(np.eye(3)[:, ::2].copy())
    for opaque in (lambda: 1, {1}):
        with pytest.raises(TypeError):
            digest(opaque)


def test_a_file_is_known_by_its_pixels_and_not_by_its_path(tmp_path):
    first, second, _ = write_arrangements(tmp_path, 1)
    before = digest(ImageFile(first))
    second.replace(first)
    assert digest(ImageFile(first)) != before


def test_a_key_covers_the_libraries_versions(monkeypatch):
    before = keys._code_digest.__wrapped__(__name__, "square")
    monkeypatch.setitem(keys.library_versions(), "scikit-learn", "0.0")
    assert keys._code_digest.__wrapped__(__name__, "square") != before


def test_a_library_that_the_machine_lacks_has_no_version(monkeypatch):
    monkeypatch.setattr(keys, "LIBRARIES", ("numpy", "not-installed"))
    assert keys.library_versions.__wrapped__() == {"numpy": np.__version__}


PACKAGE = {
    "__init__": "",
    "constants": '''"""Far from the stage."""
from dataclasses import dataclass
KNOT_SPACING = 12
LISTED = [100]  # why
@dataclass
class Settings:
    width: int = 1000
def offset():
    return 10000
''',
    "inner": """from partwhole.core.compiled import compiled
from trial.constants import KNOT_SPACING
@compiled
def knots():
    return KNOT_SPACING
""",
    "outer": """from partwhole.core.compiled import compiled
from trial import constants
from .inner import knots
@compiled
def loop():
    return knots()
def total():
    print("computed")
    return loop() + constants.LISTED[0] + constants.Settings.width + constants.offset()
""",
}
PROGRAM = """from pathlib import Path
from partwhole.core.runner import caching, once
from trial.outer import loop, total
with caching(Path("cache")):
    print(once(total), sum(loop.stats.cache_hits.values()))
"""


@pytest.fixture
def trial(tmp_path):
    """Runs a cached stage in a new process, after an edit to a module two imports away."""
    (tmp_path / "trial").mkdir()
    for name, text in PACKAGE.items():
        (tmp_path / "trial" / f"{name}.py").write_text(text)

    def run(old="", new="", **environment):
        constants = tmp_path / "trial" / "constants.py"
        constants.write_text(constants.read_text().replace(old, new))
        command = [sys.executable, "-B", "-c", PROGRAM]
        output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | environment)
        return output.decode().split()

    return run


def test_no_edit_leaves_a_stage_or_its_compiled_code_stale(trial):
    assert trial() == ["computed", "11112", "0"]
    assert trial("# why", "# because") == trial("Far from", "Away from") == ["11112", "0"]
    assert trial("= 12", "= 13") == ["computed", "11113", "0"]
    assert trial("[100]", "[200]")[1] == "11213"
    assert trial("int = 1000", "int = 2000")[1] == "12213"
    assert trial("return 10000", "return 20000")[1] == "22213"


def test_compiled_code_is_kept_and_runs_when_it_is_damaged_or_cannot_be_kept(trial, tmp_path):
    def computed(**environment):
        for path in tmp_path.glob("cache/*/*"):
            path.unlink()
        return trial(**environment)[1:]

    assert [computed(), computed()] == [["11112", "0"], ["11112", "1"]]
    for ending in ("nbc", "nbi"):
        for path in tmp_path.rglob(f"*.{ending}"):
            path.write_bytes(path.read_bytes()[:40])
        assert computed() == ["11112", "0"]
    assert computed() == ["11112", "1"]
    # Not even root can make a folder where a file is.
    (tmp_path / "trial" / "__pycache__").rename(tmp_path / "away")
    (tmp_path / "trial" / "__pycache__").touch()
    assert computed(XDG_CACHE_HOME=os.devnull, HOME=os.devnull) == ["11112", "0"]


def test_joblibs_configuration_is_obeyed_and_one_batch_starts_no_worker():
    def processes(count):
        with workers(None):
            return set(map_images(lambda _: os.getpid(), range(count), label=""))

    assert processes(3 * BATCH) == {os.getpid()}
    with joblib.parallel_config(n_jobs=2):
        assert processes(BATCH) == {os.getpid()}
        assert os.getpid() not in processes(3 * BATCH)
