"""Builds of a tiny book: a chapter that is at fault, and one page alone."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from partwhole.cli import main
from partwhole_book.classroom.readers import KERNEL
from partwhole_book.outputs import marked
from partwhole_book.places import shipped

pytestmark = pytest.mark.slow


def write_book(folder, code, *stored):
    for name in ("_static", "references"):
        shutil.copytree(shipped() / "book" / name, folder / "book" / name)
    shutil.copy(shipped() / "_config.yml", folder)
    (folder / "_toc.yml").write_text("format: jb-book\nroot: book/01_sums.ipynb\n")
    cells = [v4.new_markdown_cell("# Sums\n\nIt is {{ total }}."), v4.new_code_cell(code)]
    cells[1].outputs = [v4.new_output("display_data", bundle) for bundle in stored]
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


def test_one_page_builds_without_running_the_others(tmp_path, capfd):
    write_book(tmp_path, "1 / 0", marked("figure", name="fig-sums", caption="Sums."))
    shutil.copy(shipped() / "book" / "bibliography.md", tmp_path / "book")
    text = "# Products\n\nSee [sums](01_sums.ipynb), {numref}`fig-sums` and {cite:t}`xie`."
    cells = [v4.new_markdown_cell(text), v4.new_code_cell("print(1234 * 2)")]
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, tmp_path / "book" / "02_products.ipynb")
    assert main(["build", str(tmp_path), "--page", "02"]) == 0
    page = Path(capfd.readouterr().out.splitlines()[-1].removeprefix("Open "))
    assert "2468" in page.read_text() and not (tmp_path / "_build" / "html").exists()
    assert main(["build", str(tmp_path), "--page", "3"]) == 1
    assert "3: no such page" in capfd.readouterr().err
