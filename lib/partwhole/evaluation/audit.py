"""The audit of a user's collection: its copies, its encounters, and what lies in two classes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partwhole.core.arrays import Ints
from partwhole.data.photographs import Photograph
from partwhole.evaluation.reading import Read
from partwhole.learning.groups import renumber
from partwhole.models.encounters import find_encounters, is_unstated, join_groups, with_stated

MOST_NAMED = 10  # in the notes on the terminal


@dataclass(frozen=True)
class Audit:
    """What the pixels alone show of a collection.

    ``copies`` pairs each file that is left out with the one of its class that it equals. Each of
    ``crossed`` is a set of copies or near copies that do not all have one class.
    """

    files: int
    groups: int
    copies: list[tuple[Photograph, Photograph]]
    crossed: list[list[Photograph]]

    @property
    def summary(self) -> str:
        """Such as "100 files, 40 independent"."""
        copies = f"; exact copies, left out: {len(self.copies)}" if self.copies else ""
        return f"{self.files} files, {self.groups} independent{copies}"

    @property
    def warnings(self) -> list[str]:
        """A line for each picture that has two labels."""
        names = [" and ".join(photo.name for photo in each) for each in self.crossed]
        lines = [f"one picture lies in different classes: {each}" for each in names[:MOST_NAMED]]
        more = len(names) - MOST_NAMED
        return lines + [f"and so do {more} more pictures"] * (more > 0)


def _originals(read: Sequence[Read], labels: Ints) -> list[int]:
    """For each image, the copy that stands for all. Annotations decide, and then a short name."""
    alike = defaultdict(list)
    for index, each in enumerate(read):
        alike[each.pixel_digest, labels[index]].append(index)

    def preference(index: int) -> tuple[bool, bool, int]:
        photo = read[index].photo
        return not photo.has_points, photo.annotation is None, len(photo.name)

    originals = {key: min(indices, key=preference) for key, indices in alike.items()}
    return [originals[each.pixel_digest, label] for each, label in zip(read, labels, strict=True)]


def audit_collection(
    read: Sequence[Read], labels: Ints, stated: Sequence[str] | None
) -> tuple[Ints, Ints, Audit]:
    """The images that are no copy, their groups, and the audit.

    ``stated`` groups take the place of the search for near copies, though not for equal pixels.
    """
    originals = _originals(read, labels)
    kept = np.unique(originals)
    identical = renumber([each.pixel_digest for each in read])
    own_groups = [None] * len(read) if stated is None else stated
    found = identical
    if any(map(is_unstated, own_groups)):
        encounters = find_encounters([read[index].sketch for index in kept], labels[kept])
        found = join_groups(identical, encounters[np.searchsorted(kept, originals)])
    groups = renumber(join_groups(identical, with_stated(found, own_groups))[kept])

    members = defaultdict(list)
    for index in kept:
        members[found[index]].append(index)
    crossed = [
        [read[i].photo for i in own] for own in members.values() if len(set(labels[own])) > 1
    ]
    copies = [(read[i].photo, read[own].photo) for i, own in enumerate(originals) if i != own]
    return kept, groups, Audit(len(read), int(groups.max()) + 1, copies, crossed)
