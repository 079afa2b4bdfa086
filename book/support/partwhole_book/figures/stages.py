"""A method's pipeline as a picture, for where the site's diagram in HTML cannot go."""

from functools import partial
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch

from partwhole.plots.style import BLUE, GREY
from partwhole_book.pipelines import Method

_LETTERS_A_LINE = 13


def draw_stages(axis: Axes, method: Method, present: str | None) -> None:
    """A box for each stage, from left to right, with the present one marked."""
    count = len(method.stages)
    for place, (key, stage) in enumerate(method.stages.items()):
        look = {"ec": BLUE, "fc": (BLUE, 0.14), "lw": 2} if key == present else {"ec": GREY}
        box = FancyBboxPatch((place + 0.08, 0.2), 0.84, 0.6, "round,pad=0.02", fc="white")
        box.set(**look)
        axis.add_patch(box)
        write = partial(axis.text, place + 0.5, size=8, ha="center", va="center")
        write(0.68, fill(stage.title, _LETTERS_A_LINE), weight="bold")
        write(0.4, fill(stage.does, _LETTERS_A_LINE))
    axis.plot(range(1, count), [0.5] * (count - 1), ">", color=GREY, markersize=4)
    axis.text(0.06, 0.92, f"From {method.given}", style="italic", va="center")
    axis.text(count - 0.06, 0.08, f"to {method.answer}", style="italic", ha="right", va="center")
    axis.set(xlim=(0, count), ylim=(0, 1))
    axis.set_axis_off()
