"""Telling the pictures that ``predict --explain`` drew from a user's photographs."""

from pathlib import Path

from PIL import PngImagePlugin

PLOT_METADATA = {"Software": "partwhole explanation"}


def is_own_plot(path: Path) -> bool:
    """Whether it is a PNG file that was saved with ``PLOT_METADATA``. No pixel is decoded."""
    if path.suffix.lower() != ".png" or not path.is_file():
        return False
    try:
        with PngImagePlugin.PngImageFile(path) as opened:
            return PLOT_METADATA.items() <= opened.info.items()
    except (OSError, SyntaxError, ValueError):
        return False  # reading it as a photograph will name the cause
