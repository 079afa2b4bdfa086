"""``make pdf``: the built book, printed by Chromium as one file."""

import io
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Error as BrowserError
from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader

from partwhole.core.errors import InputError
from partwhole_book.publishing.binding import bind, read_leaves
from partwhole_book.publishing.buttons import PDF_NAME

BROWSERS = ("chromium", "chromium-browser", "google-chrome")

# Paper does not scroll, so a formula or a table that is too wide is set smaller.
_TYPESET_AND_FIT = """async () => {
  await MathJax.startup.promise;
  await document.fonts.ready;
  const blocks = [...document.querySelectorAll("div.math, div:has(> table)")];
  const shares = blocks.map((block) => block.clientWidth / block.scrollWidth);
  blocks.forEach((block, k) => {
    if (shares[k] < 1) block.firstElementChild.style.zoom = 0.98 * shares[k];
  });
}"""
_NUMBER_CONTENTS = """(pages) => {
  for (const entry of document.querySelectorAll("nav a")) {
    entry.lastChild.textContent = pages[entry.getAttribute("href").slice(1)];
  }
}"""


def _page_numbers(pdf: bytes) -> dict[str, int]:
    """The page, counted from 1, of each anchor that something links to."""
    reader = PdfReader(io.BytesIO(pdf))
    places = reader.named_destinations.items()
    return {
        name.lstrip("/"): (reader.get_destination_page_number(to) or 0) + 1 for name, to in places
    }


def _print(page: Page, document: Path) -> bytes:
    """Print twice: the first printing tells the contents their page numbers."""
    page.set_default_timeout(0)
    page.emulate_media(media="print")
    try:
        page.goto(document.as_uri())
    except BrowserError as error:
        advice = "if it is a snap, build the book below your home folder"
        raise InputError(f"Chromium cannot read {document}; {advice}") from error
    page.evaluate(_TYPESET_AND_FIT)
    page.evaluate(_NUMBER_CONTENTS, _page_numbers(page.pdf(prefer_css_page_size=True)))
    return page.pdf(prefer_css_page_size=True, print_background=True, outline=True, tagged=True)


def write_pdf(folder: Path) -> Path:
    """Print the book that was built in ``folder``, to a file beside its pages."""
    target = folder / "_build" / "html" / PDF_NAME
    if not target.parent.is_dir():
        raise InputError(f"{target.parent}: it is missing; build the book first")
    # Ubuntu's Chromium is a snap, which cannot see the system's temporary folder.
    beside_pages = TemporaryDirectory(dir=folder.resolve() / "_build")
    with beside_pages as scratch, sync_playwright() as playwright:
        document = Path(scratch) / "book.html"
        document.write_text(bind(folder, read_leaves(folder, Path(scratch))), "utf-8")
        found = next(filter(None, map(shutil.which, BROWSERS)), None)
        try:
            browser = playwright.chromium.launch(executable_path=found)
        except BrowserError as error:
            advice = "install it, or run `.venv/bin/playwright install chromium`"
            raise InputError(f"Chromium did not start; {advice}") from error
        target.write_bytes(_print(browser.new_page(), document))
    return target


if __name__ == "__main__":
    try:
        print(f"Wrote {write_pdf(Path(*sys.argv[1:]))}")
    except InputError as problem:
        sys.exit(str(problem))
