"""How a build ends when a chapter is at fault, on a book of one page."""

import shutil

import nbformat
import pytest
from nbformat import v4

from partwhole.cli import main
from partwhole_book.classroom.readers import KERNEL
from partwhole_book.places import shipped

pytestmark = pytest.mark.slow


def write_book(folder, code):
    for name in ("_static", "references"):
        shutil.copytree(shipped() / "book" / name, folder / "book" / name)
    shutil.copy(shipped() / "_config.yml", folder)
    (folder / "_toc.yml").write_text("format: jb-book\nroot: book/01_sums.ipynb\n")
    cells = [v4.new_markdown_cell("# Sums\n\nIt is {{ total }}."), v4.new_code_cell(code)]
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, folder / "book" / "01_sums.ipynb")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("1 / 0", "failed to run: book/01_sums"),
        ("from partwhole_book.page import quote; quote(sum=2)", "no cell quotes total"),
    ],
    ids=["a cell fails", "a value is missing"],
)
def test_a_faulty_chapter_ends_the_build_with_the_reason(tmp_path, capfd, code, reason):
    write_book(tmp_path, code)
    assert main(["build", str(tmp_path)]) == 1
    *_, cause, verdict = capfd.readouterr().err.splitlines()
    assert reason in cause and "did not build" in verdict
