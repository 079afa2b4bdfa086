"""The rendered book, in Chromium, with no network."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wheel")]
BOOK = Path(__file__).parents[2] / "book"
PAGES = sorted(path.stem for ending in ("py", "md") for path in BOOK.glob(f"*.{ending}"))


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


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_at_desktop_and_phone_width(page, site, address, name):
    problems = []
    page.on("console", lambda m: m.type == "error" and problems.append((m.text, m.location)))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("requestfailed", lambda request: problems.append(request.url))
    page.goto(f"{address}/book/{name}.html")
    if formulas := page.locator(".math").count():
        expect(page.locator(".math mjx-container")).to_have_count(formulas, timeout=30_000)
    assert not page.locator("mjx-merror").count()
    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function("document.documentElement.scrollWidth <= innerWidth", timeout=5000)
    images = page.locator("article img")
    assert images.evaluate_all("all => all.every(i => i.naturalWidth && / /.test(i.alt))")
    for link in set(page.locator("a[href]").evaluate_all("all => all.map(a => a.href)")):
        if link.startswith(address):
            url = urlsplit(link)
            target = (site / unquote(url.path[1:])).read_text()
            assert not url.fragment or f'id="{unquote(url.fragment)}"' in target, link
    assert not problems


def test_search_finds_ultrametric(page, address):
    page.goto(f"{address}/search.html?q=ultrametric")
    expect(page.locator("#search-results a[href*='11_distances']").first).to_be_visible()


def test_a_slider_redraws_its_figure_in_jupyterlab(page, tmp_path):
    shutil.copy(BOOK / "02_bags.ipynb", tmp_path)
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("RUNTIME", "CONFIG")}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--expose-app-in-browser", "--LabApp.news_url=None"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--LabApp.extension_manager=readonly", "--IdentityProvider.token=slider"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | private) as lab:
        try:
            while not list(tmp_path.glob("RUNTIME/jpserver-*-open.html")):
                assert lab.poll() is None
                time.sleep(0.2)
            port = json.loads(next(tmp_path.glob("RUNTIME/jpserver-*.json")).read_text())["port"]
            time.sleep(2)
            page.set_viewport_size({"width": 1280, "height": 6000})
            page.set_default_timeout(120_000)
            page.goto(f"http://127.0.0.1:{port}/lab/tree/02_bags.ipynb?token=slider")
            page.get_by_text("| Idle").wait_for()
            page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
            figure = page.locator(".jupyter-widgets img").first
            before = figure.get_attribute("src")
            page.locator(".noUi-handle").first.press("ArrowRight")
            expect(page.locator(".widget-readout").first).to_have_text("0.2")
            expect(figure).not_to_have_attribute("src", before, timeout=60_000)
        finally:
            lab.terminate()
