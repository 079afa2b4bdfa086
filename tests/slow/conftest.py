import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]


class Installation:
    """A new environment, on the Python that PARTWHOLE_PYTHON names or else on ours."""

    def __init__(self, home):
        self.home = home
        self.python = home / "env" / "bin" / "python"
        interpreter = os.environ.get("PARTWHOLE_PYTHON", sys.executable)
        subprocess.run([interpreter, "-m", "venv", home / "env"], check=True)

    def run(self, *command, folder=None, **variables):
        outside = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")} | variables
        words, folder = list(map(str, command)), folder or self.home
        done = subprocess.run(words, cwd=folder, env=outside, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    def add(self, *words):
        # Without bytecode, as uv installs, a library's syntax warnings would reach the build.
        options = ["--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt"]
        self.run(self.python, "-m", "pip", "install", *options, *words)

    def __call__(self, *words):
        """Run the installed command."""
        return self.run(self.python.with_name("partwhole"), *words)


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    def into_new_environment(requirement):
        installation = Installation(tmp_path_factory.mktemp("installed"))
        installation.add(requirement)
        return installation

    return into_new_environment


@pytest.fixture(scope="session")
def from_wheel(install, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, ROOT], check=True)
    return install(next(folder.glob("*.whl")))


@pytest.fixture(scope="session")
def site(request, tmp_path_factory):
    """The book as the installed wheel renders it, or the build that PARTWHOLE_SITE names."""
    if os.environ.get("PARTWHOLE_SITE"):
        return Path(os.environ["PARTWHOLE_SITE"]).resolve()
    folder = tmp_path_factory.mktemp("book")
    request.getfixturevalue("from_wheel")("build", folder)
    return folder / "_build" / "html"


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # No name resolves, so nothing beyond this machine can be reached.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[offline])
