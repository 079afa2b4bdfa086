# %% [markdown]
# # Index of equations
#
# Each of the 45 equations links to the cell that runs it. Open an entry to read the library function that computes it, and a test that checks it against something independent.

# %% tags=["remove-input", "nbval-ignore-output"]
import csv
import inspect
from pkgutil import resolve_name

from partwhole_book.page import say
from partwhole_book.places import shipped
from partwhole_book.quoted_tests import quoted_tests

tests = quoted_tests(shipped())
with (shipped() / "book" / "equations.csv").open(encoding="utf-8") as stream:
    equations = list(csv.DictReader(stream))

for equation in equations:
    paper, number = equation["id"].split("-")
    file = equation["test"].split("::")[0]
    function = inspect.unwrap(resolve_name(f"partwhole.{equation['function']}"))
    say(
        f"**[{paper.title()}, eq. {number}](#{equation['id']}).** {equation['what']}\n\n"
        f":::{{dropdown}} `{equation['function'].replace(':', '.')}` and its test\n"
        ":class-body: screen-only\n"
        f"```python\n{inspect.getsource(function)}```\n\n"
        f"In `tests/{file}`:\n\n```python\n{tests[equation['id']]}\n```\n:::"
    )
