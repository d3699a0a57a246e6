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
    return grouped(voxel_keys(points, (size, size, size)))


def grouped(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row at which each distinct key first occurs, and each row's place among those."""
    return _first_of_each(keys, len(keys).bit_length() + 1)[:2]


def look_up(keys: np.ndarray, steps: np.ndarray, absent: int) -> np.ndarray:
    """For distinct `keys`, the row of each key plus each step."""
    bits = len(keys).bit_length() + 2
    return _look_up(keys, steps, _first_of_each(keys, bits)[2], bits, absent)


@kernel
def _first_of_each(keys: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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
    return firsts[:count], voxels, table


@kernel
def _look_up(keys: np.ndarray, steps: np.ndarray, table: np.ndarray, bits: int, absent: int) -> np.ndarray:
    rows = np.empty((len(keys), len(steps)), np.int32)
    for i in range(len(keys)):
        for step in range(len(steps)):
            key = keys[i] + steps[step]
            slot = np.int64(slot_of(key, bits))
            while table[slot] >= 0 and keys[table[slot]] != key:
                slot = (slot + 1) & (len(table) - 1)
            rows[i, step] = table[slot] if table[slot] >= 0 else absent
    return rows
