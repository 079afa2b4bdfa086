"""A Sphinx extension: a solution's code and its check go into the fold that holds its words."""

from typing import Any

from docutils import nodes
from sphinx.util import logging

from partwhole_book.exercises import RIGHT


def _has_class(node: Any, name: str) -> bool:
    return isinstance(node, nodes.Element) and name in node["classes"]


def _fold_solutions(app: Any, document: Any) -> None:
    for fold in list(document.findall(nodes.admonition)):
        if not _has_class(fold, "solution"):
            continue
        for cell in fold.parent.children[fold.parent.index(fold) + 1 :]:
            if not _has_class(cell, "cell"):
                break
            fold.parent.remove(cell)
            fold.append(cell)
            if not _has_class(cell, "tag_solution"):  # the check, which ends the exercise
                if RIGHT.strip("*") not in cell.astext():
                    message = f"a solution fails its check: {cell.astext()}"
                    logging.getLogger(__name__).warning(message, location=cell)
                break


def setup(app: Any) -> dict[str, bool]:
    """Sphinx calls this."""
    app.connect("doctree-read", _fold_solutions)
    return {"parallel_read_safe": True}
