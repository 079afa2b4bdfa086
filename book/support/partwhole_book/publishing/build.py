"""``partwhole build``."""

import shutil
import subprocess
import sys
from pathlib import Path

from partwhole.core.errors import InputError
from partwhole_book.classroom.handout import is_empty
from partwhole_book.classroom.kernels import kernel_environment
from partwhole_book.datasets.examples import ABSENT
from partwhole_book.experiments.records import read_records
from partwhole_book.places import shipped

_UNWANTED = shutil.ignore_patterns("support", "__pycache__", ".ipynb_checkpoints")


def stand_in_notice(site: Path) -> str:
    """Lines that say which data sets the pages lack, if any, and how to get them."""
    pages = [path.read_text("utf-8") for path in site.glob("book/*.html")]
    lines = [
        f"{count} of the pages show stand-in pictures, since {title} was not found, or not whole.\n"
        for title in ("Caltech-101", "CUB-200-2011")
        if (count := sum(f"{title} {ABSENT}" in page for page in pages))
    ]
    advice = (
        "The reported results are the same. For the real figures, run `make data`, or\n"
        "`partwhole data fetch caltech101` and `partwhole data fetch cub`, and build again.\n"
    )
    return "".join(lines) + advice if lines else ""


def build(folder: Path, results: Path | None) -> Path:
    """Execute every chapter and render the HTML. Returns the first page."""
    environment = kernel_environment()
    if results is not None:
        if not read_records(results):
            raise InputError(f"{results}: it holds no record; `partwhole reproduce` writes them")
        environment["PARTWHOLE_RESULTS"] = str(results.resolve())
    if is_empty(folder):
        shutil.copytree(shipped() / "book", folder / "book", ignore=_UNWANTED)
        for name in ("_config.yml", "_toc.yml"):
            shutil.copyfile(shipped() / name, folder / name)
    elif not (folder / "_toc.yml").is_file():
        raise InputError(f"{folder}: it holds files but no book; name a new or an empty folder")
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = ["--all", "--warningiserror", "--keep-going", "--nitpick"]
    if subprocess.run([*command, folder, *options], env=environment, check=False).returncode:
        raise InputError("the book did not build; the warnings above say why")
    site = folder / "_build" / "html"
    print(stand_in_notice(site), end="")
    return site / "index.html"
