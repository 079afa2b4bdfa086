"""Tables of gains in which each gain is the difference of the two accuracies beside it."""

from collections.abc import Mapping
from contextlib import suppress

import pandas as pd

from partwhole_book.experiments.results import INCOMPARABLE, Results
from partwhole_book.experiments.statistics import Records, difference


def _compared(records: Records, first: str, second: str, protocol: int | str) -> dict[str, str]:
    scores = [records[name].scores(protocol) for name in (first, second)]
    shared = min(map(len, scores))
    having, lacking = (round(float(own[:shared].mean()), 2) for own in scores)
    margin = difference(records[first], records[second], protocol).margin
    gain = f"{having - lacking:+z.2f} ± {margin:.2f}"
    return {"with": f"{having:.2f}", "without": f"{lacking:.2f}", "gain": gain}


def comparisons(
    results: Results, pairs: Mapping[str, tuple[str, str]], protocol: int | str
) -> pd.DataFrame:
    """Each titled pair of records, with an ingredient and without, on the splits that they share.

    A reader's gains get a column of their own, where their two records have the same splits.
    """
    rows = {}
    for title, pair in pairs.items():
        is_new = any(map(results.is_new, pair))
        rows[title] = {"gain": ""} if is_new else _compared(results.ours, *pair, protocol)
        with suppress(*INCOMPARABLE):
            subset = any(results.yours[name].about["subset"] for name in pair)
            column = "your gain (subset)" if subset else "your gain"
            rows[title][column] = _compared(results.yours, *pair, protocol)["gain"]
    return pd.DataFrame.from_dict(rows, orient="index")


def gains_by_protocol(
    results: Results, pairs: Mapping[str, tuple[str, str]], protocols: Mapping[str, int | str]
) -> pd.DataFrame:
    """For each titled pair of records, the first's gain over the second under each protocol."""
    lines = {
        title: [str(results.gain(*two, protocol)) for protocol in protocols.values()]
        for title, two in pairs.items()
    }
    return pd.DataFrame(lines, index=list(protocols)).T
