import io
import json
import tracemalloc
import zipfile

import numpy as np
import pytest

from partwhole.core.errors import InputError
from partwhole.models import archive
from partwhole.models.archive import is_model, read_archive

HEADER = {"written_by": "partwhole 1.0", "state": [{"weights": None}]}
TEXT = json.dumps(HEADER)


def write(path, text=TEXT, save=np.savez, **arrays):
    with path.open("wb") as stream:
        save(stream, **arrays, header=np.frombuffer(text.encode(), np.uint8))
    return path


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_arrays_come_back_as_they_were(tmp_path, rng, save):
    arrays = {
        "state.0.weights": rng.random((400, 400)),
        "fortran": np.asfortranarray(rng.random((3, 4), np.float32)),
        "empty": np.zeros((0, 2), int),
        "scalar": np.array(True),
        "names": np.array(["é", "wren"]),
    }
    header, read = read_archive(path := write(tmp_path / "a.model", save=save, **arrays))
    assert header == HEADER and read.keys() == arrays.keys() and is_model(path)
    for name, array in read.items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)
        assert array.flags.writeable and array.flags.aligned


def test_each_flipped_bit_in_an_arrays_header_is_refused(tmp_path, rng):
    content = write(path := tmp_path / "a.model", weights=rng.random((90, 90))).read_bytes()
    start = content.index(b"\x93NUMPY")
    for bit in range(128 * 8):
        flipped = bytearray(content)
        flipped[start + bit // 8] ^= 1 << bit % 8
        path.write_bytes(flipped)
        with pytest.raises(InputError, match=r"a\.model: .*damaged.*CRC.*weights"):
            read_archive(path)


def test_damage_anywhere_is_refused_or_changes_nothing(tmp_path):
    content = write(path := tmp_path / "a.model", weights=np.arange(3)).read_bytes()
    for place in range(len(content)):
        flipped = bytearray(content)
        flipped[place] ^= 1 << place % 8
        for damaged in (flipped, content[:place]):
            path.write_bytes(damaged)
            try:
                header, arrays = read_archive(path)
            except InputError as error:
                assert str(path) in str(error)
            else:
                assert header == HEADER and arrays["weights"].tolist() == [0, 1, 2]


def test_a_file_that_expands_too_far_is_refused_unread(tmp_path):
    zeros = np.zeros(archive.ALWAYS_ALLOWED_BYTES, np.uint8)
    path = write(tmp_path / "a.model", save=np.savez_compressed, weights=zeros)
    tracemalloc.start()
    with pytest.raises(InputError, match=r"a\.model: .*expand to 64 MB, and the limit is 4 times"):
        read_archive(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < archive.MEGABYTE and not is_model(path)
    assert read_archive(write(path, weights=zeros))[1]["weights"].shape == zeros.shape


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a":' * 33 + "1" + "}" * 33, "limit of 32 levels"),
        ('{"a":' + "[" * 2000 + "]" * 2000 + "}", "limit of 32 levels"),
        (TEXT + " " * archive.MOST_HEADER_BYTES, "limit of 16 MB"),
        ("[1]", "not a partwhole model"),
        ("{", "not a partwhole model"),
    ],
    ids=["deep", "deeper than Python's stack", "long", "a list", "no JSON"],
)
def test_an_unfit_header_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"a\.model: .*{cause}"):
        read_archive(write(tmp_path / "a.model", text))


@pytest.mark.parametrize(("kind", "length"), [("<f8", 10**12), ("|O", 1)])
def test_a_false_shape_and_a_pickle_are_refused(tmp_path, kind, length):
    described = {"descr": kind, "fortran_order": False, "shape": (length,)}
    np.lib.format.write_array_header_1_0(member := io.BytesIO(), described)
    with zipfile.ZipFile(path := write(tmp_path / "a.model"), "a") as stored:
        stored.writestr("weights.npy", member.getvalue() + bytes(8))
    with pytest.raises(InputError, match=r"a\.model: not a partwhole model"):
        read_archive(path)


def test_other_files_are_no_models(tmp_path):
    (tmp_path / "notes").write_text("partwhole")
    np.savez(tmp_path / "arrays.npz", header=np.zeros(3))
    assert not any(is_model(tmp_path / name) for name in ("notes", "arrays.npz", "missing", "."))
    with pytest.raises(InputError, match="missing: No such file"):
        read_archive(tmp_path / "missing")
