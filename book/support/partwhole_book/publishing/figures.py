"""A chapter's pictures as files of the site, and as figures that Sphinx numbers."""

import hashlib
import io
import json
import shutil
from base64 import b64decode
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from PIL import Image
from sphinx.util.docutils import SphinxDirective

from partwhole_book.outputs import FRAMES, WEBP_QUALITY
from partwhole_book.publishing.diagram import diagram_html
from partwhole_book.sliders import Control, opening_frame, slider_html

DIRECTIVE = "chapter-figure"
_NO_ALT = ' alt=""'


@dataclass(frozen=True)
class Album:
    """The folder of one page's pictures, and its address from that page."""

    folder: Path
    address: str

    @classmethod
    def emptied(cls, site: Path, page: str) -> "Album":
        """A page's album, rid of the last build's pictures, which may be a data set's."""
        folder = site / "_figures" / page
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return cls(folder, f"{'../' * page.count('/')}_figures/{page}")

    def add(self, content: bytes, ending: str) -> str:
        """Store a picture, and return its address."""
        name = f"{hashlib.sha256(content).hexdigest()[:16]}.{ending}"
        (self.folder / name).write_bytes(content)
        return f"{self.address}/{name}"


def _image_html(address: str, image: Image.Image) -> str:
    # With its size stated, an image that arrives late does not push a linked passage away.
    return (
        f'<a class="enlarge" href="{address}" title="Enlarge">'
        f'<img src="{address}" width="{image.width}" height="{image.height}"{_NO_ALT}></a>'
    )


def _picture_html(picture: dict[str, Any], mark: dict[str, Any], album: Album) -> str:
    if "method" in mark:
        return diagram_html(mark["method"], mark["stage"])
    content = b64decode(picture["image/png"])
    image = Image.open(io.BytesIO(content))
    if FRAMES in picture:
        frames = [album.add(b64decode(frame), "webp") for frame in picture[FRAMES]]
        opening = _image_html(frames[opening_frame(mark["controls"])], image)
        return slider_html(opening, frames, mark["controls"])
    smaller = io.BytesIO()
    image.convert("RGB").save(smaller, "WEBP", quality=WEBP_QUALITY, method=2)
    return _image_html(album.add(smaller.getvalue(), "webp"), image)


def _values_sentence(control: Control) -> str:
    *first, last = control["values"]
    return f" The slider for {control['label']} has the values {', '.join(first)} and {last}."


def figure_markdown(picture: dict[str, Any], mark: dict[str, Any], album: Album) -> str:
    """The directive for a picture's output and its caption's mark."""
    head = json.dumps([mark["name"], _picture_html(picture, mark, album)])
    caption = " ".join(mark["caption"].split())
    values = "".join(map(_values_sentence, mark.get("controls", [])))
    return f"````{{{DIRECTIVE}}}\n{head}\n{caption}{values}\n````"


class ChapterFigure(SphinxDirective):
    """Its first line holds a name and HTML, as JSON. Its second is the caption."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name, html = json.loads(self.content[0])
        words, messages = self.state.inline_text(self.content[1], self.lineno)
        figure = nodes.figure("", nodes.raw("", html, format="html"), nodes.caption("", "", *words))
        self.set_source_info(figure)
        if name:
            figure["names"].append(nodes.fully_normalize_name(name))
            self.state.document.note_explicit_target(figure, figure)
        return [figure, *messages]


def describe_pictures(app: Any, document: Any, page: str) -> None:
    """Make each caption, now that its citations are resolved, its picture's alternative text."""
    for figure in document.findall(nodes.figure):
        if isinstance(picture := figure[0], nodes.raw):
            described = f' alt="{escape(figure[1].astext())}"'
            picture[0] = nodes.Text(picture.astext().replace(_NO_ALT, described))
