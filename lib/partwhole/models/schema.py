"""The names under which a model file holds each method's state.

A keyword here is a name in the file, and is fixed by the file's format. If an attribute of the
library is renamed, ``Renamed`` maps the one to the other, and the format stays as it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from partwhole.features.channels import Channel, OwnChannel
from partwhole.features.descriptor import Descriptor, OpponentSift
from partwhole.features.fisher import Vocabulary
from partwhole.fisher_grid.representation import ObjectRepresentation
from partwhole.learning.ridge import Regression
from partwhole.models.linear import LinearModel
from partwhole.ommer.calibration import Calibration
from partwhole.ommer.discriminant import Discriminants
from partwhole.ommer.model import CompositionalModel
from partwhole.ommer.patches import Histograms
from partwhole.ommer.pipeline import ShapeModel
from partwhole.ommer.settings import BagSettings, GroupingSettings, ShapeSettings
from partwhole.part_finding.detector import Finder
from partwhole.part_finding.pose import Locator
from partwhole.part_finding.representation import Encoder, PartRepresentation
from partwhole.pretrained.finder import Probe
from partwhole.pretrained.representation import Design, Guided, Plain
from partwhole.xie.outline import Segmenter
from partwhole.xie.pipeline import Layout, Representation

OWN = "own"  # stands for a user's descriptor, which is code and cannot be stored


class Schema:
    """Turns a value into a tree of JSON values and arrays, and back. This one changes nothing.

    ``own`` yields the user's descriptors, in the order in which the model uses them.
    """

    def dump(self, value: Any) -> Any:
        return value

    def restore(self, tree: Any, own: Iterator[Descriptor]) -> Any:
        return tree


class _Array(Schema):
    def restore(self, tree: Any, own: Iterator[Descriptor]) -> Any:
        if not isinstance(tree, np.ndarray):
            raise ValueError("an array is missing")
        return tree


class _ArrayOrNone(_Array):
    def restore(self, tree: Any, own: Iterator[Descriptor]) -> Any:
        return None if tree is None else super().restore(tree, own)


class _OwnDescriptor(Schema):
    def dump(self, value: Any) -> Any:
        return "OpponentSIFT" if value == OpponentSift() else OWN

    def restore(self, tree: Any, own: Iterator[Descriptor]) -> Any:
        return next(own) if tree == OWN else OpponentSift()


@dataclass(frozen=True)
class ListOf(Schema):
    """Any number of one kind."""

    item: Schema

    def dump(self, value: Any) -> Any:
        return [self.item.dump(each) for each in value]

    def restore(self, tree: Any, own: Iterator[Descriptor]) -> Any:
        return [self.item.restore(each, own) for each in tree]


@dataclass(frozen=True)
class Renamed:
    """A member whose attribute has another name than the file's."""

    attribute: str
    schema: Schema


class Fields(Schema):
    """An object, as the keyword arguments that make it."""

    def __init__(self, factory: type, /, **members: Schema | Renamed) -> None:
        self.factory = factory
        self.members = {
            name: member if isinstance(member, Renamed) else Renamed(name, member)
            for name, member in members.items()
        }

    def dump(self, value: Any) -> Any:
        return {n: m.schema.dump(getattr(value, m.attribute)) for n, m in self.members.items()}

    def restore(self, tree: Any, own: Iterator[Descriptor]) -> Any:
        members = self.members.items()
        return self.factory(**{m.attribute: m.schema.restore(tree[n], own) for n, m in members})


VALUE = Schema()
ARRAY = _Array()
ARRAY_OR_NONE = _ArrayOrNone()


def _all(schema: Schema, names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), schema)


_OUR_CHANNEL = Fields(Channel, **_all(VALUE, "kind scales turn components size"))
_OWN_CHANNEL = Fields(OwnChannel, descriptor=_OwnDescriptor(), components=VALUE, size=VALUE)


class _AnyChannel(Schema):
    def dump(self, value: Any) -> Any:
        if isinstance(value, OwnChannel):
            return _OWN_CHANNEL.dump(value) | {"descriptor": OWN}
        return _OUR_CHANNEL.dump(value)

    def restore(self, tree: Any, own: Iterator[Descriptor]) -> Any:
        return (_OWN_CHANNEL if "descriptor" in tree else _OUR_CHANNEL).restore(tree, own)


_DISCRIMINANTS = Fields(Discriminants, **_all(ARRAY, "origin basis starts weights offsets"))
_REGRESSION = Fields(Regression, **_all(ARRAY, "scale landmarks weights offset"))
_VOCABULARY = Fields(Vocabulary, **_all(ARRAY, "origin axes priors means deviations"))

OMMER = Fields(
    CompositionalModel,
    side=VALUE,
    histograms=Fields(
        Histograms, **_all(VALUE, "blur strength damping strength_weight colour_weight")
    ),
    codebook=ARRAY,
    grouping=Fields(GroupingSettings, **_all(VALUE, "gamma ridge sharpness rank mixture strategy")),
    posterior=_DISCRIMINANTS,
    shape=Fields(
        ShapeModel,
        bag_settings=Fields(BagSettings, **_all(VALUE, "temperature gamma ridge sharpness")),
        settings=Fields(
            ShapeSettings,
            **_all(VALUE, "window part_gamma whole_gamma shift_width ridge sharpness"),
        ),
        whole=_DISCRIMINANTS,
        local=_DISCRIMINANTS,
        **_all(ARRAY, "known_parts known_wholes known_images known_labels"),
    ),
    calibration=Fields(Calibration, **_all(VALUE, "whole local context floor")),
    tempering=VALUE,
    nodes=VALUE,
    offsets=ARRAY_OR_NONE,
)


def _linear(representation: Schema, **more: Schema) -> Fields:
    return Fields(
        LinearModel, representation=representation, weights=ARRAY, sharpness=VALUE, **more
    )


XIE = _linear(
    Fields(
        Representation,
        layout=Fields(
            Layout,
            segmenter=Fields(
                Segmenter,
                **_all(VALUE, "midpoint background_penalty discontinuity_penalty grabcut"),
            ),
            **_all(VALUE, "parts groups side_bases order"),
        ),
        codebook=ARRAY,
        descriptor=_OwnDescriptor(),
    ),
    offsets=ARRAY_OR_NONE,
)

BEYOND = _linear(
    Fields(
        PartRepresentation,
        regions=VALUE,
        locator=Fields(
            Locator,
            finder=Fields(Finder, first=_REGRESSION, second=_REGRESSION, edges=ARRAY),
            given=_REGRESSION,
            found=_REGRESSION,
        ),
        encoders=ListOf(
            Fields(
                Encoder, channel=_AnyChannel(), vocabulary=_VOCABULARY, root=Renamed("power", VALUE)
            )
        ),
    ),
    offsets=ARRAY_OR_NONE,
)

OBJECTS = _linear(
    Fields(
        ObjectRepresentation,
        side=VALUE,
        channels=ListOf(_AnyChannel()),
        vocabularies=ListOf(_VOCABULARY),
        terms=VALUE,
    ),
    offsets=ARRAY,
    known=ARRAY_OR_NONE,
)


class _Network(Schema):
    """The header names it, and whoever opens the file supplies it."""

    def dump(self, value: Any) -> Any:
        return OWN

    def restore(self, tree: Any, own: Iterator[Descriptor]) -> Any:
        return next(own)


_PROBE = Fields(Probe, weights=ARRAY, offset=ARRAY)
_PLAIN = Fields(Plain, network=_Network(), **_all(VALUE, "length view side"))
_GUIDED = Fields(
    Guided,
    network=_Network(),
    design=Fields(
        Design, **_all(VALUE, "glance margin close share glance_weight close_weight parts_weight")
    ),
    regions=VALUE,
    object_probe=_PROBE,
    part_probe=_PROBE,
)


class _Looks(Schema):
    def dump(self, value: Any) -> Any:
        return (_GUIDED if isinstance(value, Guided) else _PLAIN).dump(value)

    def restore(self, tree: Any, own: Iterator[Descriptor]) -> Any:
        return (_GUIDED if "design" in tree else _PLAIN).restore(tree, own)


PRETRAINED = _linear(_Looks(), offsets=ARRAY, known=ARRAY_OR_NONE)
