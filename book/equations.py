# %% [markdown]
# # Index of equations
#
# Each of the 45 equations links to the cell that runs it. Open an entry to read the library function that computes it, and a test that checks it against something independent.

# %% tags=["remove-input", "nbval-ignore-output"]
import ast
import csv
import inspect
from pkgutil import resolve_name

from partwhole_book.page import say
from partwhole_book.places import shipped


def source_of_test(file, name):
    text = (shipped() / "tests" / file).read_text("utf-8")
    (test,) = (
        node for node in ast.parse(text).body if getattr(node, "name", "") == name
    )
    first = min(node.lineno for node in [test, *test.decorator_list])
    return "\n".join(text.splitlines()[first - 1 : test.end_lineno])


with (shipped() / "book" / "equations.csv").open(encoding="utf-8") as stream:
    rows = list(csv.DictReader(stream))

for row in rows:
    paper, number = row["id"].split("-")
    file, test = row["test"].split("::")
    function = inspect.unwrap(resolve_name(f"partwhole.{row['function']}"))
    say(
        f"**[{paper.title()}, eq. {number}](#{row['id']}).** {row['what']}\n\n"
        f":::{{dropdown}} `{row['function'].replace(':', '.')}` and its test\n"
        ":class-body: screen-only\n"
        f"```python\n{inspect.getsource(function)}```\n\n"
        f"In `tests/{file}`:\n\n```python\n{source_of_test(file, test)}\n```\n:::"
    )
