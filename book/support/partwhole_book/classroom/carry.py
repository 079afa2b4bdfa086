"""Carrying a reader's cells from an old copy of a chapter into the renewed one.

The renewed chapter stays whole and in its own order. The old copy's origin tells which cells the
reader wrote, and which the book has changed since. Likeness of text tells where each belongs.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain, combinations, groupby, product

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from partwhole_book.classroom.imports import gone_imports, imported, mend_imports
from partwhole_book.classroom.origins import STAMP, Origin, filled_cells, fingerprint

LIKE_A_REVISION = 0.35  # enough for a cell of the book, which only marks a place
LIKE_AN_EDIT = 0.6  # needed of a reader's cell, which may take the other's place
BOTH_CHANGED = "*The book has changed the cell above. Your version of it follows.*"
UNPLACED = "## Your other cells\n\nThe passages that these belonged to have left the chapter."
_DEFINED = re.compile(r"^def (\w+)|^(\w[\w, ]*?) *=", re.MULTILINE)
_CHECK = re.compile(r"^check\(.+\)", re.MULTILINE)


def _is_answer(node: NotebookNode) -> bool:
    return "answer" in node.metadata.get("tags", [])


@dataclass(eq=False)
class _Cell:
    """A cell of either notebook, with what is known of it."""

    node: NotebookNode
    fingerprint: str
    next_check: str | None
    is_original: bool  # the old edition had it, word for word
    twin: "_Cell | None" = None  # its counterpart in the other notebook

    @property
    def is_answer(self) -> bool:
        return _is_answer(self.node)

    @property
    def is_readers(self) -> bool:
        """Of a cell in the old copy: whether the reader wrote it, or wrote in it."""
        return not self.is_original and not (
            self.twin and self.twin.fingerprint == self.fingerprint
        )


def _split_off_additions(node: NotebookNode, origin: Origin) -> list[NotebookNode]:
    """The book's cell of imports and the reader's lines in it, if those can be told apart.

    They can if taking out one passage, or any two lines, leaves a cell that the origin has.
    """
    is_set_up = node.cell_type == "code" and imported(node.source) and not _is_answer(node)
    if not is_set_up or fingerprint(node) in origin.cells:
        return [node]
    lines = node.source.splitlines()
    passages = (range(*ends) for ends in combinations(range(len(lines) + 1), 2))
    for added in chain(passages, combinations(range(len(lines)), 2)):
        rest = "\n".join(line for number, line in enumerate(lines) if number not in added)
        books = NotebookNode(cell_type="code", source=rest, metadata={})
        if fingerprint(books) in origin.cells:
            own = "\n".join(lines[number] for number in added).strip("\n")
            if not own.startswith(" "):  # an indented line cannot stand alone
                return [books, new_code_cell(own)]
    return [node]


def _cells(nodes: list[NotebookNode], origin: Origin) -> list[_Cell]:
    unseen = Counter(origin.cells)  # a second copy of the book's cell is the reader's
    cells = []
    for place, node in enumerate(nodes):
        check = _CHECK.search("\n".join(later.source for later in nodes[place:]))
        key = fingerprint(node)
        cells.append(_Cell(node, key, check[0] if check else None, unseen[key] > 0))
        unseen[key] -= 1
    return cells


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _defined(cell: _Cell) -> set[str]:
    return set(_words(" ".join(map(" ".join, _DEFINED.findall(cell.node.source)))))


def _likeness(old: _Cell, new: _Cell) -> float:
    """An answer is unlike its starter, but it shares the names, the tag or the check."""
    if old.node.cell_type != new.node.cell_type:
        return 0
    if new.is_answer and (old.is_answer or not old.is_original):
        asked = _defined(new)
        names = len(asked & _defined(old)) / max(len(asked), 1)
        return names + LIKE_AN_EDIT / 2 * (old.is_answer + (old.next_check == new.next_check))
    matcher = SequenceMatcher(None, _words(old.node.source), _words(new.node.source), False)
    # The quick ratio ignores order, and imports are sorted anew when their modules move.
    return matcher.quick_ratio() if new.node.cell_type == "code" else matcher.ratio()


def _join(pairs: list[tuple[_Cell, _Cell]]) -> None:
    for old, new in pairs:
        if not old.twin and not new.twin:
            old.twin, new.twin = new, old


def _find_twins(old: list[_Cell], new: list[_Cell]) -> None:
    """Equal cells pair off first, then the book's revised ones, and then the reader's."""
    _join([(a, b) for a, b in product(old, new) if a.fingerprint == b.fingerprint])
    for is_original, least in ((True, LIKE_A_REVISION), (False, LIKE_AN_EDIT)):
        single = [a for a in old if not a.twin and a.is_original == is_original]
        # A cell that the book has not changed is no revision of another.
        free = [b for b in new if not b.twin and not (is_original and b.is_original)]
        scores = {pair: _likeness(*pair) for pair in product(single, free)}
        alike = [pair for pair, score in scores.items() if score >= least]
        _join(sorted(alike, key=lambda pair: -scores[pair]))


def _past_restored(place: int, new: list[_Cell]) -> int:
    """A starter, or a cell that the reader had removed, must not run after the reader's own."""
    for cell in new[place + 1 :]:
        is_restored = not cell.twin and (cell.is_original or cell.is_answer)
        is_answered = cell.is_answer and cell.twin and cell.twin.is_readers
        if not (is_restored or is_answered):
            break
        place += 1
    return place


def _places(old: list[_Cell], new: list[_Cell]) -> Iterator[tuple[_Cell, int | None]]:
    """Each cell of the reader's, and the index of the renewed cell that it will follow, if any."""
    checks = {cell.next_check for cell in new}
    runs = [(key, list(run)) for key, run in groupby(old, lambda c: c.is_readers and not c.twin)]
    for number, (is_added, run) in enumerate(runs):
        if not is_added:
            yield from (
                (cell, new.index(cell.twin)) for cell in run if cell.twin and cell.is_readers
            )
            continue
        place = None
        if number == 0:
            place = -1
        elif above := runs[number - 1][1][-1].twin:
            place = _past_restored(new.index(above), new)
        elif number + 1 < len(runs) and (below := runs[number + 1][1][0].twin):
            place = new.index(below) - 1
        for cell in run:
            has_lost_its_exercise = cell.is_answer and cell.next_check not in checks
            yield cell, None if has_lost_its_exercise else place


def _named(cell: NotebookNode) -> str:
    """A cell by its first line, which a reader can search for."""
    first_line = cell.source.strip().partition("\n")[0]
    return f'the cell "{first_line[:60]}"'


def import_remarks(cell: NotebookNode) -> list[str]:
    """A remark if the cell imports something that has gone."""
    gone = gone_imports(cell.source) if cell.cell_type == "code" else []
    return [f"{_named(cell)} imports what has gone: {', '.join(gone)}"] if gone else []


def carry(
    copy: NotebookNode, origin: Origin, renewed: NotebookNode
) -> tuple[NotebookNode, list[str]]:
    """The renewed chapter with all that the reader wrote in the copy, and what to look over."""
    parts = (_split_off_additions(node, origin) for node in deepcopy(filled_cells(copy)))
    old, new = _cells([*chain(*parts)], origin), _cells(filled_cells(renewed), origin)
    _find_twins(old, new)
    chapter = imported("\n".join(cell.node.source for cell in new if cell.node.cell_type == "code"))
    slots: dict[int | None, list[NotebookNode]] = defaultdict(list)
    slots |= {place: [cell.node] for place, cell in enumerate(new)}
    remarks = []
    for number, (cell, place) in enumerate(_places(old, new)):
        node = cell.node
        node.id = f"yours-{number}"
        if node.cell_type == "code":
            node.source = mend_imports(node.source, chapter)
        if cell.twin and not cell.twin.is_original:
            slots[place].insert(1, new_markdown_cell(BOTH_CHANGED))
            remarks.append(f"{_named(node)} follows the book's version, which has changed too")
        elif cell.twin:
            slots[place].remove(cell.twin.node)
        elif place is None:
            remarks.append(f"{_named(node)} could not be placed, and is at the end")
        slots[place].append(node)
        remarks += import_remarks(node)
    if restored := sum(cell.is_original and not cell.twin for cell in new):
        remarks.append(f"cells of the book that you had removed are back: {restored}")
    if slots[None]:
        slots[None].insert(0, new_markdown_cell(UNPLACED))
    metadata = {**renewed.metadata, **copy.metadata, STAMP: renewed.metadata[STAMP]}
    carried = new_notebook(metadata=metadata)
    carried.cells = [node for place in [*range(-1, len(new)), None] for node in slots[place]]
    return carried, remarks
