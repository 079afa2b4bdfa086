"""Which images are one encounter: copies, near copies, and the frames of a burst."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import DisjointSet

from partwhole.core.arrays import Ints
from partwhole.core.errors import InputError
from partwhole.core.parallel import map_images, map_threads, spans
from partwhole.features.copies import Likeness, Sketch, likeness, sketch
from partwhole.learning.groups import renumber

NEIGHBOURS = 5  # by layout, and as many by palette, with which an image is aligned
MOST_OF_A_CLASS = 0.75  # a scene that holds a larger share of a class is a fixed setting
_RANKED_AT_ONCE = 256  # images
_LABEL = "finding near copies"

Pair = tuple[int, int]


def _numbers(sets: DisjointSet, members: Sequence[int]) -> Ints:
    return np.array([sets[member] for member in members])


def _candidates(sketches: Sequence[Sketch], members: Ints, asking: Ints, sets: Ints) -> list[Pair]:
    """Each asking member with its nearest ones in other sets. Both are places in ``members``."""
    pairs = set()
    for kind in ("layout", "palette"):
        vectors = np.array([getattr(sketches[member], kind) for member in members])
        for rows in (asking[span] for span in spans(len(asking), _RANKED_AT_ONCE)):
            distances = np.where(sets[rows, None] == sets, np.inf, -vectors[rows] @ vectors.T)
            for row, own in zip(rows, distances, strict=True):
                nearest = np.argsort(own, kind="stable")[:NEIGHBOURS]
                others = members[nearest[np.isfinite(own[nearest])]]
                pairs |= {(min(members[row], other), max(members[row], other)) for other in others}
    return sorted(pairs)


def _connect(
    sketches: Sequence[Sketch],
    members: Ints,
    compare: Callable[[Pair], Likeness],
    least: Likeness,
    label: str | None = None,
) -> list[Ints]:
    """The sets that chains of such likeness join. A set that has grown looks farther afield."""
    sets = DisjointSet(members.tolist())
    asking = np.arange(len(members))
    while len(asking):
        pairs = _candidates(sketches, members, asking, _numbers(sets, members.tolist()))
        found = map_threads(compare, pairs, label)
        label = None
        joined = [pair for pair, each in zip(pairs, found, strict=True) if each >= least]
        for pair in joined:
            sets.merge(*pair)
        asking = np.flatnonzero(np.isin(members, joined))
    return [np.array(sorted(subset)) for subset in sets.subsets()]


def _is_setting(scene: Ints, labels: Ints) -> bool:
    """Whether it is a studio's or a fixed camera's background, and so no sign of one encounter."""
    classes = np.unique(labels[scene])
    return len(classes) > 1 or len(scene) > MOST_OF_A_CLASS * (labels == classes[0]).sum()


def find_encounters(sketches: Sequence[Sketch], labels: Ints) -> Ints:
    """A number for each image. One scene has one number, but in a fixed setting only copies do."""

    @cache
    def compare(pair: Pair) -> Likeness:
        return likeness(sketches[pair[0]], sketches[pair[1]])

    numbers = np.arange(len(sketches))
    for scene in _connect(sketches, numbers.copy(), compare, Likeness.SAME_SCENE, _LABEL):
        is_setting = _is_setting(scene, labels)
        for group in _connect(sketches, scene, compare, Likeness.COPY) if is_setting else [scene]:
            numbers[group] = group[0]
    return renumber(numbers)


def is_unstated(group: Any) -> bool:
    """Whether it stands for no group: None, an empty text, or NaN."""
    return group is None or str(group) in ("", "nan", "<NA>")


def join_groups(first: Ints, second: Ints) -> Ints:
    """The smallest groups that keep together whatever either numbering does."""
    sets = DisjointSet(range(len(first)))
    for numbers in (first, second):
        _, leaders, members = np.unique(numbers, return_index=True, return_inverse=True)
        for image, leader in enumerate(leaders[members].tolist()):
            sets.merge(image, leader)
    return renumber(_numbers(sets, range(len(first))))


def with_stated(found: Ints, stated: Sequence[Any]) -> Ints:
    """The stated groups. An image with none stays with all that it was found to belong with."""
    alone = -1 - np.arange(len(found))
    is_open = np.array(list(map(is_unstated, stated)))
    by_statement = np.where(is_open, alone, renumber(list(map(str, stated))))
    by_pixels = np.where(np.isin(found, found[is_open]), found, alone)
    return join_groups(by_statement, by_pixels)


def group_images(images: Sequence[ArrayLike], labels: Ints, groups: ArrayLike | None) -> Ints:
    """Each image's group: as stated, or else as found from the pixels."""
    stated = np.full(len(images), None) if groups is None else np.asarray(groups, object)
    if stated.shape != (len(images),):
        raise InputError(f"groups must have an entry for each of the {len(images)} images")
    found: Ints = np.arange(len(images))
    if any(map(is_unstated, stated)):
        found = find_encounters(map_images(sketch, images, label="reading images"), labels)
    return with_stated(found, stated.tolist())
