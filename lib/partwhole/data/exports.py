"""The names that annotation tools give to the files that they were handed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

# Label Studio puts the first before a file from a storage, and the second before an upload.
_STUDIO_PREFIX = re.compile("[0-9a-f]{8}(__|-)")
_STUDIO_PREFIXES = re.compile("[0-9a-f]{8}__[0-9a-f]{8}-")
_ROBOFLOW_STEM = re.compile(r"(.+?)(_(jpe?g|png|bmp|tiff?|webp|avif|heic))?\.rf\.[0-9a-z]{16,}")


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.casefold()


def _as_uploaded(stem: str) -> str:
    """As Label Studio stores it: spaces become underscores, and most other signs are dropped."""
    return re.sub(r"[^-\w.]", "", stem.strip().replace(" ", "_"))


def _hyphenated(stem: str) -> str:
    """One spelling for a name before and after Roboflow has turned its signs into hyphens."""
    return re.sub(r"[\W_]+", "-", stem).strip("-")


class ExportedNames:
    """The file names of an export, to be looked up by the name that an image had before."""

    def __init__(self, names: Sequence[str]) -> None:
        self._plain: dict[str, set[int]] = defaultdict(set)
        self._studio: dict[str, set[int]] = defaultdict(set)
        self._roboflow: dict[str, set[int]] = defaultdict(set)
        is_studio = all(map(_STUDIO_PREFIX.match, names))
        for index, stem in enumerate(map(_stem, names)):
            self._plain[stem].add(index)
            if renamed := _ROBOFLOW_STEM.fullmatch(stem):
                self._roboflow[_hyphenated(renamed[1])].add(index)
            for prefix in (_STUDIO_PREFIX, _STUDIO_PREFIXES):
                if is_studio and (found := prefix.match(stem)):
                    bare = stem[found.end() :]
                    self._studio[bare].add(index)
                    self._studio[unquote(bare).casefold()].add(index)

    def find(self, name: str) -> list[int]:
        """The positions of the names that may stand for this one, whatever its ending and case."""
        stem = _stem(name)
        uploaded = self._studio[stem] | self._studio[_as_uploaded(stem)]
        return sorted(self._plain[stem] or uploaded | self._roboflow[_hyphenated(stem)])
