"""The searches behind our own methods' designs, as tables."""

import pandas as pd

from partwhole_book.experiments.records import Record
from partwhole_book.experiments.statistics import Difference, answers_difference

RUNGS = {
    "plain": "Fisher vectors of shape",
    "root": "+ power normalisation",
    "scales": "+ three scales",
    "mirror": "+ ignoring a mirror",
    "colour": "+ colour",
}


def held_out_gain(record: Record, first: int, second: int) -> Difference:
    """One trial of a search or a study minus another, paired over the classes."""
    answers = record["held_out"]
    return answers_difference(record.used_labels, answers[first], answers[second])


def ladder_table(record: Record) -> pd.DataFrame:
    """Each rung of the birds' ladder, with its gain over the rung before."""
    rows = {
        RUNGS[trial["step"]]: {
            "held-out accuracy": f"{trial['accuracy']:.1f}",
            "gain": str(held_out_gain(record, number, number - 1)) if number else "",
        }
        for number, trial in enumerate(record.about["parameters"]["trials"])
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def simplification_table(record: Record) -> pd.DataFrame:
    """Each trial of the objects' search, with its gain over the first design, and its fate."""
    first, *others = record.about["parameters"]["trials"]
    rows = {first["step"]: [f"{first['accuracy']:.1f}", "", ""]}
    for number, trial in enumerate(others, 1):
        gain = str(held_out_gain(record, number, 0))
        rows[trial["step"]] = [
            f"{trial['accuracy']:.1f}",
            gain,
            "yes" if trial["accepted"] else "no",
        ]
    columns = ["held-out accuracy", "against the first", "accepted"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)
