import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PIL import Image

from partwhole.core.errors import InputError
from partwhole_book.datasets import download
from partwhole_book.datasets.download import fetch
from partwhole_book.datasets.manifest import NAMES, read_manifest

CHUNK = 2**16  # bytes that the client reads at once


def archive_of(name, member=None, content=b"bytes"):
    """A small archive with the official one's structure."""
    described, tar_bytes, zip_bytes = read_manifest(name), io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=tar_bytes, mode="w:gz") as tar:
        for path in (f"{described['folder']}/a/image_0001.jpg", member or "attributes.txt"):
            info = tarfile.TarInfo(path)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    if name == "cub":
        return tar_bytes.getvalue()
    with zipfile.ZipFile(zip_bytes, "w") as outer:
        outer.writestr("__MACOSX/caltech-101/._101_ObjectCategories.tar.gz", b"\0\5\26\7")
        outer.writestr("caltech-101/101_ObjectCategories.tar.gz", tar_bytes.getvalue())
    return zip_bytes.getvalue()


@pytest.fixture
def serve(monkeypatch):
    """Describe an archive, and have a loopback server answer for it, by way of a redirect."""
    reply = {"requests": []}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            signed = self.path == "/signed"
            fault = reply["faults"].pop(0) if signed and reply["faults"] else None
            reply["requests"].append(self.path)
            if fault == "no answer":
                return
            asked = self.headers["Range"] if reply["ranges"] else None
            start = int(asked.removeprefix("bytes=").removesuffix("-")) if asked else 0
            status = {"busy": 503, "expired": 403}.get(fault, 206 if asked else reply["status"])
            body = reply["body"][start:][: {"dropped": 9, "halted": CHUNK}.get(fault)]
            self.send_response(status if signed else 302)
            self.send_header("Location", "/signed")
            self.send_header("Content-Length", reply["length"] - start if signed else 0)
            self.end_headers()
            if signed:
                describe.sent += len(body)
                self.wfile.write(body)

    def describe(name, archive, body=None, length=None, status=200, faults=(), ranges=False):
        body = archive if body is None else body
        reply.update(body=body, length=length or len(body), status=status, faults=list(faults))
        reply["ranges"] = ranges
        described = read_manifest(name)
        described["archive"] |= {
            "url": f"http://127.0.0.1:{server.server_port}/archive?download=1",
            "bytes": len(archive),
            "sha256": hashlib.sha256(archive).hexdigest(),
        }
        return described

    describe.requests, describe.sent = reply["requests"], 0
    monkeypatch.setattr(download, "RETRY_PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield describe
        server.shutdown()


@pytest.mark.parametrize("name", NAMES)
def test_a_download_shows_progress_and_leaves_only_the_data_set(tmp_path, serve, name, capsys):
    folder = fetch(serve(name, archive_of(name)), tmp_path)
    assert (folder / "a/image_0001.jpg").read_bytes() == b"bytes"
    assert list(tmp_path.iterdir()) == [folder]
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("name", NAMES)
def test_an_archive_downloaded_by_hand_is_used_under_any_name_and_kept(tmp_path, serve, name):
    archive = tmp_path / "download (1)"
    archive.write_bytes(archive_of(name))
    described = serve(name, archive.read_bytes(), status=500)
    assert (fetch(described, tmp_path / "root", archive) / "a/image_0001.jpg").exists()
    assert archive.exists()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda _: {"body": b"<!DOCTYPE html><html>Moved</html>"}, "a web page"),
        (lambda a: {"body": a[:50], "length": len(a)}, "cut off"),
        (lambda a: {"body": a[:50]}, "cut off, at 50 of"),
        (lambda a: {"body": a[::-1]}, "checksum"),
        (lambda _: {"status": 404}, "404"),
    ],
)
def test_a_bad_download_names_its_cause_and_leaves_nothing(tmp_path, serve, damage, cause):
    archive = archive_of("cub")
    with pytest.raises(InputError, match=f"{cause}.*--from"):
        fetch(serve("cub", archive, **damage(archive)), tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", NAMES)
def test_a_member_that_points_outside_is_refused(tmp_path, serve, name):
    with pytest.raises(InputError, match=r"escaped.*points outside.*--from"):
        fetch(serve(name, archive_of(name, "../../../escaped")), tmp_path / "root")
    assert list(tmp_path.rglob("*")) == [tmp_path / "root"]


@pytest.mark.parametrize("fault", ["dropped", "no answer", "busy", "expired"])
def test_a_passing_fault_is_tried_again_but_not_for_ever(tmp_path, serve, fault):
    with pytest.raises(InputError, match="download failed"):
        fetch(serve("cub", archive_of("cub"), faults=[fault] * 3), tmp_path)
    folder = fetch(serve("cub", archive_of("cub"), faults=[fault] * 2), tmp_path)
    assert (folder / "a/image_0001.jpg").read_bytes() == b"bytes"


def test_a_download_goes_on_where_it_halted_for_as_long_as_it_gets_further(tmp_path, serve, rng):
    archive = archive_of("cub", content=(content := rng.bytes(3 * CHUNK)))
    folder = fetch(serve("cub", archive, faults=["halted"] * 5, ranges=True), tmp_path)
    assert (folder / "a/image_0001.jpg").read_bytes() == content
    assert serve.sent == len(archive)


def test_it_starts_over_with_a_server_that_ignores_the_range(tmp_path, serve, rng):
    archive = archive_of("cub", content=(content := rng.bytes(CHUNK)))
    with pytest.raises(InputError, match="download failed"):
        fetch(serve("cub", archive, faults=["halted"] * 3), tmp_path)
    folder = fetch(serve("cub", archive, faults=["halted"] * 2), tmp_path)
    assert (folder / "a/image_0001.jpg").read_bytes() == content


def test_a_refusal_before_any_redirect_is_final(tmp_path, serve):
    described = serve("cub", archive_of("cub"), status=403)
    described["archive"]["url"] = described["archive"]["url"].split("/archive")[0] + "/signed"
    with pytest.raises(InputError, match="403"):
        fetch(described, tmp_path)
    assert serve.requests == ["/signed"]


def test_an_address_that_is_gone_is_asked_once(tmp_path, serve):
    with pytest.raises(InputError, match="404"):
        fetch(serve("cub", archive_of("cub"), status=404), tmp_path)
    assert serve.requests.count("/signed") == 1


def test_unpacking_needs_no_filter_and_makes_no_link(tmp_path, serve, monkeypatch):
    for lacking_in_python_3_11_2 in ("FilterError", "data_filter"):
        monkeypatch.delattr(tarfile, lacking_in_python_3_11_2, raising=False)
    link, stream = tarfile.TarInfo("CUB_200_2011/link"), io.BytesIO()
    link.type, link.linkname = tarfile.SYMTYPE, ".."
    with tarfile.open(fileobj=stream, mode="w:gz") as tar:
        tar.addfile(link)
    with pytest.raises(InputError, match="no plain file"):
        fetch(serve("cub", stream.getvalue()), tmp_path)
    assert fetch(serve("cub", archive_of("cub")), tmp_path).is_dir()


def test_the_inner_archive_is_accepted_only_if_its_content_verifies(tmp_path, serve, rng):
    described = serve("caltech101", archive_of("caltech101"), status=500)
    described |= {"classes": 1, "images": 1, "counts": {"a": 1}}
    image, archive, root = tmp_path / "a.jpg", tmp_path / "inner.tar.gz", tmp_path / "root"
    Image.fromarray(rng.integers(256, size=(64, 64), dtype="uint8")).save(image)
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(image, "101_ObjectCategories/a/image_0001.jpg")
    with pytest.raises(InputError, match="not the whole set: found 1 images"):
        fetch(described | {"images": 2}, root, archive)
    whole = archive.read_bytes()
    wrong_checksum = whole[:-8] + bytes(4) + whole[-4:]
    for damaged in (whole[:-200], wrong_checksum):
        (tmp_path / "damaged").write_bytes(damaged)
        with pytest.raises(InputError, match="cannot be unpacked"):
            fetch(described, root, tmp_path / "damaged")
    assert not any(root.iterdir())
    assert (fetch(described, root, archive) / "a/image_0001.jpg").read_bytes() == image.read_bytes()
