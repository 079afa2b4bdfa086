"""The means by which each method's ``schema.py`` lists the names that a model file has for it.

A keyword there is a name in the file, and is fixed by the file's format. If an attribute of the
library is renamed, ``Renamed`` maps the one to the other, and the format stays as it is.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from partwhole.features.channels import Channel, OwnChannel
from partwhole.features.descriptor import OpponentSift
from partwhole.features.fisher import Vocabulary
from partwhole.models.linear import LinearHead, LinearModel
from partwhole.models.model import Model

OWN = "own"  # stands for a user's descriptor or a network, which a file cannot hold


class Supplied(NamedTuple):
    """The code that whoever opens a file must supply.

    ``descriptors`` yields the user's, or the network, in the order in which the model uses them.
    ``functions`` has any others, under the names of the classifier's parameters.
    """

    descriptors: Iterator[Any]
    functions: Mapping[str, Any]


class Schema:
    """Turns a value into a tree of JSON values and arrays, and back. This one changes nothing."""

    def dump(self, value: Any) -> Any:
        return value

    def restore(self, tree: Any, supplied: Supplied) -> Any:
        return tree


class _Array(Schema):
    def restore(self, tree: Any, supplied: Supplied) -> Any:
        if not isinstance(tree, np.ndarray):
            raise ValueError("an array is missing")
        return tree


class _ArrayOrNone(_Array):
    def restore(self, tree: Any, supplied: Supplied) -> Any:
        return None if tree is None else super().restore(tree, supplied)


class _Descriptor(Schema):
    def dump(self, value: Any) -> Any:
        return "OpponentSIFT" if value == OpponentSift() else OWN

    def restore(self, tree: Any, supplied: Supplied) -> Any:
        return next(supplied.descriptors) if tree == OWN else OpponentSift()


@dataclass(frozen=True)
class ListOf(Schema):
    """Any number of one kind."""

    item: Schema

    def dump(self, value: Any) -> Any:
        return [self.item.dump(each) for each in value]

    def restore(self, tree: Any, supplied: Supplied) -> Any:
        return [self.item.restore(each, supplied) for each in tree]


@dataclass(frozen=True)
class Renamed:
    """A member whose attribute has another name than the file's."""

    attribute: str
    schema: Schema


class Fields(Schema):
    """An object, as the keyword arguments that make it. The user supplies its ``functions``."""

    def __init__(self, factory: type, /, *functions: str, **members: Schema | Renamed) -> None:
        self.factory = factory
        self.functions = functions
        self.members = {
            name: member if isinstance(member, Renamed) else Renamed(name, member)
            for name, member in members.items()
        }

    def dump(self, value: Any) -> Any:
        return {n: m.schema.dump(getattr(value, m.attribute)) for n, m in self.members.items()}

    def restore(self, tree: Any, supplied: Supplied) -> Any:
        stored = {m.attribute: m.schema.restore(tree[n], supplied) for n, m in self.members.items()}
        functions = {name: supplied.functions.get(name) for name in self.functions}
        return self.factory(**stored, **functions)


VALUE = Schema()
ARRAY = _Array()
ARRAY_OR_NONE = _ArrayOrNone()
DESCRIPTOR = _Descriptor()


def each_of(schema: Schema, names: str) -> dict[str, Any]:
    """Several members of one kind, for ``Fields``."""
    return dict.fromkeys(names.split(), schema)


_OUR_CHANNEL = Fields(Channel, **each_of(VALUE, "kind scales turn components size"))
_OWN_CHANNEL = Fields(OwnChannel, descriptor=DESCRIPTOR, components=VALUE, size=VALUE)


class _AnyChannel(Schema):
    def dump(self, value: Any) -> Any:
        if isinstance(value, OwnChannel):
            return _OWN_CHANNEL.dump(value) | {"descriptor": OWN}
        return _OUR_CHANNEL.dump(value)

    def restore(self, tree: Any, supplied: Supplied) -> Any:
        return (_OWN_CHANNEL if "descriptor" in tree else _OUR_CHANNEL).restore(tree, supplied)


CHANNEL = _AnyChannel()
VOCABULARY = Fields(Vocabulary, **each_of(ARRAY, "origin axes priors means deviations"))


class Linear(Schema):
    """A ``LinearModel``. Its head's members stand beside the representation."""

    def __init__(self, representation: Schema, has_bias: bool = False) -> None:
        self.representation = representation
        members: dict[str, Schema | Renamed] = {
            "weights": ARRAY,
            "sharpness": Renamed("inverse_temperature", VALUE),
            "offsets": ARRAY if has_bias else ARRAY_OR_NONE,
        }
        if has_bias:
            members["known"] = Renamed("training_directions", ARRAY_OR_NONE)
        self.head = Fields(LinearHead, **members)

    def dump(self, value: Model[Any, Any]) -> Any:
        representation = self.representation.dump(value.representation)
        return {"representation": representation} | self.head.dump(value.head)

    def restore(self, tree: Any, supplied: Supplied) -> Any:
        representation = self.representation.restore(tree["representation"], supplied)
        return LinearModel(representation, self.head.restore(tree, supplied))
