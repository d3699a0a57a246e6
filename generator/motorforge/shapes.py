"""Plain closed meshes for scenery. They skip the solid kernel, which would cost more than scanning them."""

import functools

import numpy as np
from numpy.typing import ArrayLike

from motorforge.mesh import Mesh
from motorforge.poses import basis_around


@functools.cache
def _tube_faces(rings: int, sides: int) -> np.ndarray:
    here = np.arange((rings - 1) * sides)
    beside = here - here % sides + (here + 1) % sides
    fan = np.arange(1, sides - 1)
    cap = np.stack([np.zeros_like(fan), fan, fan + 1], axis=1)
    walls = [np.stack([here, beside, beside + sides], axis=1), np.stack([here, beside + sides, here + sides], axis=1)]
    return np.concatenate([*walls, cap[:, ::-1], cap + (rings - 1) * sides]).astype(np.int32)


def loft(rings: np.ndarray) -> Mesh:
    """Skin (rings, sides, 3) convex outlines, each anticlockwise seen from the last, and cap both ends."""
    return Mesh(rings.reshape(-1, 3), _tube_faces(*rings.shape[:2]))


@functools.cache
def _circle(sides: int) -> np.ndarray:
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def box(x0: float, y0: float, z0: float, x1: float, y1: float, z1: float, chamfer: float = 0.0) -> Mesh:
    """Between two opposite corners, with the top edges chamfered."""
    (x0, x1), (y0, y1), (z0, z1) = sorted((x0, x1)), sorted((y0, y1)), sorted((z0, z1))
    chamfer = min(chamfer, 0.45 * min(x1 - x0, y1 - y0, z1 - z0))
    levels = [(z0, 0.0), (z1 - chamfer, 0.0), (z1, chamfer)] if chamfer else [(z0, 0.0), (z1, 0.0)]
    rings = [[(x0 + c, y0 + c, z), (x1 - c, y0 + c, z), (x1 - c, y1 - c, z), (x0 + c, y1 - c, z)] for z, c in levels]
    return loft(np.array(rings, float))


def turned(start: ArrayLike, end: ArrayLike, profile: ArrayLike, sides: int = 24) -> Mesh:
    """A body of revolution. `profile` holds (share of the way from start to end, radius)."""
    start, end, profile = np.asarray(start, float), np.asarray(end, float), np.asarray(profile, float)
    outline = _circle(sides) @ basis_around(end - start)[:, :2].T
    return loft(start + profile[:, :1, None] * (end - start) + profile[:, 1:, None] * outline)


def rod(start: ArrayLike, end: ArrayLike, radius: float, sides: int = 24) -> Mesh:
    return turned(start, end, [(0, radius), (1, radius)], sides)


def hose(controls: ArrayLike, radius: float, sides: int = 12) -> Mesh:
    """A tube along the cubic Bezier curve of four points. It must nowhere run straight up or down."""
    t = np.linspace(0, 1, 20)[:, None]
    path = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ np.asarray(controls, float)
    along = np.gradient(path, axis=0)
    side = np.cross((0, 0, 1), along)
    frames = np.stack([side, np.cross(along, side)], axis=1)
    return loft(path[:, None] + radius * _circle(sides) @ (frames / np.linalg.norm(frames, axis=2, keepdims=True)))
