"""``partwhole compare``."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from partwhole.cli.terminal import note
from partwhole.cli.training_set import open_training_set, said_of
from partwhole.core.runner import caching
from partwhole.evaluation import comparison
from partwhole.evaluation.advice import Request
from partwhole.evaluation.comparison import Compared


def _as_json(lines: Sequence[Compared]) -> str:
    rounded = [
        Compared(name, round(accuracy, 2), round(gain, 2), (round(low, 2), round(high, 2)))
        for name, accuracy, gain, (low, high) in lines
    ]
    return json.dumps([line._asdict() for line in rounded], indent=1)


def _table(lines: Sequence[Compared]) -> Iterator[str]:
    method, *others = lines
    width = max(len(line.name) for line in lines)
    yield f"{'':{width}}  accuracy   gain    95% interval  the method is"
    yield f"{method.name:{width}}  {method.accuracy:8.1f}"
    for line in others:
        interval = "{:+z.1f} to {:+z.1f}".format(*line.gain_interval)
        numbers = f"{line.accuracy:8.1f}  {line.gain:+z5.1f}  {interval:>14}"
        yield f"{line.name:{width}}  {numbers}  {line.verdict}"


def compare(
    method: str,
    data: Path,
    annotations: Path | None = None,
    folds: int | None = None,
    report: Path | None = None,
    as_json: bool = False,
    labels: Path | None = None,
    **parameters: Any,
) -> list[Compared]:
    """Cross-validate a method with its controls, print the gains, and write the report."""
    if report is not None:
        from partwhole.evaluation.comparison_report import REPORT, write_report  # slow to import

        REPORT.check(report, data)
    with open_training_set(method, data, annotations, labels, **parameters) as training:
        estimator, inputs = training.estimator, training.inputs
        estimators = {method: estimator} | comparison.controls(estimator, inputs)
        seed = estimator.random_state
        with said_of(data), caching(training.scratch):  # the controls share many stages
            lines = comparison.compare(
                estimators, inputs, training.labels, folds, training.groups, seed
            )

    note(training.audit.summary)
    try:
        print(_as_json(lines) if as_json else "\n".join(_table(lines)), flush=True)
    finally:  # a reader such as `head` may have left, and the report is still wanted
        if report is not None:
            page = write_report(report, lines, Request(method, data), training.audit)
            note(f"the report is {page}")
    return lines
