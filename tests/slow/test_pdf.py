"""A few pages of the book, as `make pdf` prints them."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from pypdf import PdfReader

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wheel")]
ROOT = Path(__file__).parents[2]


def test_the_pdf_has_its_figures_and_contents_that_name_the_right_pages(site, tmp_path):
    shutil.copytree(site, tmp_path / "_build" / "html", ignore=shutil.ignore_patterns("_sources"))
    shutil.copy(ROOT / "_config.yml", tmp_path)
    chapters = [{"file": "book/02_bags.ipynb"}, {"file": "book/03_discriminants.ipynb"}]
    contents = {"root": "book/index.ipynb", "parts": [{"caption": "Some", "chapters": chapters}]}
    (tmp_path / "_toc.yml").write_text(yaml.safe_dump(contents))
    subprocess.run([sys.executable, "-m", "partwhole_book.publishing.pdf", tmp_path], check=True)

    pages = PdfReader(tmp_path / "_build" / "html" / "parts-and-wholes.pdf").pages
    texts = [page.extract_text() for page in pages]
    for chapter in (2, 3):
        title, number = re.search(rf"^({chapter}\. .*?) ?(\d+)$", texts[1], re.MULTILINE).groups()
        opening = texts[int(number) - 1]
        assert opening.startswith(f"{number}\n{title[:15]}")
    whole = "\n".join(texts)
    assert "\\tag" not in whole and "Figure 2.1" in whole
    figures = (site / "book" / "02_bags.html").read_text("utf-8").count('class="enlarge"')
    assert sum(len(page.images) for page in pages) >= figures > 0
