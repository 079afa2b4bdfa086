import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn.metrics import balanced_accuracy_score, recall_score

from partwhole.cli import main
from partwhole.core.errors import InputError
from partwhole_book.experiments.published import published_rows, verdict
from partwhole_book.experiments.records import Record, read_record, read_records, write_record
from partwhole_book.experiments.results import Results
from partwhole_book.experiments.statistics import calibration_error, difference
from stops import after_kills

FIXTURES = Path(__file__).parents[2] / "fixtures"


def guesses(rng, labels, train, skill):
    classes = np.unique(labels)
    predicted = np.where(rng.random(len(labels)) < skill, labels, rng.choice(classes, len(labels)))
    arrays = {"labels": labels, "classes": classes, "runs": np.array(["5"])}
    return Record({}, arrays | {"predicted": np.where(train, -1, predicted)[None]})


def test_scores_and_differences_agree_with_other_libraries(rng):
    labels, train = rng.integers(0, 30, 900), rng.random(900) < 0.3
    records = [guesses(rng, labels, train, skill) for skill in (0.7, 0.4)]
    answers = [record["predicted"][0, ~train] for record in records]
    assert records[0].scores(5) == pytest.approx(
        100 * balanced_accuracy_score(labels[~train], answers[0])
    )
    recalls = [100 * recall_score(labels[~train], line, average=None) for line in answers]
    mean, margin = difference(*records, 5)
    assert (mean - margin, mean + margin) == pytest.approx(
        ttest_rel(*recalls).confidence_interval()
    )
    with pytest.raises(ValueError, match="same splits"):
        difference(records[0], guesses(rng, labels, ~train, 0.5), 5)


def test_an_interval_over_three_classes_holds_the_truth_and_is_never_empty():
    rng, labels, train = np.random.default_rng(0), np.repeat([0, 1, 2], 10), np.zeros(30, bool)
    pairs = [[guesses(rng, labels, train, skill) for skill in (1, 0.9)] for _ in range(200)]
    means, margins = np.array([difference(*pair, 5) for pair in pairs]).T
    assert np.mean(abs(means - 10 * 2 / 3) <= margins) >= 0.95 and margins.min() > 5


def test_the_calibration_error_by_hand():
    arrays = {"labels": np.array([0, 0, 1]), "predicted": np.array([[0, 1, 1]])}
    record = Record({}, arrays | {"confidence": np.array([[0.95, 0.95, 0.25]])})
    assert calibration_error(record) == pytest.approx((45 + 75) / 2)


def test_a_record_in_format_one_opens():
    record = read_record(FIXTURES / "record_format1" / "ommer.baseline.json")
    assert record.about["subset"]
    assert record.scores(30).tolist() == [75]
    assert record["ids"].tolist() == ["a/1", "a/2", "a/3", "b/1", "b/2"]


def test_a_damaged_mixed_or_newer_record_is_refused(tmp_path):
    write_record(tmp_path, "xie.a", {}, {"x": np.ones(2)})
    write_record(tmp_path, "xie.b", {"format": 3}, {"x": np.ones(3)})
    with pytest.raises(InputError, match=r"xie\.b\.json: record format 3"):
        read_records(tmp_path)
    shutil.copy(tmp_path / "xie.b.npz", tmp_path / "xie.a.npz")
    with pytest.raises(InputError, match="another run"):
        read_records(tmp_path)
    (tmp_path / "xie.a.json").write_text("{")
    with pytest.raises(InputError, match=r"xie\.a\.json: not a record"):
        read_records(tmp_path)


def test_kills_between_a_records_files_leave_the_old_record_or_the_new(tmp_path):
    def writing(run):
        return lambda out: write_record(out, "xie.a", {"run": run}, {"run": np.array(run)})

    def stored_run(folder):
        (record,) = read_records(folder).values()
        assert record.about["run"] == record["run"]
        return record.about["run"]

    writing(1)(tmp_path / "out")
    killed = after_kills(writing(2), tmp_path / "out")
    assert set(map(stored_run, killed)) == {1, 2}
    for folder in killed:
        before = stored_run(folder)
        assert set(map(stored_run, after_kills(writing(3), folder))) == {before, 3}
        assert {path.name for path in folder.glob("*xie.a*")} == {"xie.a.json", "xie.a.npz"}


def test_claims_lists_a_subset_and_what_is_not_measured(capsys):
    assert main(["claims", "--json", "--results", str(FIXTURES / "record_format1")]) == 0
    first, *others = json.loads(capsys.readouterr().out)
    assert first == {
        "id": "ommer.baseline",
        "published": 41.3,
        "measured": 75,
        "spread": None,
        "verdict": "subset",
    }
    assert {row["verdict"] for row in others} == {"not yet measured"}
    listed = [row["id"] for row in others]
    assert listed[:57] == list(published_rows())[1:]
    assert {"ours.caltech", "xie.default", "ommer.control.leaves"} <= set(listed[57:])


def test_the_rule_for_a_verdict():
    assert verdict("ommer.full", 53, 52) == "variant"
    assert verdict("ommer.sparseness", 7.7, 9) == "higher"
    assert [verdict("xie.t6.hpm", 50, ours) for ours in (47.9, 48, 52, 52.1)] == [
        "lower",
        "reproduced",
        "reproduced",
        "higher",
    ]


def test_a_conclusion_is_checked_against_our_records_and_a_readers(monkeypatch):
    monkeypatch.setenv("PARTWHOLE_RESULTS", str(FIXTURES / "record_format1"))
    results = Results()
    assert "does not support" in results.conclude(
        lambda r: r["ommer.baseline"].scores(30)[0] < 70, ""
    )
    assert "lacks the records" in results.conclude(lambda r: r["xie.baseline"], "")
    with pytest.raises(AssertionError, match="no longer support: It is so"):
        results.conclude(lambda r: r["ommer.baseline"].scores(30)[0] > 70, "It is so.")
    assert (
        results.rows({"bag": "ommer.baseline"}, [30]).loc["bag", "yours (subset)"].item() == "75.00"
    )


def test_a_readers_record_of_strangers_without_decisions_breaks_no_page():
    results = Results()
    ours = results.ours["ours.advice.strangers"]
    older = {name: array for name, array in ours.arrays.items() if "accepted" not in name}
    results.yours = {"ours.advice.strangers": Record(ours.about, older)}
    assert "lacks the records" in results.conclude(
        lambda r: r["ours.advice.strangers"]["unseen_accepted"].mean() < 0.5, ""
    )
