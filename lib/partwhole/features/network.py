"""What the library asks of a vision transformer, and how its tokens are kept."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

import numpy as np

from partwhole.core.arrays import Floats, Ints, Pixels
from partwhole.core.keys import Keyed, digest

PATCH = 14  # pixels along the side of the square that becomes one token
_LARGEST_BYTE = 127


class Network(Keyed):
    """A frozen network. ``checksum`` stands for its weights, and ``key`` for its code too."""

    @property
    def name(self) -> str:
        """What a model file calls it."""
        raise NotImplementedError

    @property
    def checksum(self) -> str:
        """A digest of its weights."""
        raise NotImplementedError

    @property
    def identity(self) -> dict[str, str]:
        """What a model file holds of it: the name, and each digest, whose key ends in sha256."""
        return {"name": self.name, "sha256": self.checksum}

    @property
    def arithmetic(self) -> dict[str, str]:
        """What else can change its numbers."""
        return {}

    @property
    def key(self) -> str:
        return digest([type(self), digests(self.identity), self.arithmetic])

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Within this, several threads may call ``tokens``, and each call uses one core."""
        yield

    def tokens(self, crops: Pixels) -> Floats:
        """(crops, 1 + patches, D): each crop's class token, then its patch tokens row by row."""
        raise NotImplementedError


def digests(identity: dict[str, str]) -> dict[str, str]:
    """The entries of a network's identity that decide its numbers."""
    return {key: value for key, value in identity.items() if key.endswith("sha256")}


class Packed(NamedTuple):
    """One crop's tokens in a quarter of the room: a patch token is bytes times its own step."""

    class_token: Floats
    patch_bytes: Ints
    steps: Floats

    @property
    def patch_tokens(self) -> Floats:
        """(patches, D)."""
        return self.patch_bytes * self.steps


def pack(tokens: Floats) -> Packed:
    """Round the patch tokens of one crop to bytes. The class token stays as it is."""
    patches = tokens[1:]
    steps = abs(patches).max(axis=1, keepdims=True) / _LARGEST_BYTE
    rounded = np.rint(patches / np.where(steps > 0, steps, 1))
    return Packed(tokens[0].copy(), rounded.astype(np.int8), steps)


def packed_tokens(crops: Sequence[Pixels], network: Network) -> list[Packed]:
    """Run the network on a few crops. Neighbours of one shape pass through it together."""
    batches = (np.array(list(alike)) for _, alike in groupby(crops, np.shape))
    return [pack(tokens) for batch in batches for tokens in network.tokens(batch)]
