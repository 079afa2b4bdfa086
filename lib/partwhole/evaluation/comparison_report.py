"""The report of ``partwhole compare``."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from partwhole.evaluation.advice import Request
from partwhole.evaluation.audit import Audit
from partwhole.evaluation.comparison import Compared
from partwhole.evaluation.pages import Report, figure_address
from partwhole.plots.gains import draw_intervals

REPORT = Report("compare", {"gains.csv": ("name", "accuracy", "gain", "low", "high")})
_PLOT_INCHES = (4.6, 2.4)


def write_report(folder: Path, lines: Sequence[Compared], request: Request, audit: Audit) -> Path:
    """Write the page and the table. Returns the page's path."""
    gains = {line.name: (line.gain, *line.gain_interval) for line in lines[1:]}
    figure = Figure(figsize=_PLOT_INCHES, layout="constrained", facecolor="white")
    draw_intervals(figure.subplots(), gains)
    rows = [
        [name, *(round(number, 2) for number in (accuracy, gain, *interval))]
        for name, accuracy, gain, interval in lines
    ]
    values = {"lines": lines, "request": request, "audit": audit, "plot": figure_address(figure)}
    return REPORT.write(folder, {"gains.csv": rows}, **values)
