"""Why a model gave its answer, as one picture."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from partwhole.core.files import atomic_write
from partwhole.data.plots import PLOT_METADATA
from partwhole.models.explanations import CompositionExplanation, Explanation, RegionExplanation
from partwhole.plots.compositions import draw_curves, draw_points, draw_shifts, draw_tree
from partwhole.plots.regions import draw_numbered_regions, part_colour
from partwhole.plots.style import RED, panels, picture

LONGEST_NAME = 36  # letters
INCHES_A_BAR = 0.19
UNVEILED = 0.6  # how much of the photograph is restored between the regions


def _compositions(found: CompositionExplanation, title: str) -> Figure:
    figure, (base, tree, centre) = panels(3, height=3.2, width_ratios=[1, 1.6, 1])
    picture(base, found.image, "curves and seeds", fade=0.5)
    draw_curves(base, found.curves, width=2)
    draw_points(base, found.seeds, "black", 90, "*")
    draw_tree(tree, found.tree)
    tree.set_title("log-odds; local maxima are filled")
    picture(centre, found.image, "the voters and centre", fade=0.3)
    draw_shifts(centre, found.positions, found.weights, found.centre)
    figure.suptitle(f"{title}: {found.label} ({found.confidence:.0%})")
    return figure


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 2]} …"


def _regions(found: RegionExplanation, title: str) -> Figure:
    height = max(3.2, 1 + INCHES_A_BAR * len(found.names))
    figure, (photograph, bars) = panels(2, height=height, width_ratios=[1.6, 1])
    draw_numbered_regions(photograph, found.image, found.regions)
    photograph.imshow(np.dstack([found.image / 255, UNVEILED * (found.regions == 0)]))
    if found.box is not None:
        top, left, box_height, box_width = found.box
        photograph.add_patch(Rectangle((left, top), box_width, box_height, fill=False, color=RED))
    numbers = np.arange(1, len(found.names) + 1)
    shown = np.isin(numbers, found.regions)
    colours = [
        part_colour(int(n)) if drawn else "0.6" for n, drawn in zip(numbers, shown, strict=True)
    ]
    names = [
        f"{_shortened(name)} ({number})" if drawn else _shortened(name)
        for name, number, drawn in zip(found.names, numbers, shown, strict=True)
    ]
    bars.barh(numbers, found.leads, color=colours)
    bars.axvline(0, color="black", lw=0.8)
    bars.set_yticks(numbers, names)
    bars.invert_yaxis()
    bars.set_xlabel(f"score; the bars add up\nto the lead of {found.leads.sum():.2f}")
    figure.suptitle(f"{title}: {found.label}, ahead of {found.runner_up}")
    return figure


def draw_explanation(found: Explanation, title: str) -> Figure:
    """The curves, the tree and the centre; or the regions, and what each adds to the lead."""
    if isinstance(found, RegionExplanation):
        return _regions(found, title)
    return _compositions(found, title)


def save_explanation(found: Explanation, title: str, path: Path) -> None:
    """Write the drawing as a PNG file, marked so that no command takes it for a photograph."""
    with atomic_write(path) as stream, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a script that the font lacks shows as boxes
        draw_explanation(found, title).savefig(stream, format="png", metadata=PLOT_METADATA)
