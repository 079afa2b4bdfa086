"""Phrases on a made-up grid and on photographs, and what they do to distances."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from partwhole.core.arrays import Floats, Ints
from partwhole.plots.style import RED, picture
from partwhole.xie.pooling import phrase_neighbours
from partwhole_book.figures.xie import draw_phrase

_MARKERS = "os^v"


def draw_word_grid(axis: Axes, words: Ints, title: str) -> None:
    """A grid of patches that are each the word A (0) or B (1)."""
    picture(axis, words, title, cmap=ListedColormap(["0.93", RED]), vmin=0, vmax=1)
    for (row, column), word in np.ndenumerate(words):
        ink = "white" if word else "black"
        axis.text(column, row, "AB"[word], ha="center", va="center", color=ink)


def draw_middle_phrase(axis: Axes, places: Ints, order: int = 20) -> None:
    """The phrase nearest the middle of a region whose descriptors lie at these places."""
    if len(places):
        middle = abs(places - places.mean(axis=0)).sum(axis=1).argmin()
        draw_phrase(axis, places[middle], places[phrase_neighbours(places, order)[middle]])


def draw_rises(axis: Axes, rises: Mapping[str, Floats], names: Sequence[str], title: str) -> None:
    """For up to four kinds of pair, the change of each part's discriminativity."""
    for (kind, rise), marker in zip(rises.items(), _MARKERS, strict=False):
        axis.plot(rise, names, marker, ms=4.5, label=kind)
    axis.axvline(0, color="black", lw=0.8)
    axis.grid(axis="y", color="0.93")
    axis.set(title=title, xlabel="eq. 25 minus eq. 24", ylim=(len(names) - 0.5, -0.5))
