"""The rendered book, in Chromium, with no network."""

import re
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wheel")]
BOOK = Path(__file__).parents[2] / "book"
PAGES = sorted(path.stem for ending in ("py", "md") for path in BOOK.glob(f"*.{ending}"))
CHAPTERS = [name for name in PAGES if name[0].isdigit()]
DESKTOP = {"width": 1400, "height": 900}
PHONE = {"width": 390, "height": 800}
HEAVIEST_PAGE = 3e6  # bytes of HTML and pictures, with every frame
HEADER_AND_MARGIN = 150  # pixels
HIDDEN_LEFT_SIDES = """blocks => blocks.filter(block =>
    block.querySelector("mjx-math").getBoundingClientRect().left
    < block.getBoundingClientRect().left - 1
).map(block => block.id || block.textContent)"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def context(browser):
    with browser.new_context() as opened:
        yield opened


@pytest.fixture
def page(context):
    with context.new_page() as opened:
        yield opened


@pytest.fixture
def visit(page, address):
    """Open an address of the site, and wait until its formulas are typeset."""

    def go(path, size=DESKTOP):
        page.set_viewport_size(size)
        page.goto(f"{address}/{path}")
        page.wait_for_selector("html[data-settled]", state="attached", timeout=90_000)

    return go


@cache
def text_of(path):
    return path.read_text("utf-8")


def first_chapter_with(site, markup):
    pages = (f"book/{name}.html" for name in CHAPTERS)
    return next(path for path in pages if markup in text_of(site / path))


def expect_near_the_top(passage):
    expect(passage).to_be_in_viewport()
    assert 0 <= passage.bounding_box()["y"] < HEADER_AND_MARGIN


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_at_phone_and_desktop_width(page, visit, site, address, name):
    problems = []
    page.on("console", lambda m: m.type == "error" and problems.append((m.text, m.location)))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("requestfailed", lambda request: problems.append(request.url))
    visit(f"book/{name}.html", PHONE)
    assert page.locator(".math > mjx-container").count() == page.locator(".math").count()
    assert not page.locator("mjx-merror").count()
    assert not page.locator("div.math").evaluate_all(HIDDEN_LEFT_SIDES)
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        page.wait_for_function("document.documentElement.scrollWidth <= innerWidth", timeout=5000)
    images = page.locator("article img")
    assert images.evaluate_all("all => all.every(i => i.naturalWidth && / /.test(i.alt))")
    assert not problems


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_light_and_its_links_have_targets(site, name):
    file = site / "book" / f"{name}.html"
    pictures = (site / "_figures" / "book" / name).glob("*")
    assert sum(path.stat().st_size for path in (file, *pictures)) < HEAVIEST_PAGE
    links = {urlsplit(link) for link in re.findall(r'<a [^>]*href="([^"]*)"', text_of(file))}
    for link in (link for link in links if not link.scheme):
        target = file.parent / unquote(link.path) if link.path else file
        assert target.is_file(), link.geturl()
        assert not link.fragment or f'id="{link.fragment}"' in text_of(target), link.geturl()


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_and_its_figures_are_numbered_as_its_file(site, name):
    number = int(name[:2])
    assert f'href="{name}.html">{number}. ' in text_of(site / "book" / "report.html")
    html = text_of(site / "book" / f"{name}.html")
    figures = re.findall(r'"caption-number">Figure ([\d.]+) <', html)
    assert figures == [f"{number}.{k + 1}" for k in range(html.count("<figure"))]
    assert not re.search(r"\{\{ \w+ \}\}", html)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_downloaded_chapter_has_its_figures_and_plain_markdown(site, name):
    html = text_of(site / "book" / f"{name}.html")
    assert f'href="../_sources/book/{name}.ipynb"' in html
    cells = nbformat.read(site / "_sources" / "book" / f"{name}.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    pictures = [o for o in outputs if "image/png" in o.get("data", ())]
    before_exercises = html.partition('<section id="exercises">')[0]
    assert len(pictures) >= before_exercises.count('class="enlarge"')
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert not re.search(r"\{\{ \w+ \}\}|:::|\{(numref|cite:\w)\}", prose)


def test_a_slider_moves_by_keyboard_and_its_caption_lists_its_values(page, visit, site):
    visit(first_chapter_with(site, 'class="slider'))
    figure = page.locator("figure:has(.slider)").first
    control = figure.get_by_role("slider").first
    pictures = []
    for key in ("Home", "ArrowRight"):
        control.press(key)
        value = control.get_attribute("aria-valuetext")
        expect(figure.locator("label span").first).to_have_text(value)
        expect(figure.locator("figcaption")).to_contain_text(value)
        figure.locator("img").evaluate("image => image.decode()")
        pictures.append(figure.locator("img").screenshot())
    assert pictures[0] != pictures[1]


def test_a_figure_opens_larger_on_a_phone(page, visit, site):
    visit(first_chapter_with(site, 'class="enlarge"'), PHONE)
    page.locator("a.enlarge").first.click()
    assert page.locator("dialog.enlarged img").bounding_box()["width"] > 2 * PHONE["width"]
    page.get_by_role("button", name="Close").click()
    expect(page.locator("dialog.enlarged")).to_have_count(0)


def test_a_pipeline_marks_its_stage_and_leads_to_the_others(page, visit):
    visit("book/12_segmentation.html")
    expect(page.locator(".pipeline [aria-current] b")).to_have_text("Regions")
    page.locator(".pipeline").get_by_text("Foreground").click()
    expect(page).to_have_url(re.compile("10_foreground"))


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_search_finds_equation_18_of_both_papers_and_lands_on_it(page, visit, size):
    visit("search.html?q=eq.+18", size)
    results = page.locator("#search-results li a")
    expect(results).to_have_text(["Ommer's equation 18", "Xie's equation 18"])
    results.first.click()
    page.wait_for_selector("html[data-settled] #ommer-18")
    expect_near_the_top(page.locator("#ommer-18"))


def test_search_finds_a_word_and_lands_on_it(page, visit):
    visit("search.html?q=Voronoi", PHONE)
    page.locator("#search-results a[href$='12_segmentation.html']").click()
    match = page.locator("article .highlighted:not(details *)").first
    expect(match).to_be_in_viewport(timeout=30_000)


def test_the_search_box_of_any_page_knows_numbers(page, visit):
    visit("book/index.html")
    page.keyboard.press("Control+k")
    box = page.locator("dialog input[name=q]")
    box.fill("Xie eq. 18")
    box.press("Enter")
    page.get_by_role("link", name="Xie's equation 18").click()
    expect(page).to_have_url(re.compile("book/13_structure.html#xie-18$"))


def test_a_result_leads_to_its_settings(page, visit, site):
    visit(first_chapter_with(site, 'class="remake"'))
    fold = page.locator("details.remake").first
    fold.locator("summary").click()
    expect(fold).to_contain_text("partwhole reproduce")
    fold.get_by_role("link").first.click()
    page.wait_for_url(re.compile("report.html#settings-"))
    page.wait_for_selector("html[data-settled]")
    expect_near_the_top(page.locator(":target"))
