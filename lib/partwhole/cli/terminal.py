"""What the commands say on the terminal, beside their results."""

import re
import sys

# Control characters, Unicode's line breaks, and the marks that reorder the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    r"""The text as one line that cannot steer a terminal: control characters become escapes.

    >>> print(printable("two\nlines\x1b[2J, Mésange"))
    two\nlines\x1b[2J, Mésange
    """
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def note(text: str) -> None:
    """Tell the user something, apart from the results, which a program may be reading."""
    print(f"partwhole: {printable(text)}", file=sys.stderr)
