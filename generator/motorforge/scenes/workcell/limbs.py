"""Rounded limbs, for people and robots alike."""

import math

import numpy as np

from motorforge.jit import kernel
from motorforge.mesh import Mesh
from motorforge.shapes import loft
from motorforge.vectors import cross, dot

_SIDES = 8
_DOME = ((1.0, 0.3), (0.65, 0.76), (0.0, 1.0))
"""From the tip inwards: how far each ring lies beyond the rod's end, and its radius."""


def limb(start: np.ndarray, end: np.ndarray, start_radius: float, end_radius: float, dome: float = 1.0) -> Mesh:
    """A tapering rod whose ends bulge by `dome` times their radius."""
    return loft(_rings(start, end, start_radius, end_radius, dome))


@kernel
def _rings(start: np.ndarray, end: np.ndarray, start_radius: float, end_radius: float, dome: float) -> np.ndarray:
    """Compiled, because a cell has so many limbs that numpy's overhead would cost more than scanning them."""
    x, y, z = (end - start) / math.sqrt(((end - start) ** 2).sum())
    along = (x, y, z)
    u = cross((0.0, 1.0, 0.0) if abs(y) < 0.9 else (1.0, 0.0, 0.0), along)
    v, scale = cross(along, u), 1 / math.sqrt(dot(u, u))
    rings = np.empty((2 * len(_DOME), _SIDES, 3))
    for side in range(_SIDES):
        angle = (side + 0.5) * 2 * math.pi / _SIDES
        for axis in range(3):
            outward = scale * (math.cos(angle) * u[axis] + math.sin(angle) * v[axis])
            for ring, (beyond, radius) in enumerate(_DOME):
                bulge = dome * beyond * along[axis]
                rings[ring, side, axis] = start[axis] + start_radius * (radius * outward - bulge)
                rings[-1 - ring, side, axis] = end[axis] + end_radius * (radius * outward + bulge)
    return rings


def bend(root: np.ndarray, goal: np.ndarray, length: float, towards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle joint and the tip of two links of equal `length` that get as near to `goal` as they can."""
    span = math.dist(root, goal)
    along = (goal - root) / span
    span = min(span, 1.998 * length)
    aside = towards - along * (towards @ along)
    aside *= math.sqrt(length**2 - span**2 / 4) / np.linalg.norm(aside)
    return root + along * span / 2 + aside, root + along * span
