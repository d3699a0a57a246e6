"""One spot from each layer of each small cell of a view, to learn cheaply where the rest are worth labelling."""

import numpy as np
from scipy import ndimage

from motorseg.voxels import grouped, voxel_keys

_CELL = 4
"""Pixels."""
_REACH = 2
"""Cells."""


class Probes:
    def __init__(self, spots: np.ndarray, size: tuple[int, int]) -> None:
        self._shape = size[1] // _CELL + 1, size[0] // _CELL + 1
        self._cells = spots[:, 1].astype(np.int32) // _CELL * self._shape[1] + spots[:, 0].astype(np.int32) // _CELL
        # The camera sees past the product's edges, so a cell may hold the product with the table below it.
        self.rows = grouped(voxel_keys(spots, (_CELL, _CELL, 2 * _CELL)))[0]

    def near(self, marked: np.ndarray) -> np.ndarray:
        """The rows of all spots around the probes that are `marked`."""
        cells = np.zeros(self._shape, bool)
        cells.flat[self._cells[self.rows[marked]]] = True
        return np.flatnonzero(ndimage.maximum_filter(cells, 2 * _REACH + 1).take(self._cells))
