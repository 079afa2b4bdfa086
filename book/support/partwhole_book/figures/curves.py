"""The geometry of bottom-up grouping."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Arc

from partwhole.core.arrays import Floats
from partwhole.plots.style import BLUE, ORANGE, RED

ARC_RADIUS = 26  # of the mark in an angle, in the curves' pixels
TANGENT_LENGTH = 42


def _heading(vector: Floats) -> float:
    """The direction of an (x, y) vector, in degrees."""
    return float(np.degrees(np.arctan2(vector[1], vector[0])))


def _towards(degrees: float, length: float) -> Floats:
    return length * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def _draw_angle(axis: Axes, end: Floats, inner: Floats, other: Floats, label: str) -> None:
    """The tangent at one end, and its angle with the gap. The label lies on the bisector."""
    gap = _heading(other - end)
    turn = (_heading(end - inner) - gap + 180) % 360 - 180
    tip = end + _towards(gap + turn, TANGENT_LENGTH)
    axis.annotate("", tuple(tip), tuple(end), arrowprops={"arrowstyle": "->", "shrinkA": 0})
    axis.update_datalim([tip])
    low, high = sorted([gap, gap + turn])
    diameter = 2 * ARC_RADIUS
    axis.add_patch(Arc(tuple(end), diameter, diameter, theta1=low, theta2=high, color=RED))
    x, y = end + _towards(gap + turn / 2, 1.35 * ARC_RADIUS)
    axis.text(x, y, label, ha="center", va="center", color=RED, size=13, parse_math=True)


def draw_angles(axis: Axes, first: Floats, second: Floats) -> None:
    """Figure 3: the gap from the end of one curve to the start of another, and the two alphas."""
    first, second = first[:, ::-1], second[:, ::-1]  # x and y
    axis.plot(*np.array([first[-1], second[0]]).T, ":", color="black")
    for curve, other, name, colour, label_offset in (
        (first[::-1], second[0], "m", BLUE, (-24, 6)),
        (second, first[-1], "n", ORANGE, (6, 8)),
    ):
        axis.plot(*curve.T, color=colour, lw=2.5)
        _draw_angle(axis, curve[0], curve[1], other, rf"$\alpha_{name}$")
        axis.annotate(
            rf"$\gamma_{name}$",
            tuple(curve[len(curve) // 2]),
            label_offset,
            textcoords="offset points",
            size=13,
            parse_math=True,
        )
    axis.set(aspect="equal")
    axis.yaxis.set_inverted(True)
    axis.axis("off")
