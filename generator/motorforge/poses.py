"""4x4 poses. Angles are in degrees."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def translation(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, 3] = x, y, z
    return pose


def rotation(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> np.ndarray:
    """Turn about the fixed x axis, then y, then z."""
    angles = np.radians([x, y, z])
    (cx, cy, cz), (sx, sy, sz) = np.cos(angles), np.sin(angles)
    return np.array(
        [
            [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz, 0.0],
            [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz, 0.0],
            [-sy, sx * cy, cx * cy, 0.0],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def scaling(x: float, y: float, z: float) -> np.ndarray:
    return np.diag([x, y, z, 1.0])


def transform_points(pose: np.ndarray, points: ArrayLike) -> np.ndarray:
    return np.asarray(points) @ pose[:3, :3].T + pose[:3, 3]


def transform_directions(pose: np.ndarray, directions: ArrayLike) -> np.ndarray:
    """Unit vectors stay unit vectors, whatever the pose's scale."""
    turned = np.asarray(directions) @ pose[:3, :3].T
    return turned / np.linalg.norm(turned, axis=-1, keepdims=True)


def basis_around(axis: ArrayLike) -> np.ndarray:
    """A right-handed 3x3 rotation whose last column is `axis`."""
    a, b, c = np.asarray(axis, float) / np.linalg.norm(axis)
    # Written out, because np.cross takes longer than the rest of a small mesh.
    x, y, z = np.array((c, 0, -a) if abs(b) < 0.9 else (0, -c, b)) / np.hypot(c, a if abs(b) < 0.9 else b)
    return np.array([(x, b * z - c * y, a), (y, c * x - a * z, b), (z, a * y - b * x, c)])


def look_at(eye: ArrayLike, target: ArrayLike, roll: float = 0.0) -> np.ndarray:
    """`world_from_sensor` of an OpenCV camera (x right, y down, z forward)."""
    pose = np.eye(4)
    pose[:3, :3] = basis_around(np.asarray(target, float) - np.asarray(eye, float))
    pose[:3, 3] = eye
    return pose @ rotation(z=roll)


@dataclass(frozen=True)
class Box:
    """A cuboid of the given size, centred on its own frame."""

    world_from_box: np.ndarray
    size: np.ndarray

    def corners(self) -> np.ndarray:
        signs = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
        return transform_points(self.world_from_box, signs * self.size / 2)

    def contains(self, points: np.ndarray) -> np.ndarray:
        return (np.abs(transform_points(np.linalg.inv(self.world_from_box), points)) <= self.size / 2).all(axis=-1)
