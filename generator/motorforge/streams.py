"""Separate random streams, so that changing one thing in a scene leaves the rest as it was."""

import zlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Streams:
    seed: int
    path: tuple[int, ...] = ()
    """Below the seed: the scan's index first, then for instance a sensor's."""

    def __call__(self, name: str) -> np.random.Generator:
        """The named stream, from its start."""
        key = (*self.path, zlib.crc32(name.encode()))
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    def child(self, index: int) -> "Streams":
        return Streams(self.seed, (*self.path, index))
