"""The folders that readers get: what is in them, and that no one's work is lost."""

import re

import nbformat
import pytest

from partwhole import __version__
from partwhole.cli import main
from partwhole_book.classroom import handout
from partwhole_book.classroom.plain.contents import markdown_of, read_book
from partwhole_book.publishing import export
from stops import after_kills, contents, ctrl_c_at

MYST = re.compile(r":::|^\([\w-]+\)=|\{[a-z:]+\}`|```\{|\{\{ \w+ \}\}|^:class:", re.MULTILINE)
CODE_OR_FORMULA = re.compile(r"^```\w*\n.*?^```|``.+?``|(?<![}`])`[^`\n]+`|\$[^$]+\$", re.M | re.S)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The notebooks that each of the three commands writes, by their names."""
    commands = {
        "student": ["handout"],
        "teacher": ["handout", "--solutions"],
        "lab": ["lab", "--copy-only"],
    }
    made = {}
    for whose, command in commands.items():
        folder = tmp_path_factory.mktemp(whose)
        assert main([*command, str(folder)]) == 0
        made[whose] = {path.name: nbformat.read(path, 4) for path in folder.glob("*.ipynb")}
        note = (folder / "README.md").read_text()
        assert f"partwhole {__version__}" in note and "pip install" in note
        assert set(re.findall(r"\]\((.+)\)", note)) <= set(made[whose])
    return made


def solved_pages():
    for page in read_book().pages.values():
        cells = [c for c in page.notebook.cells if "solution" in c.metadata.get("tags", [])]
        if cells:
            yield f"{page.name}.ipynb", cells


def sources(notebook, kind):
    return [cell.source for cell in notebook.cells if cell.cell_type == kind]


@pytest.mark.parametrize("whose", ["student", "lab"])
def test_the_markdown_is_plain_and_every_link_leads_somewhere(folders, whose):
    texts = {name: "\n".join(markdown_of(notebook)) for name, notebook in folders[whose].items()}
    faults = []
    for name, text in texts.items():
        nbformat.validate(folders[whose][name])
        prose = CODE_OR_FORMULA.sub("", text)
        faults += [(name, raw) for raw in MYST.findall(prose)]
        for file, place in re.findall(r"\]\((?!\w+:)([^#()\s]*)#?([^()\s]*)\)", prose):
            target = texts.get(file or name)
            if target is None or (place and f'id="{place}"' not in target):
                faults.append((name, file, place))
    assert not faults


def test_a_solution_is_gone_folded_or_run_as_the_reader_needs(folders):
    count = 0
    for name, cells in solved_pages():
        student, teacher, lab = (folders[whose][name] for whose in ("student", "teacher", "lab"))
        assert sources(student, "code") == sources(lab, "code")
        assert not any(cell.get("outputs") for cell in student.cells + lab.cells)
        folds = [text for text in sources(lab, "markdown") if "<summary><b>Solution" in text]
        assert len(student.cells) <= len(lab.cells) - len(folds)
        for code in (cell.source for cell in cells if cell.cell_type == "code"):
            count += 1
            assert code not in "\n".join(sources(student, "markdown") + sources(student, "code"))
            assert any(code.splitlines()[0] in fold for fold in folds)
            assert any(code.splitlines()[0] in source for source in sources(teacher, "code"))
    assert count >= 80


def test_the_handout_leaves_a_folder_with_files_alone(tmp_path, capsys):
    (tmp_path / "02_bags.ipynb").write_text("mine")
    assert main(["handout", str(tmp_path)]) == 1 and "not empty" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.fixture(params=["handout", "export"])
def write(request, monkeypatch):
    """One of the two commands on a book of two files, as a function of the folder."""
    monkeypatch.setattr(handout, "course_files", lambda _: {"a.md": b"a", "b.md": b"b"})
    monkeypatch.setattr(export, "_executed", lambda page: page)
    monkeypatch.setattr(export, "converter", lambda *_: None)
    monkeypatch.setattr(export, "exhibits", lambda _: [export.Exhibit("a.png", "A.", b"a")])
    pages = ["2", "3"] if request.param == "export" else []
    return lambda folder: main([request.param, str(folder), *pages])


def test_a_stopped_run_never_stands_in_the_way_of_the_next(write, tmp_path):
    killed = after_kills(write, tmp_path / "whole")
    whole = contents(tmp_path / "whole")
    assert len(whole) >= 2
    for step, folder in enumerate(killed):
        assert write(folder) == 0 and contents(folder) == whole
        with ctrl_c_at(step):
            assert write(tmp_path / "interrupted") == 130
        assert not list((tmp_path / "interrupted").iterdir())
