import json

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from worlds import write_arrangements

OPTIONS = "--words", 2, "--jobs", 1, "--folds", 3


def test_the_table_the_json_and_the_report_agree_with_evaluate(run, tmp_path):
    write_arrangements(photos := tmp_path / "<b>photos", 6)
    report = tmp_path / "report"
    status, out, _ = run("compare", "objects", photos, *OPTIONS, "--json", "--report", report)
    method, baseline, *_ = lines = json.loads(out)
    assert status == 0 and list(method) == ["name", "accuracy", "gain", "gain_interval"]
    evaluated = json.loads(run("evaluate", "objects", photos, *OPTIONS, "--json")[1])
    assert (method["name"], method["accuracy"]) == ("objects", evaluated["accuracy"])
    assert baseline["gain"] == pytest.approx(method["accuracy"] - baseline["accuracy"], abs=0.02)
    assert baseline["gain_interval"][0] < baseline["gain"] < baseline["gain_interval"][1]

    assert pd.read_csv(report / "gains.csv").gain.tolist() == [line["gain"] for line in lines]
    page = BeautifulSoup((report / "index.html").read_text("utf-8"), "html.parser")
    assert [row.th.text for row in page.select("#gains tbody tr")] == [
        line["name"] for line in lines[1:]
    ]
    assert "<b>photos" in page.h1.text

    status, _, err = run("evaluate", "objects", photos, *OPTIONS, "--report", report)
    assert status == 1 and "only a page that evaluate wrote may be replaced" in err
