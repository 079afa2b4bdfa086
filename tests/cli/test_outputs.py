import shutil

import pytest

from partwhole.cli.terminal import printable
from partwhole.core.errors import InputError
from partwhole.core.staging import recover
from partwhole.data.outputs import check_folder, check_table, staged
from partwhole.data.tables import seal_of, write_table
from stops import after_kills, contents, ctrl_c_at


def report(folder, edition="new"):
    check_folder(folder)
    for name in ("a.csv", "z.csv"):
        check_table(folder / name, ["edition"])
    with staged(folder) as scratch:
        (scratch / "index.html").write_text(edition)
        for name in ("a.csv", "z.csv"):
            write_table(scratch / name, ["edition"], [[edition]])


@pytest.fixture
def folder(tmp_path):
    report(tmp_path / "report", "old")
    (tmp_path / "report/notes.txt").write_text("mine")
    return tmp_path / "report"


def test_a_name_is_printed_on_one_line_with_its_letters():
    assert printable("é Ω\\a\t\r\n\x1b\x9b\u2028\u202e") == r"é Ω\a\t\r\n\x1b\x9b\u2028\u202e"


def test_a_kill_never_mixes_two_results_and_the_next_run_mends_it(folder):
    old = contents(folder)
    killed = after_kills(report, folder)
    new = contents(folder)
    assert new.keys() == old.keys() and new["notes.txt"] == b"mine" and new["index.html"] == b"new"
    for left in killed:
        assert contents(left).items() <= old.items() or contents(left).items() <= new.items()
        mended = shutil.copytree(left, left.with_name(f"{left.name} mended"))
        recover(mended)
        assert contents(mended) == old
        report(left)
        assert contents(left) == new and not list(left.glob("*.partial"))


def test_ctrl_c_at_any_step_leaves_the_old_result(folder, tmp_path):
    old = contents(folder)
    steps = after_kills(report, shutil.copytree(folder, tmp_path / "trial"))
    for step in range(len(steps)):
        with ctrl_c_at(step), pytest.raises(KeyboardInterrupt):
            report(folder)
        assert contents(folder) == old and not list(folder.glob("*.partial"))


def test_a_file_that_was_changed_after_a_kill_is_kept(folder):
    left = after_kills(report, folder)[-1]
    (left / "a.csv").write_text("corrected")
    recover(left)
    assert (left / "a.csv").read_text() == "corrected"


def test_a_changed_table_is_refused_before_the_work(folder):
    (folder / "a.csv").write_bytes((folder / "a.csv").read_bytes().replace(b"old", b"odd"))
    with pytest.raises(InputError, match=r"a\.csv: it has been changed"):
        check_table(folder / "a.csv", ["edition"])


def test_a_table_in_doubt_stays_and_the_new_result_is_kept_beside_it(folder):
    seal_of(folder / "z.csv").unlink()
    old = contents(folder)
    with pytest.raises(InputError, match=r"z\.csv: it may hold your changes.* are in .*new$"):
        report(folder)
    assert old.items() < contents(folder).items()
    assert (folder / "new/index.html").read_text() == "new"
    report(folder, "old")
    assert seal_of(folder / "z.csv").exists()


def test_of_two_runs_at_once_the_later_one_writes_the_result(folder):
    with pytest.raises(InputError, match="another run"), staged(folder) as scratch:
        report(folder)
        write_table(scratch / "a.csv", ["edition"], [["earlier"]])
    assert b"new" in (folder / "a.csv").read_bytes()


def test_a_file_is_no_folder_and_a_check_makes_nothing(folder):
    for place in (folder / "notes.txt", folder / "notes.txt/below"):
        with pytest.raises(InputError, match="no file can be written there"):
            check_folder(place)
    check_folder(folder / "far/below")
    assert not (folder / "far").exists()
