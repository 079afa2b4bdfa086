"""The build hook that puts the book's sources into the wheel, inside its package."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The book's index of equations prints their tests.
BESIDE_THE_BOOK = (
    "_config.yml",
    "_toc.yml",
    "data_manifest",
    "tests/features",
    "tests/ommer",
    "tests/xie",
)
NOT_PAGES = ("support", "demo", "__pycache__", ".ipynb_checkpoints")


class ShipBook(BuildHookInterface):
    """An editable install reads the checkout itself, and gets no copy."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        entries = Path(self.root, "book").iterdir()
        pages = [f"book/{entry.name}" for entry in entries if entry.name not in NOT_PAGES]
        for name in [*pages, *BESIDE_THE_BOOK]:
            build_data["force_include"][name] = f"partwhole_book/_shipped/{name}"
