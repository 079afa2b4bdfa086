"""The rendered pages, bound into one HTML document for printing."""

import json
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

import numpy as np
import yaml
from bs4 import BeautifulSoup, Tag
from PIL import Image

from partwhole.core.errors import InputError

JPEG_QUALITY = 82
_SCREEN_ONLY = (
    "script, style, .headerlink, .toctree-wrapper, .screen-only, "
    "details.hide > summary, .sd-summary-state-marker"
)
_STYLES = ("pygments.css", "pipeline.css", "print.css")
_MATHJAX = """window.MathJax = {
  options: {processHtmlClass: "math", enableMenu: false, enableAssistiveMml: false},
}"""


@dataclass(frozen=True)
class Leaf:
    """One page of the site: its part's title if it opens that part, its anchor and its article."""

    part: str
    anchor: str
    article: Tag


def _path(address: str) -> Path:
    return Path(url2pathname(urlsplit(address).path))


def _jpeg(address: str, folder: Path) -> str:
    """Chromium embeds a JPEG as it is, and any other picture at ten times the size."""
    source = _path(address)
    target = folder / f"{source.stem}.jpg"
    with Image.open(source) as image:
        image.seek(getattr(image, "n_frames", 1) - 1)
        image.convert("RGB").save(target, quality=JPEG_QUALITY)
    return target.as_uri()


def _lay_out_frames(slider: Tag) -> None:
    """Replace a slider by its first, opening and last frames, each under its values."""
    frames = json.loads(str(slider["data-frames"]))
    inputs = slider.select("input")
    choices = [json.loads(str(each["data-values"])) for each in inputs]
    opening = tuple(int(str(each["value"])) for each in inputs)
    panels = []
    for place in sorted({(0,) * len(inputs), opening, tuple(len(c) - 1 for c in choices)}):
        frame = np.ravel_multi_index(place, [len(values) for values in choices])
        settings = zip(inputs, choices, place, strict=True)
        labels = [f"{each['aria-label']}: {values[index]}" for each, values, index in settings]
        panels.append(f'<div><p>{escape("; ".join(labels))}</p><img src="{frames[frame]}"></div>')
    slider.replace_with(
        BeautifulSoup(f'<div class="frames">{"".join(panels)}</div>', "html.parser")
    )


def _read_article(file: Path, pictures: Path) -> Tag:
    """A page's article, with its folds open and its ids and links made unique to the page."""
    article = BeautifulSoup(file.read_text("utf-8"), "html.parser").select_one("article.bd-article")
    if article is None:
        raise InputError(f"{file}: it is not a page of the book")
    for unwanted in article.select(_SCREEN_ONLY):
        unwanted.extract()
    for slider in article.select(".slider"):
        _lay_out_frames(slider)
    for wrapper in article.select("a.enlarge, details.hide"):
        wrapper.unwrap()
    for fold in article.select("details"):
        fold["open"] = ""
    for image in article.select("img"):
        image["src"] = _jpeg(urljoin(file.as_uri(), str(image["src"])), pictures)
    for element in article.select("[id]"):
        element["id"] = f"{file.stem}--{element['id']}"
    for link in article.select("a[href]"):
        target = urlsplit(urljoin(file.as_uri(), str(link["href"])))
        if target.scheme == "file" and target.path.endswith(".html"):
            names = filter(None, (Path(target.path).stem, unquote(target.fragment)))
            link["href"] = "#" + "--".join(names)
        elif target.scheme == "file":
            link.unwrap()
    article["id"] = file.stem
    return article


def read_leaves(folder: Path, pictures: Path) -> list[Leaf]:
    """The built pages of the book in ``folder``, in order. Their pictures go to ``pictures``."""
    contents = yaml.safe_load((folder / "_toc.yml").read_text("utf-8"))
    listed = [("", contents["root"])]
    for part in contents["parts"]:
        files = [chapter["file"] for chapter in part["chapters"]]
        listed += [(part["caption"] if file == files[0] else "", file) for file in files]
    leaves = []
    for part, name in listed:
        file = (folder / "_build" / "html" / name).with_suffix(".html").resolve()
        if not file.is_file():
            raise InputError(f"{file}: it is missing; build the book first")
        leaves.append(Leaf(part, file.stem, _read_article(file, pictures)))
    return leaves


def _entry(kind: str, anchor: str, heading: Tag) -> str:
    words = re.sub(r"</?a\b[^>]*>", "", heading.decode_contents())
    return f'<a class="{kind}" href="#{anchor}"><span>{words}</span><span class="page"></span></a>'


def _contents(leaves: list[Leaf]) -> str:
    lines = []
    for leaf in leaves:
        if leaf.part:
            lines.append(f'<p class="part">{escape(leaf.part)}</p>')
        lines += [_entry("chapter", leaf.anchor, h1) for h1 in leaf.article.select("h1")]
        for section in leaf.article.select("section:has(> h2)"):
            lines.append(_entry("section", str(section["id"]), section.select("h2")[0]))
    return f"<nav><h1>Contents</h1>{''.join(lines)}</nav>"


def bind(folder: Path, leaves: list[Leaf]) -> str:
    """The title page, the contents without their page numbers, and every leaf."""
    settings = yaml.safe_load((folder / "_config.yml").read_text("utf-8"))
    title = escape(settings["title"])
    static = (folder / "_build" / "html" / "_static").resolve().as_uri()
    styles = "".join(f'<link rel="stylesheet" href="{static}/{name}">' for name in _STYLES)
    scripts = f'<script>{_MATHJAX}</script><script src="{static}/mathjax/tex-chtml.js"></script>'
    imprint = escape(f"{settings['author']}, {settings['copyright']}")
    return (
        '<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">'
        f"<title>{title}</title>{styles}{scripts}"
        f'<body><header><p class="title">{title}</p><p>{imprint}</p></header>'
        f"{_contents(leaves)}{''.join(str(leaf.article) for leaf in leaves)}</body></html>"
    )
