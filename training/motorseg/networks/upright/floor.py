"""Where the floor is, in a frame whose z points roughly up."""

import math

import numpy as np

from motorforge.jit import kernel
from motorforge.poses import basis_around, rotation, transform_points, translation
from motorforge.vectors import cross

MAX_TILT = 35
"""Degrees between z and the floor's normal."""
_CELL = 0.2
_GRID = 128
_ON_FLOOR = 0.05
_SAMPLED = 12_000
_TRIPLES = np.random.default_rng(0).random((150, 3))


def level_pose(points: np.ndarray) -> np.ndarray:
    """`level_from_scan`: it puts the floor at z = 0. The floor is the widest plane with next to nothing below it."""
    sample = points[:: len(points) // _SAMPLED + 1].astype(np.float64)
    middle = np.median(sample[::16], axis=0)
    slope_x, slope_y, offset = _floor(sample - middle, _TRIPLES)
    pose = np.eye(4)
    pose[:3, :3] = basis_around((-slope_x, -slope_y, 1)).T
    pose[:3, 3] = -pose[:3, :3] @ (middle + np.array([0, 0, offset]))
    return pose


def own_pose(points: np.ndarray) -> np.ndarray:
    """As `level_pose`, with origin and heading from the points' spread, so that the scan's own frame plays no part."""
    level = level_pose(points)
    plan = transform_points(level, points[:: len(points) // _SAMPLED + 1])[:, :2]
    plan = plan[np.hypot(*plan.T) <= _GRID * _CELL]
    if not len(plan):
        return level
    middle = plan.mean(axis=0)
    plan -= middle
    x, y = along = np.linalg.eigh(plan.T @ plan)[1][:, 1]
    heading = math.degrees(math.atan2(y, x)) + 180 * bool(np.sum((plan @ along) ** 3) < 0)
    return rotation(z=-heading) @ translation(*-middle) @ level


@kernel
def _floor(points: np.ndarray, triples: np.ndarray) -> np.ndarray:
    """The plane z = a x + b y + c. Only each cell's lowest point votes, so dense walls and table tops do not win."""
    lowest = np.full((_GRID, _GRID), -1)
    for i in range(len(points)):
        x, y = math.floor(points[i, 0] / _CELL) + _GRID // 2, math.floor(points[i, 1] / _CELL) + _GRID // 2
        if 0 <= x < _GRID and 0 <= y < _GRID and (lowest[y, x] < 0 or points[i, 2] < points[lowest[y, x], 2]):
            lowest[y, x] = i
    lows = points[lowest.ravel()[lowest.ravel() >= 0]]
    if not len(lows):
        return np.array([0.0, 0.0, points[:, 2].min()])
    plane = np.array([0.0, 0.0, np.sort(lows[:, 2])[len(lows) // 10]])
    best = _support(lows, plane)
    for triple in triples:
        a, b, c = lows[int(triple[0] * len(lows))], lows[int(triple[1] * len(lows))], lows[int(triple[2] * len(lows))]
        u, v = b - a, c - a
        nx, ny, nz = cross((u[0], u[1], u[2]), (v[0], v[1], v[2]))
        if math.hypot(nx, ny) < math.tan(math.radians(MAX_TILT)) * abs(nz):
            trial = np.array([-nx, -ny, nx * a[0] + ny * a[1] + nz * a[2]]) / nz
            support = _support(lows, trial)
            if support > best:
                best, plane = support, trial
    plane = _refit(lows, plane)
    for _ in range(4):
        plane = _refit(points, plane)
    return plane


@kernel
def _above(points: np.ndarray, i: int, plane: np.ndarray) -> float:
    return points[i, 2] - plane[0] * points[i, 0] - plane[1] * points[i, 1] - plane[2]


@kernel
def _support(lows: np.ndarray, plane: np.ndarray) -> float:
    support = 0.0
    for i in range(len(lows)):
        height = _above(lows, i, plane)
        support += -1.0 if height < -0.3 else max(1 - (height / (1.5 * _ON_FLOOR)) ** 2, 0.0)
    return support


@kernel
def _refit(points: np.ndarray, plane: np.ndarray) -> np.ndarray:
    """Least squares on the points near `plane`, damped so that too few of them leave it as it is."""
    normal, pull = np.eye(3), np.zeros(3)
    for i in range(len(points)):
        height = _above(points, i, plane)
        if abs(height) < _ON_FLOOR:
            row = (points[i, 0], points[i, 1], 1.0)
            for j in range(3):
                pull[j] += row[j] * height
                for k in range(3):
                    normal[j, k] += row[j] * row[k]
    return plane + np.linalg.solve(normal, pull)
