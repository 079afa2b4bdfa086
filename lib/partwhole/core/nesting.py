"""JSON that is nested deeply enough to exhaust the stack of whatever walks it."""

import json
from typing import Any


class TooDeep(Exception):
    """The lists and objects of a JSON text are nested beyond a limit."""


def parse_json(text: bytes, most_levels: int) -> Any:
    """The text's content, if it has at most so many levels of lists and objects."""
    try:
        content = json.loads(text)
    except RecursionError as error:
        raise TooDeep from error
    level = [content]
    for _ in range(most_levels + 1):
        nested = [each for each in level if isinstance(each, list | dict)]
        if not nested:
            return content
        contents = (each.values() if isinstance(each, dict) else each for each in nested)
        level = [child for children in contents for child in children]
    raise TooDeep
