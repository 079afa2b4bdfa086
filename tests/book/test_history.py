"""Every record comes from code that the history holds."""

import subprocess
from pathlib import Path

import pytest

from partwhole_book.experiments.records import read_records

ROOT = Path(__file__).parents[2]
CODE = ("lib", "book/support")


def git(*words, lines=()):
    command = ["git", "-C", ROOT, *words]
    return subprocess.check_output(command, input="\n".join(lines), text=True).splitlines()


def test_the_history_holds_the_code_of_every_record():
    if not (ROOT / ".git").exists() or git("rev-parse", "--is-shallow-repository") == ["true"]:
        pytest.skip("it needs the whole git history")
    commits = git("rev-list", "HEAD")
    by_folder = [
        git("cat-file", "--batch-check=%(objectname)", lines=[f"{c}:{folder}" for c in commits])
        for folder in CODE
    ]
    trees = [dict(zip(CODE, pair, strict=True)) for pair in zip(*by_folder, strict=True)]
    lost = {
        name
        for name, record in read_records(ROOT / "book" / "results").items()
        if record.about["commit"] not in commits and record.about.get("trees") not in trees
    }
    assert not lost
