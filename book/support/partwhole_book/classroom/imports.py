"""A reader's imports from our packages, whose modules may have moved since."""

import re
from pkgutil import resolve_name
from textwrap import indent

# A pattern, since a cell with a magic or an unfinished line cannot be parsed.
_IMPORT = re.compile(
    r"^(?P<margin>[ \t]*)"
    r"(?:from (?P<module>partwhole(?:_book)?\b[\w.]*) import|import(?= partwhole(?:_book)?\b))"
    r" (?P<names>\([^)]*\)|[\w., *]+)(?P<rest>.*)",
    re.MULTILINE,
)


def _bindings(statement: re.Match[str]) -> dict[str, str]:
    """The dotted path of all that a statement imports, by the name that it gets."""
    bindings = {}
    for entry in re.sub(r"#.*|[()]", "", statement["names"]).split(","):
        if words := entry.split():  # a name, perhaps with "as" and another
            path = ".".join(filter(None, [statement["module"], words[0]]))
            bindings[words[-1]] = path.removesuffix(".*")
    return bindings


def _is_gone(path: str) -> bool:
    if not path.startswith("partwhole"):
        return False
    try:
        resolve_name(path)
    except (ImportError, AttributeError, ValueError):
        return True
    return False


def imported(source: str) -> list[str]:
    """The dotted path of all that the code imports from our packages."""
    return [path for each in _IMPORT.finditer(source) for path in _bindings(each).values()]


def gone_imports(source: str) -> list[str]:
    """The dotted paths that the code imports, and that our packages no longer have."""
    return [path for path in imported(source) if _is_gone(path)]


def _statement(name: str, path: str) -> str:
    module, _, member = path.rpartition(".")
    return f"from {module} import {member}" + ("" if member == name else f" as {name}")


def mend_imports(source: str, chapter: list[str]) -> str:
    """Import what has moved from where the chapter does. The old line stays, as a comment.

    ``chapter`` has the paths that the renewed chapter imports. A statement with a name that is not
    among them is left as it is.
    """
    homes = {path.rpartition(".")[2]: path for path in chapter}

    def mended(statement: re.Match[str]) -> str:
        bindings = _bindings(statement)
        gone = {name: path.rpartition(".")[2] for name, path in bindings.items() if _is_gone(path)}
        is_plain = statement["module"] and statement["rest"].strip()[:1] in ("", "#")
        if not (gone and is_plain and set(gone.values()) <= set(homes)):
            return statement[0]
        bindings |= {name: homes[member] for name, member in gone.items()}
        lines = [statement["margin"] + _statement(*binding) for binding in bindings.items()]
        return "\n".join([indent(statement[0], "# "), *lines])

    return _IMPORT.sub(mended, source)
