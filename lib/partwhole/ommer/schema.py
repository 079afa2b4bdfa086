"""The names under which a model file holds the compositional model."""

from typing import Any

from partwhole.models.schema import (
    ARRAY,
    ARRAY_OR_NONE,
    VALUE,
    Fields,
    Renamed,
    Schema,
    Supplied,
    each_of,
)
from partwhole.ommer.calibration import Calibration
from partwhole.ommer.discriminant import Discriminants
from partwhole.ommer.model import CompositionalHead, CompositionalModel
from partwhole.ommer.patches import Histograms
from partwhole.ommer.pipeline import ShapeModel
from partwhole.ommer.representation import SceneRepresentation
from partwhole.ommer.settings import BagSettings, GroupingSettings, ShapeSettings

_HISTOGRAMS = Fields(
    Histograms, **each_of(VALUE, "blur strength damping strength_weight colour_weight")
)
_REPRESENTATION = Fields(
    SceneRepresentation, side=VALUE, histograms=_HISTOGRAMS, codebook=ARRAY, temperature=VALUE
)
_DISCRIMINANTS = Fields(Discriminants, **each_of(ARRAY, "origin basis starts weights offsets"))
_SHAPE = Fields(
    ShapeModel,
    bag_settings=Fields(BagSettings, **each_of(VALUE, "temperature gamma ridge sharpness")),
    settings=Fields(
        ShapeSettings, **each_of(VALUE, "window part_gamma whole_gamma shift_width ridge sharpness")
    ),
    whole=_DISCRIMINANTS,
    local=_DISCRIMINANTS,
    known_parts=Renamed("training_parts", ARRAY),
    known_wholes=Renamed("training_wholes", ARRAY),
    known_images=Renamed("training_images", ARRAY),
    known_labels=Renamed("training_labels", ARRAY),
)
_HEAD = Fields(
    CompositionalHead,
    grouping=Fields(
        GroupingSettings,
        "merge_score",
        **each_of(VALUE, "gamma ridge sharpness rank mixture strategy"),
    ),
    posterior=_DISCRIMINANTS,
    shape=_SHAPE,
    calibration=Fields(Calibration, **each_of(VALUE, "whole local context floor")),
    tempering=Renamed("power", VALUE),
    nodes=VALUE,
    offsets=ARRAY_OR_NONE,
)


class _Compositional(Schema):
    """Both halves' members stand side by side. The temperature is among the bags' settings."""

    def dump(self, value: CompositionalModel) -> Any:
        tree = _REPRESENTATION.dump(value.representation) | _HEAD.dump(value.head)
        del tree["temperature"]
        return tree

    def restore(self, tree: Any, supplied: Supplied) -> CompositionalModel:
        head = _HEAD.restore(tree, supplied)
        temperature = {"temperature": head.shape.bag_settings.temperature}
        return CompositionalModel(_REPRESENTATION.restore(tree | temperature, supplied), head)


SCHEMA = _Compositional()
