"""The book's figures and tables, as files for slides."""

import csv
import re
from base64 import b64decode
from collections.abc import Iterator, Sequence
from copy import deepcopy
from io import BytesIO, StringIO
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from PIL import Image

from partwhole.core.errors import InputError
from partwhole.core.files import atomic_write
from partwhole.core.staging import all_or_nothing
from partwhole.plots.style import panels
from partwhole_book.classroom.handout import demand_empty
from partwhole_book.classroom.kernels import kernel_environment
from partwhole_book.classroom.plain.contents import HEADING, Page, find_page, read_book
from partwhole_book.classroom.plain.markdown import Converter
from partwhole_book.classroom.readers import converter
from partwhole_book.figures.stages import draw_stages
from partwhole_book.outputs import FRAMES, FRAMES_SWITCH, mark_of
from partwhole_book.pipelines import METHODS

DOTS_AN_INCH = 300
INDEX = "index.csv"
_SHARPER = f"""\
import matplotlib, partwhole.plots.style
matplotlib.rcParams["savefig.dpi"] = {DOTS_AN_INCH}"""
_UNSEEN = {"remove-cell", "remove-output"}


class Exhibit(NamedTuple):
    """A file's name within its page's folder, what it shows, and its content."""

    file: str
    caption: str
    content: bytes


def _as_csv(rows: Sequence[Sequence[str]]) -> bytes:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")  # the signature lets Excel read the ± sign


def _grid(table: Any) -> list[list[str]]:
    """An HTML table's cells. One that spans several places is repeated in each."""
    cells: dict[tuple[int, int], str] = {}
    for row, line in enumerate(table.find_all("tr")):
        column = 0
        for cell in line.find_all(["th", "td"]):
            while (row, column) in cells:
                column += 1
            spans = (range(int(cell.get(side, 1))) for side in ("rowspan", "colspan"))
            for down, across in product(*spans):
                cells[row + down, column + across] = " ".join(cell.get_text().split())
    height, width = (1 + max(side) for side in zip(*cells, strict=True))
    return [[cells.get((row, column), "") for column in range(width)] for row in range(height)]


def _tables(html: str) -> Iterator[list[list[str]]]:
    tables = BeautifulSoup(html, "html.parser").find_all("table")
    return (_grid(table) for table in tables if table.find(["th", "td"]))


def _as_html(markdown: str) -> str:
    """Formulas pass as code, which keeps their backslashes and underscores."""
    guarded = re.sub(r"(`[^`\n]+`)|(\$[^$\n]+\$)", lambda m: m[1] or f"`{m[2]}`", markdown)
    return str(MarkdownIt().enable("table").render(guarded))


def _pipeline(mark: dict[str, Any]) -> bytes:
    figure, axis = panels(height=1.9)
    draw_stages(axis, METHODS[mark["method"]], mark["stage"])
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=DOTS_AN_INCH)
    return buffer.getvalue()


def _figure(stem: str, caption: str, mark: dict[str, Any], data: Any) -> Iterator[Exhibit]:
    """The picture whose output has this data, and each of a slider's frames."""
    if "method" in mark:
        yield Exhibit(f"{stem}.png", caption, _pipeline(mark))
    if "image/png" in data:
        yield Exhibit(f"{stem}.png", caption, b64decode(data["image/png"]))
    if FRAMES in data:
        choices = ([f"{c['label']} {value}" for value in c["values"]] for c in mark["controls"])
        frames = zip(product(*choices), data[FRAMES], strict=True)
        for number, (setting, frame) in enumerate(frames, start=1):
            said = f"{caption} At {', '.join(setting)}."
            yield Exhibit(f"{stem}_frame_{number:02}.png", said, _as_png(b64decode(frame)))


def _as_png(picture: bytes) -> bytes:
    """Not every slide program opens WebP."""
    buffer = BytesIO()
    Image.open(BytesIO(picture)).save(buffer, "PNG")
    return buffer.getvalue()


def _shown(notebook: NotebookNode) -> Iterator[NotebookNode]:
    """The page's outputs in order, with each Markdown cell among them as if it were one."""
    for cell in notebook.cells:
        if _UNSEEN & set(cell.metadata.get("tags", [])):
            continue
        if cell.cell_type == "markdown":
            yield NotebookNode(data={"text/markdown": cell.source})
        yield from (output for output in cell.get("outputs", []) if "data" in output)


def exhibits(convert: Converter) -> Iterator[Exhibit]:
    """The figures and tables of the converter's page, which has been executed."""
    chapter = "" if convert.page.number is None else f"{convert.page.number}."
    figures = tables = 0
    section = convert.page.title
    before: Any = {}
    for output in _shown(convert.page.notebook):
        mark = mark_of(output)
        if mark.get("kind") == "figure":
            figures += 1
            yield from _figure(f"figure_{chapter}{figures}", convert(mark["caption"]), mark, before)
        markdown = convert(output.data.get("text/markdown", ""))
        for part in re.split(r"^(?=##+ )", markdown, flags=re.MULTILINE):
            heading = HEADING.match(part)
            section = heading[1] if heading else section
            for rows in _tables(output.data.get("text/html") or _as_html(part)):
                tables += 1
                yield Exhibit(f"table_{chapter}{tables}.csv", f'From "{section}".', _as_csv(rows))
        before = output.data


def _executed(page: Page) -> Page:
    notebook = deepcopy(page.notebook)
    if any(cell.cell_type == "code" for cell in notebook.cells):
        notebook.cells.insert(0, new_code_cell(_SHARPER))
        with TemporaryDirectory() as scratch:
            client = NotebookClient(notebook, resources={"metadata": {"path": scratch}})
            try:
                client.execute(env=kernel_environment() | {FRAMES_SWITCH: "1"})
            except CellExecutionError as error:
                raise InputError(
                    f"{page.name} did not run: {error.ename}: {error.evalue}"
                ) from error
    return Page(page.name, notebook)


def _chosen(wanted: Sequence[str]) -> list[Page]:
    pages = [page for page in read_book().pages.values() if not page.is_assignment]
    return list(dict.fromkeys(find_page(name, pages) for name in wanted)) or pages


def export(folder: Path, wanted: Sequence[str] = ()) -> Iterator[tuple[str, int]]:
    """Run the pages, by default all, and yield each one's name and its number of files.

    The folder gets the files once every page has run.
    """
    pages = _chosen(wanted)
    demand_empty(folder)
    index = [("file", "caption")]
    with all_or_nothing(folder) as scratch:
        for page in pages:
            found = list(exhibits(converter(_executed(page), read_book(), lambda _: False)))
            for exhibit in found:
                index.append((f"{page.name}/{exhibit.file}", exhibit.caption))
                with atomic_write(scratch / page.name / exhibit.file) as stream:
                    stream.write(exhibit.content)
            yield page.name, len(found)
        with atomic_write(scratch / INDEX) as stream:
            stream.write(_as_csv(index))
