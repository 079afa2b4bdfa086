"""A command's report: one page that needs no other file, and its tables beside it."""

import io
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from partwhole.core.errors import InputError
from partwhole.data.outputs import check_folder, check_output, check_table, staged
from partwhole.data.tables import write_table

PAGE = "index.html"
_HEAD_BYTES = 300  # in which a page says which command wrote it


def address(content: io.BytesIO, kind: str) -> str:
    """A picture as an address that holds it."""
    return f"data:image/{kind};base64,{b64encode(content.getvalue()).decode()}"


def figure_address(figure: Figure) -> str:
    """The same for a plot."""
    figure.savefig(content := io.BytesIO(), format="png", dpi=200)
    return address(content, "png")


@dataclass(frozen=True)
class Report:
    """The report of a ``command``, whose template has that name, with each table's columns."""

    command: str
    tables: Mapping[str, Sequence[str]]

    def _is_page(self, path: Path) -> bool:
        signature = f'<meta name="generator" content="partwhole {self.command}">'
        with path.open("rb") as stream:
            return signature.encode() in stream.read(_HEAD_BYTES)

    def check(self, folder: Path, data: Path) -> None:
        """Refuse a folder where it would replace a file of the user's, or pass for a class."""
        if folder.resolve().is_relative_to(data.resolve()):
            raise InputError(f"{folder}: it lies among the images; put the report outside {data}")
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: it is a file, and the report needs a folder")
        check_folder(folder)
        check_output(folder / PAGE, f"a page that {self.command} wrote", self._is_page)
        for name, columns in self.tables.items():
            check_table(folder / name, columns)

    def write(
        self, folder: Path, rows: Mapping[str, Iterable[Sequence[Any]]], **values: Any
    ) -> Path:
        """Write the tables' rows, and the page with these values, all or none. Returns its path."""
        loader = PackageLoader("partwhole.evaluation")
        environment = Environment(
            loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )
        template = environment.get_template(f"{self.command}.html")
        page = template.render(command=self.command, tables=self.tables, **values)
        with staged(folder) as scratch:
            for name, own in rows.items():
                write_table(scratch / name, self.tables[name], own)
            (scratch / PAGE).write_bytes(page.encode(errors="backslashreplace"))
        return folder / PAGE
