"""The rows that use a pretrained network, and so outside data."""

from functools import partial

from partwhole.pretrained.classifier import PretrainedClassifier
from partwhole.pretrained.guided import Design
from partwhole_book.experiments.ours.field import try_collections
from partwhole_book.experiments.pretrained.birds import compare_poolings, vary_teachers
from partwhole_book.experiments.pretrained.controls import FixedPlacesClassifier
from partwhole_book.experiments.pretrained.objects import compare_compositions
from partwhole_book.experiments.pretrained.protocol import Capped, FewAndAll
from partwhole_book.experiments.pretrained.selection import select_design, select_view
from partwhole_book.experiments.run import Protocol, Row
from partwhole_book.experiments.splits import SIDE_SPLITS, caltech_splits, fixed_split

GUIDED = FewAndAll(fixed_split, marks=True)
OBJECTS = Capped(FewAndAll(partial(caltech_splits, count=SIDE_SPLITS)))


def _row(name: str, data: str, protocol: Protocol, group: str, design: Design | None = None) -> Row:
    return Row(f"pretrained.{name}", data, protocol, PretrainedClassifier(variant=design), group)


PRETRAINED_ROWS = [
    _row("cub.nothing.plain", "cub", FewAndAll(fixed_split), "birds"),
    _row("cub.nothing", "cub", GUIDED, "birds"),
    _row("cub.nothing.object", "cub", GUIDED, "birds", Design(close_weight=0, parts_weight=0)),
    _row("caltech.plain", "caltech101", OBJECTS, "objects"),
    _row("study.parts", "cub", compare_poolings, "studies"),
    _row("study.finder", "cub", vary_teachers, "studies"),
    _row("study.centred", "caltech101", Capped(partial(compare_compositions, False)), "studies"),
    _row("study.moved", "caltech101", Capped(partial(compare_compositions, True)), "studies"),
    _row("advice.field", "cub", try_collections, "advice"),
    _row("selection.view", "cub", select_view, "selection"),
    _row("selection", "cub", select_design, "selection"),
    _row("selection.fixed", "cub", select_design, "selection")._replace(
        estimator=FixedPlacesClassifier()
    ),
]
