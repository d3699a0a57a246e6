"""Equipment that no list of furniture foresees: blocks, plates and posts, each fixed to an earlier one."""

import functools
import math

import numpy as np

from motorforge.jit import kernel
from motorforge.mesh import Mesh, join
from motorforge.shapes import box

_UNIT = box(-0.5, -0.5, -0.5, 0.5, 0.5, 0.5)
_THINNEST = 0.025
_TILTED_SHARE = 0.35


def jumble(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    """One to three posts stand on z = 0 and carry the rest. Everything stays within the given size."""
    posts, count = int(rng.integers(1, 4)), int(rng.integers(5, 16))
    corners = _corners(np.array([depth, width, height]), posts, rng.uniform(0.2, 0.6), rng.random((count, 11)))
    return [Mesh(corners.reshape(-1, 3), _faces(count))]


@functools.cache
def _faces(count: int) -> np.ndarray:
    return join([_UNIT] * count).faces


_CORNERS = _UNIT.vertices


@kernel
def _corners(size: np.ndarray, posts: int, largest: float, draws: np.ndarray) -> np.ndarray:
    corners, anchors = np.empty((len(draws), 8, 3)), np.empty((len(draws), 3))
    for part in range(len(draws)):
        draw, pitch, turn = draws[part], 0.0, 0.0
        sides = _THINNEST + (largest - _THINNEST) * draw[:3] ** 1.6
        if part < posts:
            sides[:2], sides[2] = _THINNEST + 0.25 * draw[:2] ** 3, size[2] * (0.6 + 0.4 * draw[2])
            centre = (draw[3:6] - 0.5) * size * 0.8
            centre[2] = sides[2] / 2
            anchors[part] = centre
            anchors[part, 2] = sides[2] * (1 - 0.7 * draw[5] ** 2)
        else:
            centre = anchors[int(draw[6] * part)] + (draw[3:6] - 0.5) * sides
            anchors[part] = centre + (draw[3:6] - 0.5) * sides
            if draw[7] < _TILTED_SHARE:
                pitch, turn = (draw[8] - 0.5) * 2, math.pi / 2 * int(4 * draw[9]) + draw[10] ** 3
        for corner in range(8):
            x, y, z = _CORNERS[corner] * sides
            x, z = x * math.cos(pitch) + z * math.sin(pitch), z * math.cos(pitch) - x * math.sin(pitch)
            x, y = x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn)
            corners[part, corner] = centre[0] + x, centre[1] + y, centre[2] + z
    for axis in range(3):
        values = corners[:, :, axis]
        low, high = (0.0, size[2]) if axis == 2 else (-size[axis] / 2, size[axis] / 2)
        for part in range(len(draws)):
            values[part] -= max(values[part].max() - high, 0.0)
            values[part] += max(low - values[part].min(), 0.0)
        values *= min(1.0, high / max(np.abs(values).max(), 1e-9))
    return corners
