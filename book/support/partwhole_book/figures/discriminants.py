"""Samples in the plane, their projections and their posteriors."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from partwhole.core.arrays import Floats, Ints
from partwhole.plots.style import PALETTE

MARKERS = "os^"
GROUND_OPACITY = 0.5


def draw_classes(axis: Axes, samples: Floats, labels: Ints, size: float = 18) -> None:
    """Samples (n, 2) of up to three classes, each with its own colour and marker."""
    for label in np.unique(labels):
        x, y = samples[labels == label].T
        dots = axis.scatter(x, y, size, PALETTE[label], marker=MARKERS[label], zorder=3)
        dots.set(edgecolor="black", linewidth=0.5, label=f"class {label}")


def draw_projection(axis: Axes, samples: Floats, labels: Ints, direction: Floats) -> None:
    """The samples, each joined to its foot on the line along a unit vector."""
    axis.axline((0, 0), tuple(direction), color="black", lw=1)
    for sample, label in zip(samples, labels, strict=True):
        foot = (sample @ direction) * direction
        x, y = np.column_stack([sample, foot])
        axis.plot(x, y, ":o", color=PALETTE[label], lw=1, ms=3)
    draw_classes(axis, samples, labels, size=45)
    axis.set(aspect="equal")


def draw_posterior(axis: Axes, ticks: Floats, posterior: Floats) -> None:
    """The best class's colour on a square grid, the paler the closer the second class comes.

    ``posterior`` has a row for each point of the grid, in the order of ``np.meshgrid``.
    """
    ranked = np.sort(posterior, axis=1)
    ground = to_rgba_array(PALETTE)[posterior.argmax(axis=1)]
    ground[:, 3] = GROUND_OPACITY * (ranked[:, -1] - ranked[:, -2])
    extent = (ticks[0], ticks[-1], ticks[0], ticks[-1])
    pixels = ground.reshape(len(ticks), len(ticks), 4)
    axis.imshow(pixels, extent=extent, origin="lower", interpolation="bilinear")
    axis.set(xticks=[], yticks=[])
    axis.spines[:].set(visible=True, color="0.8")
