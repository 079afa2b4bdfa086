"""Whether a reader's records agree with ours."""

from collections.abc import Sequence

import numpy as np

from partwhole_book.experiments.records import Record
from partwhole_book.experiments.statistics import Records

# In points. Another processor or another codebook has moved a score by up to 0.8.
LARGEST_GAP = 1.0


def _accuracies(record: Record) -> list[float]:
    """Under each protocol, or else in each trial. Some studies have neither."""
    if "runs" in record.arrays:
        return [record.scores(protocol).mean() for protocol in np.unique(record["runs"])]
    return [trial["accuracy"] for trial in record.parameters.get("trials", ())]


def _same_arrays(yours: Record, ours: Record) -> bool:
    """Of a record with predictions, only those count."""
    names = ["predicted"] if "runs" in ours.arrays else ours.arrays.keys() & yours.arrays.keys()
    return all(
        np.array_equal(yours[name], ours[name], equal_nan=ours[name].dtype.kind == "f")
        for name in names
    )


def agreement(yours: Record | None, ours: Record | None) -> tuple[str, str]:
    """The verdict on one record, and any detail."""
    if yours is None:
        return "Not remade", ""
    if ours is None:
        return "New, with no record of ours", ""
    if yours.about["subset"]:
        return "Not compared, being subsets", ""
    pixels = [record.about["data"]["fingerprint"] for record in (yours, ours)]
    if yours.flags != ours.flags or pixels[0] != pixels[1]:
        return "Not compared, having other pixels or another seed", ""
    accuracies = _accuracies(yours), _accuracies(ours)
    if len(accuracies[0]) != len(accuracies[1]):
        return "Different from ours", " (other trials)"
    gap = abs(np.subtract(*accuracies)).max(initial=0)
    if gap == 0 and _same_arrays(yours, ours):
        return "The same as ours", ""
    if not accuracies[1]:
        return "Not the same as ours, with no accuracy to judge that by", ""
    verdict = "Within a point of ours" if gap <= LARGEST_GAP else "Different from ours"
    return verdict, f" (by {gap:.2f})"


def agreement_lines(names: Sequence[str], yours: Records, ours: Records) -> list[str]:
    """A line for each verdict, with the experiments that got it."""
    by_verdict: dict[str, list[str]] = {}
    for name in names:
        verdict, detail = agreement(yours.get(name), ours.get(name))
        by_verdict.setdefault(verdict, []).append(name + detail)
    return [
        f"{verdict}, {len(own)} of {len(names)}: {', '.join(own)}"
        for verdict, own in by_verdict.items()
    ]
