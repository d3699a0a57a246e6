"""The occupied voxels of a levelled scan, at sizes that double. A `spot` is a point's position in the finest voxels."""

import itertools
import math

import numpy as np

from motorforge.jit import kernel
from motorseg.voxels import grouped, look_up

PITCH = 0.1
LEVELS = 5
_FLOOR = 0.5
"""The floor lies this far up its voxels, which leaves room for its noise."""
VOXELS_FROM_LEVEL = np.diag([1 / PITCH] * 3 + [1])
VOXELS_FROM_LEVEL[2, 3] = _FLOOR

_PARTS = 4
"""Along a voxel's side."""
_KNOTS = np.array([-0.1, 0, 0.04, 0.08, 0.15, 0.3, 0.5, 0.7, 0.9, 1.1, 1.3, 1.5, 1.75, 2, 2.4, 3]) / PITCH + _FLOOR
VOXEL_CHANNELS = _PARTS**3 + len(_KNOTS)
POINT_CHANNELS = 8 + len(_KNOTS)

_BITS = 20
_AXES = np.array([1 << 2 * _BITS, 1 << _BITS, 1])
_AROUND = np.array(list(itertools.product((-1, 0, 1), repeat=3))) @ _AXES
"""Reversed, it is its own negative."""
_ROUND = 64
"""Every new shape makes torch compile kernels, so each level is filled up with empty rows to a multiple of this."""


def pyramid(spots: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The network's inputs, and each spot's voxel.

    `voxels` describes the finest ones. For each level, `around_N` has the rows of a voxel's 27 neighbours, and
    `places_N` its place among the eight children of each voxel one level up. A row past the end stands for none.
    """
    keys = _keys(spots)
    firsts, owners = grouped(keys)
    keys = keys[firsts]
    inputs = {"voxels": _voxel_features(spots, owners, _rounded(len(keys)), _KNOTS)}
    for level in range(LEVELS):
        rows = _rounded(len(keys))
        inputs[f"around_{level}"] = _filled(look_up(keys, _AROUND, rows), rows, rows)
        if level + 1 < LEVELS:
            corners, keys = keys & _AXES.sum(), (keys & ~_AXES.sum()) >> 1
            firsts, parents = grouped(keys)
            places = 8 * parents + (corners >> 2 * _BITS - 2 | corners >> _BITS - 1 | corners) % 8
            keys = keys[firsts]
            inputs[f"places_{level}"] = _filled(places, rows, 8 * len(keys))
    return inputs, owners


def point_features(spots: np.ndarray) -> np.ndarray:
    """How near each spot is to each corner of its voxel, and its height."""
    return _point_features(spots, _KNOTS)


def _rounded(count: int) -> int:
    """There is always a spare row."""
    return (count // _ROUND + 1) * _ROUND


def _filled(table: np.ndarray, rows: int, value: int) -> np.ndarray:
    return np.concatenate([table, np.full((rows - len(table), *table.shape[1:]), value, table.dtype)])


@kernel
def _keys(spots: np.ndarray) -> np.ndarray:
    keys, half = np.zeros(len(spots), np.int64), 1 << _BITS - 1
    for i in range(len(spots)):
        for axis in range(3):
            keys[i] = keys[i] << _BITS | math.floor(min(max(spots[i, axis], 64 - half), half - 64)) + half
    return keys


@kernel
def _set_height(features: np.ndarray, height: float, knots: np.ndarray) -> None:
    """Shared between the two nearest knots."""
    upper = 1
    while upper < len(knots) - 1 and knots[upper] < height:
        upper += 1
    share = min(max((height - knots[upper - 1]) / (knots[upper] - knots[upper - 1]), 0.0), 1.0)
    features[upper - 1], features[upper] = 2 * (1 - share), 2 * share


@kernel
def _voxel_features(spots: np.ndarray, owners: np.ndarray, rows: int, knots: np.ndarray) -> np.ndarray:
    """Which of its parts hold a point, so that density counts for little; and its height."""
    features, described = np.zeros((rows, VOXEL_CHANNELS), np.float32), 0
    for i in range(len(spots)):
        part = 0
        for axis in range(3):
            part = part * _PARTS + (math.floor(spots[i, axis] * _PARTS) & _PARTS - 1)
        features[owners[i], len(knots) + part] = 1
        if owners[i] == described:
            _set_height(features[described], math.floor(spots[i, 2]) + 0.5, knots)
            described += 1
    return features


@kernel
def _point_features(spots: np.ndarray, knots: np.ndarray) -> np.ndarray:
    features = np.zeros((len(spots), POINT_CHANNELS), np.float32)
    for i in range(len(spots)):
        _set_height(features[i], spots[i, 2], knots)
        x, y, z = spots[i, 0], spots[i, 1], spots[i, 2]
        x, y, z = x - np.floor(x), y - np.floor(y), z - np.floor(z)
        for corner in range(8):
            nearness = (x if corner & 4 else 1 - x) * (y if corner & 2 else 1 - y) * (z if corner & 1 else 1 - z)
            features[i, len(knots) + corner] = 4 * nearness
    return features
