"""The build hook that puts the book's sources into the wheel, inside its package."""

import json
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BESIDE_THE_BOOK = ("_config.yml", "_toc.yml", "data_manifest")
NOT_PAGES = ("support", "demo", "__pycache__", ".ipynb_checkpoints")
SHIPPED = "partwhole_book/_shipped"


class ShipBook(BuildHookInterface):
    """An editable install reads the checkout itself, and gets no copy."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        entries = (root / "book").iterdir()
        pages = [f"book/{entry.name}" for entry in entries if entry.name not in NOT_PAGES]
        for name in [*pages, *BESIDE_THE_BOOK]:
            build_data["force_include"][name] = f"{SHIPPED}/{name}"

        # The package cannot be imported before it is built.
        quoting = run_path(f"{root}/book/support/partwhole_book/quoted_tests.py")
        self._scratch = TemporaryDirectory()  # it is removed when the hook goes
        stored = Path(self._scratch.name, quoting["STORED"])
        stored.write_text(json.dumps(quoting["quoted_tests"](root)), "utf-8")
        build_data["force_include"][str(stored)] = f"{SHIPPED}/{stored.name}"
