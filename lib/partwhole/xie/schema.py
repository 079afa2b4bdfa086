"""The names under which a model file holds Hierarchical Part Matching."""

from partwhole.models.schema import ARRAY, DESCRIPTOR, VALUE, Fields, Linear, each_of
from partwhole.xie.outline import Segmenter
from partwhole.xie.pipeline import Layout, MatchingRepresentation

_SEGMENTER = Fields(
    Segmenter, **each_of(VALUE, "midpoint background_penalty discontinuity_penalty grabcut")
)
_LAYOUT = Fields(
    Layout, "pooling", segmenter=_SEGMENTER, **each_of(VALUE, "parts groups side_bases order")
)
SCHEMA = Linear(
    Fields(MatchingRepresentation, layout=_LAYOUT, codebook=ARRAY, descriptor=DESCRIPTOR)
)
