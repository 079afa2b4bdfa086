"""Published accuracies without a neural network, to set beside our own methods'."""

import pandas as pd

from partwhole_book.places import shipped


def rivals(data_set: str, given: str) -> pd.DataFrame:
    """The rows of book/rivals.csv for one data set and one kind of test input, the best first."""
    frame = pd.read_csv(shipped() / "book" / "rivals.csv")
    chosen = frame[(frame["data_set"] == data_set) & (frame["given_at_test"] == given)]
    return chosen.sort_values("accuracy", ascending=False)


def rival_list(data_set: str, given: str) -> str:
    """The same rows as a Markdown list, which reads better on a phone than a table of words."""
    item = "- **{accuracy}**, by {authors}. {method}. Protocol: {protocol}. *Source: {how_known}.*"
    return "\n".join(item.format(**row) for _, row in rivals(data_set, given).iterrows())
