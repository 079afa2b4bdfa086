"""The table of rows. ``reproduce``, ``claims`` and the report know every entry of it.

A row is a name, a data set, a protocol, an estimator with its parameters, and the group under
which ``reproduce --only`` runs it. Rows run in this order.
"""

from partwhole.core.errors import InputError
from partwhole_book.experiments.rows.ommer import OMMER_ROWS
from partwhole_book.experiments.rows.ours import OUR_ROWS
from partwhole_book.experiments.rows.pretrained import PRETRAINED_ROWS
from partwhole_book.experiments.rows.xie import XIE_ROWS
from partwhole_book.experiments.run import Row

TABLE = {"ommer": OMMER_ROWS, "xie": XIE_ROWS, "beyond": OUR_ROWS, "pretrained": PRETRAINED_ROWS}
ROWS = {row.name: row for rows in TABLE.values() for row in rows}


def find_row(name: str, paper: str) -> Row:
    """One of a paper's rows."""
    for row in TABLE[paper]:
        if row.name == name:
            return row
    raise InputError(f"{paper} has no row {name!r}; `partwhole reproduce {paper} --list` has them")
