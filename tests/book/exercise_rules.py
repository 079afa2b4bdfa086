"""What can be told about a notebook's exercises without running it."""

import ast
import builtins
import re
import symtable

from IPython.core.inputtransformer2 import TransformerManager

from partwhole_book.exercises import find

# A letter a cell: exercise, answer, the solution's words, the solution's code, check, other.
# Words alone answer a question that no check can judge.
LAYOUT = re.compile(r"(EAWS+C|-W?)*")


def role(cell):
    tags = cell.metadata.get("tags", [])
    if cell.cell_type == "markdown":
        return "W" if "solution" in tags else "E" if "{exercise}" in cell.source else "-"
    if "solution" in tags:
        return "S"
    return "A" if "answer" in tags else "C" if checked_name(cell) else "-"


def checked_name(cell):
    match = re.fullmatch(r'check\("([\w.]+)"\)', cell.source.strip())
    return match and match[1]


def symbols_of(cell):
    return symtable.symtable(TransformerManager().transform_cell(cell.source), "cell", "exec")


def tables(table):
    yield table
    for child in table.get_children():
        yield from tables(child)


def bound(cells):
    """The global names that these cells define."""
    tops = (symbols_of(c) for c in cells if c.cell_type == "code")
    symbols = (symbol for top in tops for symbol in top.get_symbols())
    return {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}


def read(cells):
    """The global names that these cells use."""
    tops = (symbols_of(c) for c in cells if c.cell_type == "code")
    symbols = (symbol for top in tops for table in tables(top) for symbol in table.get_symbols())
    return {s.get_name() for s in symbols if s.is_referenced() and s.is_global()}


def named_in(text):
    """The variables in a text's code spans."""
    names = set()
    without_roles = re.sub(r"\{[\w:]+\}`[^`]+`", "", text)
    for span in re.findall(r"(?<!`)`([^`\n]+)`", without_roles):
        try:
            tree = ast.parse(span)
        except SyntaxError:
            continue
        names |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return names


def words_in(cells):
    return {word for c in cells if c.cell_type == "code" for word in re.findall(r"\w+", c.source)}


def faults_of_one(cells, start, end):
    text, starter, working, *solution, last = cells[start:end]
    exercise = find(checked_name(last))
    answers = set(exercise.answers)
    handout = [cell for cell in cells[: start + 2] if role(cell) != "S"]
    chapter = [cell for cell in cells if role(cell) == "-"]
    known = bound(handout) | set(dir(builtins))
    # A parameter or an attribute may be named too, as long as the student has seen it.
    seen = known | (words_in(handout) - bound(c for c in cells if role(c) == "S"))
    seen |= words_in([starter])
    tests = {
        "the answer cell does not define": answers - bound([starter]),
        "the solution does not define": answers - bound(solution),
        "the text does not ask for": answers - named_in(text.source),
        "the answer cell would overwrite the chapter's": answers & bound(chapter),
        "the chapter would stop without an answer for": answers & read(chapter),
        "the handout lacks what the text names:": named_in(text.source) - seen,
        "the handout lacks what the check reads:": set(exercise.names) - known,
        "the handout lacks what the answer cell uses:": read([starter]) - known,
    }
    faults = [f"{fault} {', '.join(sorted(names))}" for fault, names in tests.items() if names]
    if "..." not in starter.source:
        faults.append("the answer cell has no ... to fill in")
    if not re.match(r":{3,}\{admonition\} Solution\n:class: dropdown solution\n", working.source):
        faults.append("the solution's words are not in a folded box")
    return [f"{checked_name(last)}: {fault}" for fault in faults]


def faults(notebook):
    """Each way in which the exercises break the rules of book/exercises.md."""
    cells = notebook.cells
    roles = "".join(map(role, cells))
    if not LAYOUT.fullmatch(roles):
        ending = cells[LAYOUT.match(roles).end()].source[-80:]
        return [f"expected exercise, answer, solution (words, code), check at: ...{ending}"]
    found = []
    for match in re.finditer("E.*?C", roles):
        found += faults_of_one(cells, *match.span())
    handout = [cell for cell in cells if role(cell) != "S"]
    only_solved = bound(cells) - bound(handout)
    if lost := only_solved & read(handout):
        found.append(f"only a solution defines {', '.join(sorted(lost))}")
    return found
