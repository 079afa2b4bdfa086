"""The rows of our own methods."""

from dataclasses import replace
from functools import partial
from typing import Any

from partwhole.core.specimen import bare
from partwhole.fisher_grid import representation as objects
from partwhole.fisher_grid.classifier import ObjectClassifier
from partwhole.part_finding import representation as birds
from partwhole.part_finding.classifier import FindingVariant, PartFindingClassifier
from partwhole_book.experiments.ours.advice import show_strangers, vary_marks
from partwhole_book.experiments.ours.field import try_collections
from partwhole_book.experiments.ours.first_design import FIRST_DESIGN, ComposedClassifier
from partwhole_book.experiments.ours.notes import (
    MeanPoseClassifier,
    as_own_box,
    bird_notes,
    with_box,
)
from partwhole_book.experiments.ours.objects import score_design
from partwhole_book.experiments.ours.selection import climb_ladder, select_objects
from partwhole_book.experiments.refit import Refit, as_annotated
from partwhole_book.experiments.run import Row
from partwhole_book.experiments.splits import fixed_split

UNTURNED = replace(birds.SHAPE, turn=False)
ONE_SCALE = replace(UNTURNED, scales=UNTURNED.scales[1:2])
TWO_CHANNELS = (objects.SHAPE, objects.COLOUR)
LADDER = {
    "plain": FindingVariant([ONE_SCALE], power=False),
    "root": FindingVariant([ONE_SCALE]),
    "scales": FindingVariant([UNTURNED]),
    "mirror": FindingVariant([birds.SHAPE]),
}
WHOLE_LADDER = LADDER | {"colour": FindingVariant([birds.SHAPE, birds.COLOUR])}


def _birds(name: str, show: Any = as_annotated, **variant: Any) -> Row:
    estimator = PartFindingClassifier(variant=FindingVariant(**variant) if variant else None)
    return Row(f"ours.cub.{name}", "cub", Refit(fixed_split, bird_notes, show), estimator, "birds")


def _objects(name: str, **changes: Any) -> Row:
    """The first design, which has the compositions, or a change to it."""
    estimator = ComposedClassifier(variant=replace(FIRST_DESIGN, **changes))
    return Row(f"ours.{name}", "caltech101", score_design, estimator, "objects")


OUR_ROWS = [
    _birds("parts"),
    _birds("box", with_box),
    _birds("nothing", bare),
    _birds("nothing.no_finder", as_own_box),
    _birds("box.mean_pose", with_box)._replace(estimator=MeanPoseClassifier()),
    *(_birds(f"parts.{step}", **vars(design)) for step, design in LADDER.items()),
    Row("ours.caltech.default", "caltech101", score_design, ObjectClassifier(), "objects"),
    _objects("caltech"),
    _objects(
        "caltech.one_scale",
        channels=[replace(objects.SHAPE, scales=objects.SHAPE.scales[:1])],
        terms=["whole"],
    ),
    _objects("caltech.scales", channels=[objects.SHAPE], terms=["whole"]),
    _objects("caltech.features", channels=TWO_CHANNELS, terms=["whole"]),
    _objects("caltech.leaves", channels=TWO_CHANNELS, terms=["whole", "leaves"]),
    _objects("caltech.patches", channels=TWO_CHANNELS),
    _objects("caltech.unsigned", channels=[objects.SHAPE, objects.UNSIGNED, objects.COLOUR]),
    _objects("caltech.no_shifts", terms=["whole"]),
    _objects("caltech.no_leaves", terms=["patches", "whole"]),
    _objects("caltech.grid", terms=["grid", "whole"]),
    Row(
        "ours.selection.birds",
        "cub",
        partial(climb_ladder, WHOLE_LADDER),
        PartFindingClassifier(),
        "selection",
    ),
    Row("ours.selection.objects", "caltech101", select_objects, ObjectClassifier(), "selection"),
    Row("ours.advice.marks", "cub", vary_marks, PartFindingClassifier(), "advice"),
    Row("ours.advice.field", "cub", try_collections, ObjectClassifier(), "advice"),
    Row("ours.advice.strangers", "cub", show_strangers, PartFindingClassifier(), "advice"),
]
