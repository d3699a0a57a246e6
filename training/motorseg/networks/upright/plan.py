"""The floor plan of a levelled scan. A `spot` is a point's (column, row, slice), in voxels."""

import numpy as np

from motorforge.jit import kernel

PITCH = 0.04
SLICES = 32
_SLICE_HEIGHT = 0.07
_FLOOR_SLICE = 6 / 7
"""The floor lies this far up the first slice, which leaves room for its noise."""
_KNOTS = 15
HEIGHT_CHANNELS = _KNOTS + 1
POINT_CHANNELS = HEIGHT_CHANNELS + 3 + 45
_FILL = (np.log2(1 + np.array([mask.bit_count() for mask in range(1 << 16)])) / 2).astype(np.float32)

VOXELS_FROM_LEVEL = np.diag([1 / PITCH, 1 / PITCH, 1 / _SLICE_HEIGHT, 1])
VOXELS_FROM_LEVEL[2, 3] = _FLOOR_SLICE


def plan_of(spots: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """(rows, columns, SLICES): how many of each voxel's 16 parts hold a point, so that density counts for little."""
    masks, image = np.zeros((rows, columns, SLICES), np.uint16), np.zeros((rows, columns, SLICES), np.float32)
    _draw(spots, masks, image, _FILL)
    return image


@kernel
def _draw(spots: np.ndarray, masks: np.ndarray, image: np.ndarray, fill: np.ndarray) -> None:
    rows, columns, slices = masks.shape
    for i in range(len(spots)):
        x, y, z = spots[i, 0], spots[i, 1], spots[i, 2]
        if 0 <= x < columns and 0 <= y < rows and 0 <= z < slices:
            a, b, c = int(2 * x), int(2 * y), int(4 * z)
            masks[b >> 1, a >> 1, c >> 2] |= 1 << ((a & 1) + 2 * (b & 1) + 4 * (c & 3))
            image[b >> 1, a >> 1, c >> 2] = fill[masks[b >> 1, a >> 1, c >> 2]]


@kernel
def describe(spots: np.ndarray, image: np.ndarray) -> np.ndarray:
    """Per spot: its height, coarsely and near the floor; its place in its voxel; and the 3 x 3 x 5 voxels around."""
    rows, columns, slices = image.shape
    features = np.zeros((len(spots), POINT_CHANNELS), np.float32)
    for i in range(len(spots)):
        x, y, z = spots[i, 0], spots[i, 1], min(max(spots[i, 2], 0.0), slices + 3.0)
        knot = z / (slices + 3.01) * (_KNOTS - 1)
        features[i, int(knot)], features[i, int(knot) + 1] = 2 * (int(knot) + 1 - knot), 2 * (knot - int(knot))
        features[i, _KNOTS] = min(max(4 * (2 - z), 0.0), 4.0) + min(max(3 - z, 0.0), 1.0)
        column, row, level = int(x), int(y), int(z)
        features[i, _KNOTS + 1], features[i, _KNOTS + 2] = 2 * (x - column) - 1, 2 * (y - row) - 1
        features[i, _KNOTS + 3] = 2 * (z - level) - 1
        for b in range(max(row - 1, 0), min(row + 2, rows)):
            for a in range(max(column - 1, 0), min(column + 2, columns)):
                first = _KNOTS + 6 + 15 * (b - row + 1) + 5 * (a - column + 1) - level
                for c in range(max(level - 2, 0), min(level + 3, slices)):
                    features[i, np.uint64(first + c)] = image[np.uint64(b), np.uint64(a), np.uint64(c)]
    return features
