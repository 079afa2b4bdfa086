"""The studies and the rows on a pretrained network, as tables with a column for each size."""

from collections.abc import Mapping, Sequence

import pandas as pd

from partwhole_book.experiments.pretrained.trials import trial_gain, trial_scores
from partwhole_book.experiments.records import Record
from partwhole_book.experiments.results import Results


def _by_size(record: Record, lines: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    columns = [f"{size} a class" for size in record.about["parameters"]["sizes"]]
    return pd.DataFrame(lines, index=columns).T


def trial_table(record: Record, names: Sequence[str]) -> pd.DataFrame:
    """The accuracy of each of these trials."""
    sizes = record.about["parameters"]["sizes"]
    lines = {name: [f"{trial_scores(record, name, n).mean():.1f}" for n in sizes] for name in names}
    return _by_size(record, lines)


def gain_table(record: Record, pairs: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """For each titled pair of trials, the first's gain over the second."""
    sizes = record.about["parameters"]["sizes"]
    lines = {
        title: [str(trial_gain(record, *two, n)) for n in sizes] for title, two in pairs.items()
    }
    return _by_size(record, lines)


def design_table(record: Record) -> pd.DataFrame:
    """Each step of the search for the design, and whether it was kept."""
    about = record.about["parameters"]
    frame = trial_table(record, about["trials"]).rename(index=lambda name: name.replace("_", " "))
    frame["kept"] = ["yes" if step["accepted"] else "" for step in about["steps"]]
    return frame


def row_gains(
    results: Results, pairs: Mapping[str, tuple[str, str]], protocols: Mapping[str, int | str]
) -> pd.DataFrame:
    """For each titled pair of rows, the first's gain over the second under each titled protocol."""
    lines = {
        title: [str(results.gain(*two, protocol)) for protocol in protocols.values()]
        for title, two in pairs.items()
    }
    return pd.DataFrame(lines, index=list(protocols)).T
