"""Checks for "Learning the structure"."""

from collections.abc import Iterable, Sequence

from partwhole.core.arrays import Floats
from partwhole.xie.structure import agglomerate, group_cost
from partwhole_book.checks import demand, exercise, expect, expect_function


@exercise(
    "at_two", hint="How large can a distance of eq. 15 be? Then count the candidates of eq. 17."
)
def everything_passes(at_two: int) -> None:
    mistakes = {
        "That counts every set. A group has at least two members.": 2**15,
        "A single part is no group.": 2**15 - 1,
        "The empty set is no group either.": 2**15 - 15,
        "Those are only the pairs. A group may have any size from 2 to 15.": 105,
    }
    expect(at_two, 2**15 - 1 - 15, mistakes)


@exercise(
    "enlarged",
    hint="Turn the old cost back into a sum, add the new pairs, and count the pairs again.",
)
def one_more(enlarged: object) -> None:
    by_parts = "That is a mean over the parts. The cost is a mean over the pairs."
    expect_function(
        enlarged,
        lambda size, old, new: ((size - 1) * old + 2 * new) / (size + 1),
        cases=[(2, 0.8, 1.8), (7, 0.5, 1.5), (4, 1.0, 0.2)],
        mistakes={by_parts: lambda size, old, new: (size * old + new) / (size + 1)},
    )


@exercise(
    "company",
    hint="Add parts that are close to each other, so that their pairs outvote the bad ones.",
)
def good_company(company: Iterable[str | int], names: Sequence[str], distances: Floats) -> str:
    index: dict[str | int, int] = {key: k for k, name in enumerate(names) for key in (name, k)}
    given = [part.lower() if isinstance(part, str) else part for part in company]
    demand(set(given) <= set(index), "Give a list of entries of `names`, or of their indices.")
    group = sorted({index[part] for part in given})
    demand({index["beak"], index["tail"]} <= set(group), "It must hold the beak and the tail.")
    cost = group_cost(distances, group)
    demand(cost <= 1, f"That group costs {cost:.2f}. Add parts that are close to each other.")
    return f"It costs {cost:.2f}."


@exercise(
    "prediction", "by_place", hint="Call `agglomerate` on `geometry`, and ask for six groups."
)
def geometry_alone(
    prediction: str, by_place: object, geometry: Floats, names: Sequence[str]
) -> None:
    groups = set(map(frozenset, agglomerate(geometry, 6)))
    expect(by_place, groups, names=names)
    eyes = frozenset(names.index(name) for name in ("left eye", "right eye"))
    expect(prediction, eyes in groups, hint="Is any of your six groups just the two eyes?")
