"""A stand-in for a vision transformer, which needs no torch: fixed functions of each patch."""

from dataclasses import dataclass

import numpy as np

from partwhole.features.network import PATCH, Network

LENGTH = 48


@dataclass(frozen=True)
class ToyNetwork(Network):
    """A token is random waves of its patch's mean colour and roughness. Their mean comes first."""

    seed: int = 0

    @property
    def name(self):
        return "toy"

    @property
    def checksum(self):
        return f"seed {self.seed}"

    def tokens(self, crops):
        down = crops.shape[1] // PATCH
        patches = crops.reshape(len(crops), down, PATCH, -1, PATCH, 3).astype(np.float32)
        measures = np.concatenate([patches.mean(axis=(2, 4)), patches.std(axis=(2, 4))], axis=-1)
        waves = np.random.default_rng(self.seed).normal(0, 1 / 50, (6, LENGTH)).astype(np.float32)
        tokens = np.cos(measures.reshape(len(crops), -1, 6) @ waves + np.arange(LENGTH, dtype="f"))
        return np.concatenate([tokens.mean(axis=1, keepdims=True), tokens], axis=1)
