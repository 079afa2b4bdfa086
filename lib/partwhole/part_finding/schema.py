"""The names under which a model file holds our method with parts."""

from partwhole.learning.ridge import Regression
from partwhole.models.schema import (
    ARRAY,
    CHANNEL,
    VALUE,
    VOCABULARY,
    Fields,
    Linear,
    ListOf,
    Renamed,
    each_of,
)
from partwhole.part_finding.detector import Detector
from partwhole.part_finding.pose import Locator
from partwhole.part_finding.representation import Encoder, PartRepresentation

_REGRESSION = Fields(Regression, **each_of(ARRAY, "scale landmarks weights offset"))
_DETECTOR = Fields(Detector, first=_REGRESSION, second=_REGRESSION, edges=ARRAY)
_LOCATOR = Fields(
    Locator, finder=Renamed("detector", _DETECTOR), given=_REGRESSION, found=_REGRESSION
)
_ENCODER = Fields(Encoder, channel=CHANNEL, vocabulary=VOCABULARY, root=Renamed("power", VALUE))
SCHEMA = Linear(
    Fields(PartRepresentation, regions=VALUE, locator=_LOCATOR, encoders=ListOf(_ENCODER))
)
