"""Sliders over frames that were drawn beforehand, so they need no kernel and no network."""

import json
from collections.abc import Sequence
from html import escape
from typing import TypedDict


class Control(TypedDict):
    """One slider: what it sets, its values as text, and the index at which it starts."""

    label: str
    values: list[str]
    start: int


# A handler in an attribute runs on the site and in a notebook's output alike.
_SHOW_FRAME = """
let frame = 0;
for (const input of this.querySelectorAll('input')) {
  const values = JSON.parse(input.dataset.values);
  frame = frame * values.length + input.valueAsNumber;
  input.nextElementSibling.textContent = values[input.value];
  input.setAttribute('aria-valuetext', values[input.value]);
}
this.querySelector('img').src = JSON.parse(this.dataset.frames)[frame];
"""


def opening_frame(controls: Sequence[Control]) -> int:
    """The frame that shows first. Frames are ordered with the last control changing fastest."""
    frame = 0
    for control in controls:
        frame = frame * len(control["values"]) + control["start"]
    return frame


def _control_html(control: Control) -> str:
    values = control["values"]
    label = escape(control["label"])
    shown = escape(values[control["start"]])
    return (
        f'<label style="display: flex; gap: 0.7em; align-items: center">{label}'
        f'<input type="range" min="0" max="{len(values) - 1}" value="{control["start"]}"'
        f' autocomplete="off" aria-label="{label}" aria-valuetext="{shown}"'
        ' data-lm-suppress-shortcuts="true"'  # or JupyterLab takes the arrow keys
        f' data-values="{escape(json.dumps(values))}">'
        f'<span style="min-width: {max(map(len, values))}ch">{shown}</span></label>'
    )


def slider_html(picture: str, frames: Sequence[str], controls: Sequence[Control]) -> str:
    """``picture``, which is HTML with one image, above sliders that choose that image's address."""
    return (
        '<div class="slider mathjax_ignore tex2jax_ignore"'
        f' data-frames="{escape(json.dumps(list(frames)))}"'
        f' oninput="{escape(" ".join(_SHOW_FRAME.split()))}">'
        f"{picture}{''.join(map(_control_html, controls))}</div>"
    )
