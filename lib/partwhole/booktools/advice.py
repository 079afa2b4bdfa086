"""The studies of marks and of strangers, as tables."""

import numpy as np
import pandas as pd

from partwhole.booktools.searches import held_out_gain
from partwhole.experiments.records import Record, class_mean

FOUND_OVERLAP = 0.5  # of the union of a found box and the true one
STRANGERS = {
    "own": "its own species, held out",
    "unseen": "other species",
    "objects": "Caltech-101's objects",
}


def marks_table(record: Record) -> pd.DataFrame:
    """For each count of marked images, the accuracy, and what it lacks of that with all marked."""
    about = record.about["parameters"]
    labels = record.used_labels
    lines = [
        {
            "marked in all": count,
            "a species": f"{count / about['species']:.2g}",
            "boxes found": f"{np.mean(record['overlaps'][index] > FOUND_OVERLAP):.0%}",
            "accuracy": f"{class_mean(labels, record['held_out'][index]):.1f}",
            "against all": str(held_out_gain(record, index, -1)),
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
            "median confidence": f"{np.median(record[f'{kind}_confidence']):.2f}",
        }
        for kind, title in STRANGERS.items()
    }
    return pd.DataFrame.from_dict(lines, orient="index")
