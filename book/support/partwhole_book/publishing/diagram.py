"""A method's pipeline as HTML: a row of stages, which becomes a column on a phone."""

from html import escape

from partwhole_book.pipelines import METHODS, Stage

_BIRD = "M4 30l13-8q6-9 20-8q2-9 10-8q5 1 6 5l5 2-6 2q0 17-19 17q-8 0-14-4z"
_BIRD_POINTS = [(47, 12), (31, 22), (13, 26)]
_STAR = "M30 20L10 9M30 20L50 7M30 20L14 34M30 20L49 31"

# Each stage's sketch, in a box of 60 by 40: an SVG path, and dots.
_SKETCHES: dict[str, tuple[str, list[tuple[int, int]]]] = {
    "patches": ("M8 3h44v33H8zM19 3v33M30 3v33M41 3v33M8 14h44M8 25h44", [(36, 20)]),
    "classifier": ("M6 36h48M11 36v-7h8v7M26 36V5h8v31M41 36V23h8v13", []),
    "curves": ("M5 33Q10 4 34 7M24 34Q40 36 44 22T56 8", []),
    "base": ("M5 34Q24-8 55 26M7 19h10v10H7zM23 7h10v10H23zM41 14h10v10H41z", []),
    "tree": (
        "M9 34V22h14v12M37 34V17h14v17M16 22V6h28v11",
        [(9, 34), (23, 34), (37, 34), (51, 34)],
    ),
    "shape": (_STAR, [(10, 9), (50, 7), (14, 34), (49, 31)]),
    "words": ("M27 21L13 10M27 21L41 9M27 21L33 34", [(13, 10), (41, 9), (33, 34), (55, 26)]),
    "foreground": (_BIRD, []),
    "distances": ("M21 12a11 11 0 010 16M29 6a20 20 0 010 28M40 2v36M44 11v18", [(13, 20)]),
    "regions": (_BIRD + "M37 14l13 9M21 18l2 12", _BIRD_POINTS),
    "groups": ("M14 11h14a9 9 0 010 18H14a9 9 0 010-18z", [(14, 20), (28, 20), (50, 20)]),
    "phrases": ("M30 3a17 17 0 100 34a17 17 0 100-34", [(30, 20), (21, 14), (39, 15), (32, 30)]),
    "svm": ("M16 38L44 2", [(9, 22), (15, 8), (26, 11), (35, 31), (45, 18), (51, 32)]),
    "box": (_BIRD + "M2 3h57v32H2z", []),
    "parts": (_BIRD, _BIRD_POINTS),
    "fisher": ("M4 24a17 11 0 1034 0a17 11 0 10-34 0M21 24L49 9M41 8l8 1-4 7", [(21, 24)]),
    "descriptors": ("M3 25h10v10H3zM17 19h16v16H17zM37 13h22v22H37z", []),
    "centre": ("M8 3h44v33H8zM23 3v33M37 3v33M8 14h44M8 25h44", [(30, 20)]),
    "tokens": (
        "M3 8h24v24H3zM15 8v24M3 20h24M32 20h11M39 16l4 4-4 4",
        [(52, 9), (52, 20), (52, 31)],
    ),
    "finder": (_BIRD + "M37 2h21v19H37z", []),
    "pooling": ("M9 8L30 33M23 8l7 25M37 8l-7 25M51 8L30 33", [(9, 8), (23, 8), (37, 8), (51, 8)]),
}


def _stage_html(key: str, stage: Stage, present: bool) -> str:
    path, dots = _SKETCHES[key]
    circles = "".join(f'<circle cx="{x}" cy="{y}" r="2.6"/>' for x, y in dots)
    sketch = f'<svg viewBox="0 0 60 40" aria-hidden="true"><path d="{path}"/>{circles}</svg>'
    marking = ' aria-current="step"' if present else ""
    return (
        f'<li{marking}><a href="{stage.chapter}.html">{sketch}'
        f"<b>{escape(stage.title)}</b> <span>{escape(stage.does)}</span></a></li>"
    )


def diagram_html(method: str, present: str | None) -> str:
    """The stages between what is given and the answer. Each links to its chapter."""
    described = METHODS[method]
    stages = (_stage_html(key, stage, key == present) for key, stage in described.stages.items())
    return (
        f'<div class="pipeline"><p>From {described.given}</p><ol>{"".join(stages)}</ol>'
        f"<p>to {described.answer}</p></div>"
    )
