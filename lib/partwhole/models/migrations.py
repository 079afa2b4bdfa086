"""Bringing a model file of an earlier format to the present one, a format at a time."""

from collections.abc import Callable
from typing import Any

Header = dict[str, Any]


def _from_1(header: Header) -> Header:
    """Format 2 gives the linear methods one shape, and adds descriptors, nodes and a threshold."""
    state = dict(header["state"])
    if header["method"] == "ommer":
        state |= {"nodes": "maxima", "tempering": 1.0}
    elif header["method"] == "xie":
        layout = dict(state["representation"])
        codebook = layout.pop("codebook")
        state["representation"] = {
            "layout": layout,
            "codebook": codebook,
            "descriptor": "OpponentSIFT",
        }
    elif header["method"] == "beyond":
        reader = dict(state.pop("reader"))
        encoders = [reader.pop("shape"), reader.pop("colour")]
        state["representation"] = reader | {"encoders": encoders}
    return header | {"format": 2, "descriptors": [], "threshold": None, "state": state}


def _from_2(header: Header) -> Header:
    """Format 3 adds the acceptance, offsets for all, the training images' directions and a view."""
    state = {"offsets": None} | header["state"]
    if header["method"] in ("objects", "pretrained"):
        state["known"] = None
    if header["method"] == "pretrained" and "design" not in state["representation"]:
        state["representation"] = state["representation"] | {"view": "centre", "side": 224}
    return header | {"format": 3, "acceptance": None, "state": state}


_STEPS: dict[int, Callable[[Header], Header]] = {1: _from_1, 2: _from_2}


def migrate(header: Header) -> Header:
    """The header in the present format. Its state holds the arrays themselves."""
    while header["format"] in _STEPS:
        header = _STEPS[header["format"]](header)
    return header
