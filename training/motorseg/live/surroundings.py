"""Labels of floor and walls, remembered from frame to frame.

Memory must never hide a person. So only floor and wall are remembered, never whatever merely stands still; the network
still sees the whole frame; every remembered label is checked again within `LIFETIME` frames; and nothing remembered is
used beside or below anything that moves.
"""

from collections.abc import Callable

import numpy as np

from motorforge.jit import kernel
from motorforge.scans.classes import ClassSet
from motorseg.voxels import downsample, slot_of, voxel_keys

LIFETIME = 10
_CONFIRMATIONS = 2
"""Frames that must agree on a voxel before its label is reused."""
_VOXEL = 0.04
_COLUMN = (0.2, 0.2, np.inf)
_AROUND = np.array([(x, y, 0) for x in (-0.2, 0, 0.2) for y in (-0.2, 0, 0.2)], np.float32)
_BITS = 18
_KEY, _LABEL, _AGREED, _CHECKED = range(4)


class Surroundings:
    """A table of fixed size. Voxels that collide in it push each other out, and are simply labelled afresh."""

    def __init__(self, classes: ClassSet) -> None:
        self._static = np.isin(classes.names, ("floor", "wall"))
        self._moving = np.isin(classes.names, ("human", "robot", "agv"))
        self._table = np.zeros((1 << _BITS, 4), np.int64)
        self._frame = 0

    def label(self, points: np.ndarray, read: Callable[[np.ndarray], np.ndarray]) -> tuple[np.ndarray, float]:
        """Labels, and the share that was reused. `read` gives the network's labels for some of the rows."""
        self._frame += 1
        keys = voxel_keys(points, (_VOXEL, _VOXEL, _VOXEL))
        labels = _recall(self._table, keys, self._frame)
        fresh = labels < 0
        labels[fresh] = read(np.flatnonzero(fresh))
        movers = points[self._moving[labels]]
        movers = movers[downsample(movers, _COLUMN[0] / 2)[0]]
        beside = voxel_keys((movers[:, None] + _AROUND).reshape(-1, 3), _COLUMN)
        doubtful = np.flatnonzero(_among(voxel_keys(points, _COLUMN), beside) & ~fresh)
        labels[doubtful], fresh[doubtful] = read(doubtful), True
        _remember(self._table, keys[fresh], labels[fresh], self._static, self._frame)
        return labels, 1 - float(fresh.mean())


@kernel
def _among(keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    """It may err only towards True."""
    marked = np.zeros(1 << 16, np.bool_)
    for key in others:
        marked[slot_of(key, 16)] = True
    return np.array([marked[slot_of(key, 16)] for key in keys], np.bool_)


@kernel
def _recall(table: np.ndarray, keys: np.ndarray, frame: int) -> np.ndarray:
    labels = np.full(len(keys), -1, np.int16)
    for i in range(len(keys)):
        slot = np.int64(slot_of(keys[i], _BITS))
        # Voxels fall due in turn, so that no frame has to check them all.
        since_due = (frame + slot) % LIFETIME
        trusted = table[slot, _AGREED] >= _CONFIRMATIONS and frame - table[slot, _CHECKED] <= since_due
        if trusted and table[slot, _KEY] == keys[i]:
            labels[i] = table[slot, _LABEL]
    return labels


@kernel
def _remember(table: np.ndarray, keys: np.ndarray, labels: np.ndarray, static: np.ndarray, frame: int) -> None:
    for i in range(len(keys)):
        slot = slot_of(keys[i], _BITS)
        same = table[slot, _KEY] == keys[i] and table[slot, _LABEL] == labels[i] and static[labels[i]]
        table[slot, _AGREED] = table[slot, _AGREED] + (table[slot, _CHECKED] < frame) if same else 1
        table[slot, _KEY], table[slot, _LABEL], table[slot, _CHECKED] = keys[i], labels[i], frame
