"""Running a notebook for the site."""

import nbformat
from nbformat import v4

from partwhole_book.publishing.execution import _execute


def test_a_failure_is_reported_and_no_stored_output_outlives_it(tmp_path):
    stale = v4.new_output("stream", text="stored")
    sources = ("print(6 * 7)", "1 / 0", "print('never')")
    cells = [v4.new_code_cell(source, outputs=[stale]) for source in sources]
    nbformat.write(v4.new_notebook(cells=cells), tmp_path / "a.ipynb")
    _, failure = _execute(tmp_path / "a.ipynb", tmp_path / "out" / "a.ipynb", timeout=120)
    first, _, last = nbformat.read(tmp_path / "out" / "a.ipynb", 4).cells
    assert "ZeroDivisionError" in failure
    assert first.outputs[0].text == "42\n" and not last.outputs


def test_the_files_that_a_chapter_writes_stay_out_of_the_sources(tmp_path):
    cell = v4.new_code_cell("import os; os.mkdir('demo')")
    nbformat.write(v4.new_notebook(cells=[cell]), tmp_path / "a.ipynb")
    _, failure = _execute(tmp_path / "a.ipynb", tmp_path / "out" / "a.ipynb", timeout=120)
    assert not failure and not (tmp_path / "demo").exists()
