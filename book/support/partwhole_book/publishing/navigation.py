"""Numbers for chapters and figures, and ways to reach a passage by link or by search."""

import json
import re
from pathlib import Path, PurePosixPath
from typing import Any

from docutils import nodes

PLACES_SCRIPT = "numbered-places.js"
_EQUATION_TARGET = re.compile(r"(ommer|xie)-(\d+)")


def chapter_number(page: str) -> int | None:
    """The number that starts a chapter's file name."""
    prefix = PurePosixPath(page).name.partition("_")[0]
    return int(prefix) if prefix.isdigit() else None


def number_as_files(app: Any, environment: Any) -> list[str]:
    """Number chapters as their files are, from 0, and figures and exercises within their page."""
    for page, sections in environment.toc_secnumbers.items():
        if (number := chapter_number(page)) is not None:
            sections[""] = (number,)
            environment.titles[page]["secnumber"] = [number]
            environment.tocs[page].next_node(nodes.reference)["secnumber"] = [number]
    for page, kinds in environment.toc_fignumbers.items():
        chapter = environment.toc_secnumbers.get(page, {}).get("", ())
        for numbers in kinds.values():
            numbers.update({key: (*chapter, place) for place, key in enumerate(numbers, start=1)})
    return []


def allow_links_to_targets(app: Any, document: Any) -> None:
    """MyST resolves ``page.ipynb#name`` only for a heading. Let it resolve any target."""
    slugs = app.env.metadata[app.env.docname].setdefault("myst_slugs", {})
    for name, explicit in document.nametypes.items():
        if explicit and (anchor := document.nameids.get(name)):
            slugs.setdefault(name, (0, anchor, name))


def _numbered_places(environment: Any) -> list[dict[str, Any]]:
    """Each equation, chapter and figure, under the kind and number by which it is sought."""
    places = []

    def add(kind: str, number: str, title: str, page: str, anchor: str = "") -> None:
        where = {"page": page, "anchor": anchor, "within": environment.titles[page].astext()}
        places.append({"kind": kind, "number": number, "title": title} | where)

    for label, (page, anchor) in sorted(environment.domains["std"].anonlabels.items()):
        if match := _EQUATION_TARGET.fullmatch(label):
            add("eq", match[2], f"{match[1].title()}'s equation {match[2]}", page, anchor)
    for page, sections in environment.toc_secnumbers.items():
        add("ch", str(sections[""][0]), f"Chapter {sections[''][0]}", page)
        for anchor, parts in environment.toc_fignumbers.get(page, {}).get("figure", {}).items():
            number = ".".join(map(str, parts))
            add("fig", number, f"Figure {number}", page, anchor)
    return places


def write_places(app: Any, failure: Exception | None) -> None:
    """Sphinx's search drops numbers. List the places that book.js finds by number."""
    if not failure and app.builder.format == "html":
        script = f"const NUMBERED_PLACES = {json.dumps(_numbered_places(app.env))};"
        (Path(app.outdir) / "_static" / PLACES_SCRIPT).write_text(script, "utf-8")
