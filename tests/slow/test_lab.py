"""The readers' notebooks at work: in JupyterLab, in Chromium, and in a bare kernel."""

import csv
import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from urllib.request import urlopen

import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image
from playwright.sync_api import expect

from partwhole.cli import main
from partwhole_book.classroom.handout import handout
from partwhole_book.classroom.kernels import kernel_environment
from partwhole_book.classroom.plain.contents import markdown_of, read_book
from partwhole_book.exercises import REHEARSE

pytestmark = pytest.mark.slow
BOOK = Path(__file__).parents[2] / "book"
COURSE = sorted(p.stem for glob in ("[0-9]*.py", "assignments/*.py") for p in BOOK.glob(glob))
RAW = re.compile(r":::|\(\w+-\d+\)=|\{(cite|numref)|\{\{ |\$\$|\]\(")
PATIENCE = 180_000  # milliseconds
SETTINGS = {
    "ServerApp": {"ip": "127.0.0.1", "allow_root": True},
    "IdentityProvider": {"token": "test"},
    "LabApp": {
        "open_browser": False,
        "expose_app_in_browser": True,
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    },
}
# Only then is every cell in the page, in sight or not.
WHOLE_NOTEBOOK = "@jupyterlab/notebook-extension/tracker.jupyterlab-settings"


@pytest.fixture(autouse=True)
def as_a_student(monkeypatch):
    monkeypatch.delenv(REHEARSE, raising=False)
    monkeypatch.setenv("PARTWHOLE_DATA", "none")


def address_of(server, runtime):
    """Wait until it answers."""
    while server.poll() is None:
        try:
            port = json.loads((runtime / f"jpserver-{server.pid}.json").read_text())["port"]
            with urlopen(f"http://127.0.0.1:{port}/api"):
                return f"http://127.0.0.1:{port}"
        except (OSError, ValueError):
            time.sleep(0.3)
    pytest.fail("JupyterLab did not start")


@contextmanager
def jupyterlab(browser, home, notebook):
    """Run what `make lab` runs, with private settings, and open a notebook."""
    kinds = ("JUPYTER_RUNTIME", "JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTERLAB_SETTINGS")
    private = {f"{kind}_DIR": home / kind for kind in (*kinds, "JUPYTERLAB_WORKSPACES")}
    for path, content in (
        (home / "JUPYTER_CONFIG" / "jupyter_lab_config.json", SETTINGS),
        (home / "JUPYTERLAB_SETTINGS" / WHOLE_NOTEBOOK, {"windowingMode": "none"}),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))
    command = [Path(sys.executable).with_name("partwhole"), "lab", "notebooks"]
    with subprocess.Popen(command, cwd=home, env=os.environ | private) as server:
        try:
            address = address_of(server, home / "JUPYTER_RUNTIME")
            with browser.new_page(viewport={"width": 1280, "height": 1000}) as page:
                page.set_default_timeout(PATIENCE)
                page.goto(f"{address}/lab/tree/{notebook}?token=test")
                page.get_by_text("| Idle").wait_for()
                yield page
        finally:
            server.terminate()


def command(page, name):
    page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)


def move_the_slider(page):
    picture = page.locator(".slider img").first
    before = picture.get_attribute("src")
    page.locator(".slider input").first.press("ArrowLeft")
    expect(picture).not_to_have_attribute("src", before)
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 500


def follow_a_link_into_another_chapter(page):
    link = page.locator(".jp-MarkdownCell a[href*='.ipynb'][href*='#']").last
    place = link.get_attribute("href").rpartition("#")[2]
    link.click()
    target = page.locator(f"[id='{place}'], [data-jupyter-id='{place}']")
    expect(page.locator(".jp-MarkdownCell", has=target)).to_be_in_viewport(timeout=30_000)


def answer(page, code):
    """Type over the first starter, run it and the check below, and return the check's reply."""
    cells = page.locator(".jp-CodeCell")
    cell = page.locator(".jp-CodeCell", has_text=re.compile(r"= \.\.\.")).first
    place = cell.evaluate("c => [...document.querySelectorAll('.jp-CodeCell')].indexOf(c)")
    cell.locator(".cm-content").fill(code)
    command(page, "notebook:run-cell")
    cells.nth(place + 1).locator(".cm-content").click()
    command(page, "notebook:run-cell")
    return cells.nth(place + 1).locator(".jp-OutputArea")


@pytest.mark.parametrize("images", ["drawn", "real"])
def test_a_student_runs_a_chapter_saves_it_and_comes_back(
    browser, tmp_path, monkeypatch, request, images
):
    if images == "real":
        monkeypatch.setenv("PARTWHOLE_DATA", str(request.getfixturevalue("samples")))
    cells = read_book().pages["02_bags"].notebook.cells
    solved = [cell for cell in cells if "solution" in cell.metadata.get("tags", [])]
    solution = next(cell.source for cell in solved if cell.cell_type == "code")
    with jupyterlab(browser, tmp_path, "02_bags.ipynb") as page:
        command(page, "notebook:run-all-cells")
        exercises = page.locator(".jp-Notebook summary")
        unanswered = page.locator(".jp-OutputArea", has_text="Not answered yet")
        expect(unanswered).to_have_count(exercises.count(), timeout=PATIENCE)
        assert exercises.count() >= 3
        assert not page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()
        prose = "\n".join(page.locator(".jp-RenderedMarkdown").all_inner_texts())
        assert not RAW.search(prose) and "Figure 2.2." in prose
        assert ("From Caltech-101" in prose) == (images == "real")
        assert page.locator("mjx-container").count() and not page.locator("mjx-merror").count()
        expect(page.locator("details pre").first).to_be_hidden()
        move_the_slider(page)
        expect(answer(page, f"{solution}  # my own work")).to_contain_text("Right.")
        command(page, "docmanager:save")
    with jupyterlab(browser, tmp_path, "02_bags.ipynb") as page:
        expect(page.locator(".jp-CodeCell", has_text="# my own work")).to_have_count(1)
        move_the_slider(page)
        follow_a_link_into_another_chapter(page)


@pytest.fixture(scope="module")
def handed_out(tmp_path_factory):
    return {path.stem: path for path in handout(tmp_path_factory.mktemp("handout"))}


@pytest.mark.parametrize("name", COURSE)
def test_a_handout_runs_to_its_end_unanswered_with_each_cell_run_twice(handed_out, name):
    notebook = nbformat.read(handed_out[name], 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    notebook.cells = [deepcopy(cell) for cell in code for _ in range(2)]
    client = NotebookClient(notebook, resources={"metadata": {"path": handed_out[name].parent}})
    client.execute(env=kernel_environment())
    for cell in notebook.cells:
        assert not any(output.get("name") == "stderr" for output in cell.outputs)
        if cell.source.startswith("check("):
            assert "Not answered yet" in cell.outputs[0].data["text/plain"], cell.source
    assert not re.search(r"\{(cite|numref)|\{\{ ", "\n".join(markdown_of(notebook)))


def test_the_export_writes_every_figure_of_a_chapter(tmp_path):
    assert main(["export", str(tmp_path), "2"]) == 0
    with (tmp_path / "index.csv").open(encoding="utf-8-sig") as stream:
        listed = {tmp_path / row["file"] for row in csv.DictReader(stream)}
    assert listed == set(tmp_path.glob("02_bags/*"))
    assert any("frame" in path.name for path in listed)
    for number in read_book().pages["02_bags"].figures.values():
        assert Image.open(tmp_path / "02_bags" / f"figure_{number}.png").width >= 2000
