"""The hierarchy's comparisons on training images, as gains and as tables."""

from typing import Any

import pandas as pd

from partwhole_book.experiments.records import Record
from partwhole_book.experiments.statistics import Difference, right_difference
from partwhole_book.tables.report import in_words

SETTINGS = {
    "nodes": "the nodes that vote",
    "calibration": "what enters eq. 18",
    "shape.whole_gamma": "shape: γ on the whole bag",
    "shape.ridge": "shape: ridge",
    "shape.sharpness": "shape: factor on the log-odds",
    "shape.part_gamma": "shape: γ on a composition's bag",
    "shape.shift_width": "shape: width of the shift",
    "shape.window": "the Parzen window's γ",
    "grouping.mixture": "a merged bag",
    "training_trees": "training trees",
    "grouping.gamma": "grouping: γ",
    "grouping.ridge": "grouping: ridge",
}


def _trials(record: Record) -> list[dict[str, Any]]:
    return record.about["parameters"]["trials"]


def _step(trial: dict[str, Any]) -> tuple[str | None, int]:
    return trial.get("control"), trial["step"]


def _difference(record: Record, first: int, second: int) -> Difference:
    """One trial minus another, paired over the classes."""
    return right_difference(record.used_labels, record["right"][first], record["right"][second])


def _gain(record: Record, number: int) -> Difference:
    """One trial's gain over the value that its step began with."""
    steps = list(map(_step, _trials(record)))
    return _difference(record, number, steps.index(steps[number]))


def reading_gain(record: Record, setting: str, value: Any) -> Difference:
    """What a value gained when the search first tried it."""
    tried = [(trial["setting"], trial["value"]) for trial in _trials(record)]
    return _gain(record, tried.index((setting, value)))


def readings_table(record: Record, control: str | None = None) -> pd.DataFrame:
    """Every trial of the model's search, or of one control's.

    A step's first line names its setting, and has the value that it began with.
    """
    lines = []
    step = None
    for number, trial in enumerate(_trials(record)):
        if trial.get("control") != control:
            continue
        begins = trial["step"] != step
        step = trial["step"]
        lines.append(
            {
                "setting": SETTINGS[trial["setting"]] if begins else "",
                "value": in_words(trial["value"]),
                "accuracy": f"{trial['accuracy']:.2f}",
                "gain": "" if begins else str(_gain(record, number)),
                "kept": "yes" if trial["kept"] else "",
            }
        )
    return pd.DataFrame(lines)


def exact_gains(record: Record) -> dict[tuple[str, str], Difference]:
    """What the exact first posterior gains over each of low rank, for each choice of nodes."""
    tried = [(trial["posterior"], trial["nodes"]) for trial in _trials(record)]
    return {
        (posterior, nodes): _difference(record, tried.index(("exact", nodes)), number)
        for number, (posterior, nodes) in enumerate(tried)
        if posterior != "exact"
    }


def ranks_table(record: Record) -> pd.DataFrame:
    """Those gains: a row for each number of landmarks, and a column for each choice of nodes."""
    counts = record.about["parameters"]["ranks"]
    landmarks = dict(zip(("same rank", "same landmarks a class"), counts, strict=True))
    columns: dict[str, dict[str, str]] = {}
    for (posterior, nodes), gain in exact_gains(record).items():
        title = f"exact, over {landmarks[posterior]} landmarks"
        columns.setdefault(f"{nodes} vote", {})[title] = str(gain)
    return pd.DataFrame(columns)
