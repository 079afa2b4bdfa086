"""Citations by author and year, and the entries that they stand for."""

import codecs
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import latexcodec  # noqa: F401 (it registers the "ulatex" codec)
from pybtex.database import Entry, Person, parse_file

_VENUE_FIELDS = ("journal", "booktitle", "school", "institution", "publisher", "howpublished")


@cache
def read_entries(book: Path) -> dict[str, Entry]:
    """Every entry of the book's bibliography, by key."""
    files = (parse_file(path, encoding="utf-8") for path in sorted(book.glob("references/*.bib")))
    return {key: entry for file in files for key, entry in file.entries.items()}


def _text(latex: str) -> str:
    escaped = latex.replace("\\%", "%").replace("%", "\\%")  # the codec takes % for a comment
    decoded: str = codecs.decode(escaped, "ulatex")  # type: ignore[call-overload]
    return decoded.replace("{", "").replace("}", "")


def _surname(person: Person) -> str:
    return _text(" ".join(person.prelast_names + person.last_names))


def _people(entry: Entry) -> list[Person]:
    return entry.persons.get("author") or entry.persons.get("editor") or []


def authors(entry: Entry) -> str:
    """One or two surnames, or the first with "et al."; the title if the work has no author."""
    names = [_surname(person) for person in _people(entry)] or [_text(entry.fields["title"])]
    return " and ".join(names) if len(names) <= 2 else f"{names[0]} et al."


def year(entry: Entry) -> str:
    """The year, if the entry has one."""
    return entry.fields.get("year", "n.d.")


def _in_full(entry: Entry) -> str:
    fields = entry.fields
    people = ", ".join(
        f"{_text(' '.join(person.first_names + person.middle_names))} {_surname(person)}".strip()
        for person in _people(entry)
    )
    venue = next((fields[name] for name in _VENUE_FIELDS if name in fields), "")
    place = ", ".join(filter(None, (venue, fields.get("volume"), fields.get("pages"))))
    parts = [f"{people} ({year(entry)})".strip(), f"*{_text(fields['title'])}*"]
    parts += [_text(place), _text(fields.get("note", ""))]
    address = f"https://doi.org/{fields['doi']}" if "doi" in fields else fields.get("url")
    sentences = " ".join(f"{part.rstrip('.')}." for part in parts if part)
    return f"{sentences} <{address}>" if address else sentences


def reference_list(entries: Iterable[Entry]) -> str:
    """A Markdown list, in the order of the authors' names."""
    ordered = sorted(entries, key=lambda entry: (authors(entry).casefold(), year(entry)))
    return "\n".join(f"- {_in_full(entry)}" for entry in ordered)
