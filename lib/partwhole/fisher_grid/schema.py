"""The names under which a model file holds our method for labels alone."""

from partwhole.fisher_grid.representation import GridRepresentation
from partwhole.models.schema import CHANNEL, VALUE, VOCABULARY, Fields, Linear, ListOf

_REPRESENTATION = Fields(
    GridRepresentation,
    side=VALUE,
    channels=ListOf(CHANNEL),
    vocabularies=ListOf(VOCABULARY),
)
SCHEMA = Linear(_REPRESENTATION, has_bias=True)
