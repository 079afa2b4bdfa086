"""The worked example of contributing.md, on a copy of the book's package."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def test_the_example_leads_from_an_idea_to_a_table(samples, tmp_path):
    example = (ROOT / "book" / "contributing.md").read_text("utf-8").split("\n## ")[1]
    score, trial, entry, command, cell = re.findall(r"```\w+\n(.*?)```", example, re.DOTALL)
    new_file, catalogue = re.findall(r"`(book/support/\S+\.py)`", example)
    for folder in ("book", "data_manifest"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("results"))
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "book" / "support"), str(ROOT / "lib")]),
        "PARTWHOLE_DATA": str(samples),
        "PARTWHOLE_CACHE": str(tmp_path / "cache"),
    }

    def run(*words):
        options = {"cwd": tmp_path, "env": environment, "text": True}
        return subprocess.check_output([sys.executable, *words], **options)

    (tmp_path / new_file).write_text(score)
    assert "the paper's score" in run("-c", trial)
    with (tmp_path / catalogue).open("a") as stream:
        stream.write(entry)
    printed = run("-m", *shlex.split(command), "--jobs", "1")
    ours = re.search(r"ommer.control.small_first .* 30: ([\d.]+)%", printed)[1]

    shutil.copytree(tmp_path / "runs", tmp_path / "book" / "results")  # in place of the full run
    page = run("-c", cell)
    assert ours in page and "--row ommer.control.small_first" in page
