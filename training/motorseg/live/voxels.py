"""Points grouped by voxel."""

import math

import numpy as np

from motorforge.jit import kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel
def voxel_keys(points: np.ndarray, size: tuple[float, float, float]) -> np.ndarray:
    """One number for each voxel, unique within a million voxels of the origin."""
    keys = np.zeros(len(points), np.int64)
    for i in range(len(points)):
        for axis in range(3):
            keys[i] = keys[i] << 21 | (math.floor(points[i, axis] / size[axis] + 0.5) & 0x1FFFFF)
    return keys


@kernel
def slot_of(key: int, bits: int) -> int:
    """Where a key goes in a table of 2 ** bits entries. One multiplication alone piles up the voxels of a wall."""
    mixed = np.uint64(key) * _GOLDEN
    return int(((mixed ^ (mixed >> np.uint64(32))) * _GOLDEN) >> np.uint64(64 - bits))


def downsample(points: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """The row of each voxel's first point, and each point's voxel."""
    return _first_of_each(voxel_keys(points, (size, size, size)), len(points).bit_length() + 1)


@kernel
def _first_of_each(keys: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    table = np.full(1 << bits, -1, np.int32)
    firsts, voxels, count = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32), 0
    for i in range(len(keys)):
        slot = np.int64(slot_of(keys[i], bits))
        while table[slot] >= 0 and keys[firsts[table[slot]]] != keys[i]:
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot], firsts[count] = count, i
            count += 1
        voxels[i] = table[slot]
    return firsts[:count], voxels
