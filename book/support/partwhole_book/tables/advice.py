"""The studies behind the advice on a user's own images, as tables."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from partwhole_book.experiments.accuracy import class_mean
from partwhole_book.experiments.records import Record
from partwhole_book.places import shipped
from partwhole_book.tables.searches import trial_gain

FOUND_OVERLAP = 0.5  # of the union of a found box and the true one
STRANGERS = {
    "own": "its own species, held out",
    "unseen": "other species",
    "objects": "Caltech-101's objects",
}
NEW_IMAGES = {"own": "own species", "empty": "empty frames", "other": "other birds"}


def annotations_table(record: Record) -> pd.DataFrame:
    """For each count of annotated images, the accuracy, and what it lacks of that with all."""
    about = record.parameters
    labels = record["labels"][record["used"]]
    lines = [
        {
            "annotated in all": count,
            "a species": f"{count / about['species']:.2g}",
            "boxes found": f"{np.mean(record['overlaps'][index] > FOUND_OVERLAP):.0%}",
            "accuracy": f"{class_mean(labels, record['held_out'][index]):.1f}",
            "against all": str(trial_gain(record, index, -1)),
        }
        for index, count in enumerate(about["marked"])
    ]
    lines[-1]["against all"] = ""
    return pd.DataFrame(lines)


def strangers_table(record: Record) -> pd.DataFrame:
    """For each kind of image, how many were shown, and what the model said of them."""
    lines = {
        title: {
            "images": len(record[f"{kind}_familiar"]),
            "called familiar": f"{record[f'{kind}_familiar'].mean():.0%}",
            "accepted": f"{record[f'{kind}_accepted'].mean():.0%}",
            "median confidence": f"{np.median(record[f'{kind}_confidence']):.2f}",
        }
        for kind, title in STRANGERS.items()
    }
    return pd.DataFrame.from_dict(lines, orient="index")


class FieldSummary(NamedTuple):
    """A study of field collections, over all of them, in per cent.

    ``covered`` counts the intervals that held. ``shares`` is by kind of new image and decision.
    """

    accuracy: float
    covered: int
    shares: dict[tuple[str, str], float]
    right_when_accepted: float


def field_summary(record: Record) -> FieldSummary:
    """Pool the collections."""
    about = record.parameters
    low, high = record["interval"].T
    counts = record["decisions"].sum(axis=0)
    shares = {
        (kind, decision): 100 * count / own.sum()
        for kind, own in zip(about["kinds"], counts, strict=True)
        for decision, count in zip(about["decisions"], own, strict=True)
    }
    accepted = counts[about["kinds"].index("own"), about["decisions"].index("accept")]
    return FieldSummary(
        accuracy=record["accuracy"].mean(),
        covered=int(((low <= record["accuracy"]) & (record["accuracy"] <= high)).sum()),
        shares=shares,
        right_when_accepted=100 * record["accepted_and_right"].sum() / accepted
        if accepted
        else np.nan,
    )


def estimates_table(studies: Mapping[str, Record]) -> pd.DataFrame:
    """What ``evaluate`` said of the collections, beside what was true."""

    def column(record: Record) -> dict[str, str]:
        count = len(record["accuracy"])
        return {
            "accuracy on new photographs": f"{record['accuracy'].mean():.0f}",
            "estimate": f"{record['estimate'].mean():.0f}",
            "estimate, counting files": f"{record['estimate_by_file'].mean():.0f}",
            "intervals that held": f"{field_summary(record).covered} of {count}",
            "every burst found, and no more": f"{record['groups_are_encounters'].sum()} of {count}",
            "misfiled, among the first 8 suspects": (
                f"{record['misfiled_found'].sum()} of {record['misfiled'].sum()}"
            ),
        }

    return pd.DataFrame({title: column(record) for title, record in studies.items()})


def decisions_table(studies: Mapping[str, Record]) -> pd.DataFrame:
    """For each study and each kind of new image, the share that got each decision."""
    lines = {
        f"{name}, {title}": {
            decision: f"{field_summary(record).shares[kind, decision]:.0f}%"
            for decision in record.parameters["decisions"]
        }
        for title, record in studies.items()
        for kind, name in NEW_IMAGES.items()
    }
    return pd.DataFrame.from_dict(lines, orient="index")


def class_size_trials() -> pd.DataFrame:
    """A line for each method, problem and pair of sizes in the benchmark of class sizes."""
    trials = json.loads((shipped() / "book" / "class_sizes.json").read_text())["trials"]
    return pd.DataFrame(
        {
            "method": method,
            "sizes": "{} : {}".format(*trial["sizes"]),
            "large": trial["recalls"][0],
            "small": trial["recalls"][1],
            "confidence": trial["confidence"],
            "is_covered": trial["interval"][0] <= np.mean(trial["recalls"]) <= trial["interval"][1],
        }
        for method, own in trials.items()
        for trial in own
    )


def class_sizes_table() -> pd.DataFrame:
    """The large and the small class's mean recall, by method and by the sizes in training."""
    means = class_size_trials().groupby(["method", "sizes"], sort=False).mean()
    cells = means.apply(lambda line: f"{line['large']:.0f}, {line['small']:.0f}", axis=1)
    return cells.unstack(sort=False).rename_axis(index=None, columns=None)
