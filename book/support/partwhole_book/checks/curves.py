"""Checks for "From edges to curves"."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ellipe

from partwhole_book.checks import exercise, expect, expect_function


@exercise("square", "kept_whole", hint="Put the area and the perimeter of a unit square in eq. 2.")
def a_square(square: float, kept_whole: bool) -> None:
    mistakes = {
        "That is the simplicity of eq. 3. The circularity is eq. 2.": np.pi / 4 - 0.5,
        "The length is squared.": np.pi,
    }
    expect(square, np.pi / 4, mistakes)
    expect(kept_whole, False, hint="The threshold of 0.4 applies to eq. 3, not to eq. 2.")


def _segment_zeta(t: float) -> float:
    return float(2 * np.pi * (t - np.sin(t)) / (t + 2 * np.sin(t / 2)) ** 2)


@exercise(
    "arc_zeta",
    "valley",
    hint="The area is a sector less a triangle. The length is the arc's and the chord's.",
)
def the_valley(arc_zeta: object, valley: float) -> None:
    expect_function(
        arc_zeta,
        _segment_zeta,
        cases=[0.5, 2.0, 4.5],
        mistakes={
            "That is eq. 2 as printed. Add the chord to the length.": (
                lambda t: 2 * np.pi * (t - np.sin(t)) / t**2
            ),
            "That is the whole sector's area. Take away the triangle at the centre.": (
                lambda t: 2 * np.pi * t / (t + 2 * np.sin(t / 2)) ** 2
            ),
        },
    )
    radians = brentq(lambda t: _segment_zeta(t) - 0.5, 0.1, 6)
    mistakes = {"Give the angle in degrees.": radians}
    hint = "Find where your function passes one half."
    expect(valley, np.degrees(radians), mistakes, hint=hint, within=0.75)


@exercise(
    "longest_dash",
    "order_matters",
    hint="Only the clause on the gap can fail. A union's length includes its bridge.",
)
def dashes(longest_dash: float, order_matters: bool) -> None:
    mistakes = {
        "A union goes back into the queue, and being longer it may cross a wider gap.": 90,
        "The bridges across the gaps are part of the curve.": 140,
    }
    expect(longest_dash, 200, mistakes)
    expect(order_matters, True, hint="What happens to a head that finds no partner?")


@exercise("prediction", "squashed", hint="Call `simplicity` on the squashed circle.")
def a_wheel(prediction: str, squashed: float) -> None:
    perimeter = 4 * ellipe(1 - 0.5**2)
    circularity = 4 * np.pi * (np.pi / 2) / perimeter**2
    mistakes = {"That is the circularity. Eq. 3 turns it into the simplicity.": circularity}
    expect(squashed, circularity - 0.5, mistakes, within=0.005)
    expect(prediction, "cut", hint="Compare what you measured with the threshold of 0.4.")
