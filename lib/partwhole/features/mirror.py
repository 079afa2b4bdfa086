"""Which parts are each other's mirror image, going by their names."""

import re
from collections.abc import Sequence

_OTHER_SIDE = {"left": "right", "right": "left"}
_SHORT_SIDES = {"l": "left", "lt": "left", "r": "right", "rt": "right"}
# An animal's legs: LF, RH, FL, BR and so on, for fore, hind and back.
_SHORT_LEGS = re.compile(r"[lr][fhb]|[fhb][lr]")
_CAMEL_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _words(name: str) -> list[str]:
    """The name's words in lower case, with the sides written out."""
    words: list[str] = []
    for word in re.findall(r"[^\W\d_]+|\d+", _CAMEL_HUMPS.sub(" ", name).casefold()):
        words.extend(word if _SHORT_LEGS.fullmatch(word) else [word])
    return [_SHORT_SIDES.get(word, word) for word in words]


def _reflections(words: Sequence[str]) -> list[str]:
    """The name with its sides exchanged: as whole words, and then inside words ("lefteye")."""
    whole = "".join(_OTHER_SIDE.get(word, word) for word in words)
    inside = re.sub("left|right", lambda side: _OTHER_SIDE[side[0]], "".join(words))
    return [whole, inside]


def mirror_regions(names: Sequence[str]) -> list[list[int]]:
    """Two parts share a region if exchanging left and right turns one's name into the other's.

    A side may be written out, or be a letter that stands apart: "L_eye", "eye.r", "LWing".

    Returns
    -------
    list of lists of part indices
        One or two parts for each region, in the order of their first parts.

    Examples
    --------
    >>> mirror_regions(["L_eye", "bright spot", "R_eye", "b spot"])
    [[0, 2], [1], [3]]
    """
    regions: list[list[int]] = []
    unpaired: dict[str, list[int]] = {}
    for part, name in enumerate(names):
        words = _words(name)
        own = "".join(words)
        partners = [other for other in _reflections(words) if other != own and other in unpaired]
        if partners:
            unpaired.pop(partners[0]).append(part)
        else:
            regions.append([part])
            unpaired[own] = regions[-1]
    return regions
