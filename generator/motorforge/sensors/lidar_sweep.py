"""What one turn of a LiDAR hits.

All beams leave one point, so no acceleration structure is needed. But a triangle's edges are curves in azimuth and
elevation: each triangle is binned by its angular bounds, and the rays inside them get the exact test.
"""

import functools
import math

import numpy as np

from motorforge.jit import kernel
from motorforge.poses import transform_points
from motorforge.sensors.lidar_presets import LidarModel
from motorforge.sensors.visibility import Geometry
from motorforge.vectors import Vector, cross, dot

_SLACK = 1e-9


@functools.lru_cache(maxsize=8)
def beam_directions(model: LidarModel) -> np.ndarray:
    """(3, beams, columns) unit vectors in the sensor's frame."""
    elevation = np.radians(model.elevations)[:, None]
    azimuth = np.arange(model.columns) * 2 * np.pi / model.columns
    level = np.cos(elevation)
    return np.stack(np.broadcast_arrays(level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)))


def sweep(geometry: Geometry, model: LidarModel, world_from_sensor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per beam and column, the range (0 for a miss) and the index of the triangle (-1 for a miss)."""
    vertices = transform_points(np.linalg.inv(world_from_sensor), geometry.mesh.vertices)
    directions = beam_directions(model)
    ranges, triangles = np.zeros(directions.shape[1:], np.float32), np.full(directions.shape[1:], -1, np.int32)
    faces = np.ascontiguousarray(geometry.mesh.faces, np.int32)
    _sweep(vertices, faces, geometry.two_sided, directions, ranges, triangles)
    return ranges, triangles


@kernel
def _sweep(
    vertices: np.ndarray,
    faces: np.ndarray,
    two_sided: np.ndarray,
    directions: np.ndarray,
    ranges: np.ndarray,
    triangles: np.ndarray,
) -> None:
    """`ranges` holds 1/range while triangles are drawn, because that is linear in the ray's direction."""
    columns, sines = ranges.shape[1], directions[2, :, 0].copy()
    azimuths = np.arctan2(vertices[:, 1], vertices[:, 0]) * (columns / (2 * np.pi))
    for face in range(len(faces)):
        i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
        a, b, c = _vertex(vertices, i), _vertex(vertices, j), _vertex(vertices, k)
        volume = dot(a, cross(b, c))
        if volume < 0:
            b, c = c, b
        elif not (volume > 0 and two_sided[face]):
            continue
        # A ray hits if it is on the inner side of the three planes through the sensor and an edge.
        planes = cross(a, b), cross(b, c), cross(c, a)
        low, high = _sine_bounds((a, b, c), planes)
        second = (azimuths[j] - azimuths[i] + columns / 2) % columns - columns / 2
        third = (azimuths[k] - azimuths[i] + columns / 2) % columns - columns / 2
        left, right = azimuths[i] + min(0.0, second, third), azimuths[i] + max(0.0, second, third)
        ups = planes[0][2], planes[1][2], planes[2][2]
        if min(ups) >= 0 or max(ups) <= 0:  # The spin axis passes through it.
            low, high = -1.0 if max(ups) <= 0 else low, 1.0 if min(ups) >= 0 else high
            left, right = 0.0, columns - 1.0
        start = math.ceil(left - _SLACK)
        count = math.floor(right + _SLACK) + 1 - start
        start %= columns
        for row in range(np.searchsorted(sines, low - _SLACK), np.searchsorted(sines, high + _SLACK)):
            # Two spans, where the triangle lies across the seam between the last column and the first.
            for first, last in ((start, min(start + count, columns)), (0, start + count - columns)):
                _test_span(directions, planes, 1 / abs(volume), face, row, first, last, ranges, triangles)
    flat = ranges.ravel()
    for ray in range(len(flat)):
        flat[ray] = np.float32(1) / flat[ray] if flat[ray] > 0 else np.float32(0)


@kernel
def _vertex(vertices: np.ndarray, index: int) -> Vector:
    return vertices[index, 0], vertices[index, 1], vertices[index, 2]


@kernel
def _sine_bounds(corners: tuple[Vector, Vector, Vector], planes: tuple[Vector, Vector, Vector]) -> tuple[float, float]:
    """The least and greatest sine of the outline's elevation. An edge can arch past both its ends."""
    low, high = 1.0, -1.0
    for edge in range(3):
        start, end, normal = corners[edge], corners[(edge + 1) % 3], planes[edge]
        sine = start[2] / math.sqrt(dot(start, start))
        rise_at_start, rise_at_end = cross(normal, start)[2], cross(normal, end)[2]
        low, high = min(low, sine), max(high, sine)
        if rise_at_start * rise_at_end < 0:
            peak = math.copysign(math.sqrt((normal[0] ** 2 + normal[1] ** 2) / dot(normal, normal)), rise_at_start)
            low, high = min(low, peak), max(high, peak)
    return low, high


@kernel
def _test_span(
    directions: np.ndarray,
    planes: tuple[Vector, Vector, Vector],
    scale: float,
    face: int,
    row: int,
    first: int,
    last: int,
    nearness: np.ndarray,
    triangles: np.ndarray,
) -> None:
    """Neighbours share an edge's plane with opposite signs, so no ray slips between them."""
    y, label = np.uint64(row), np.int32(face)
    for step in range(last - first):
        x = np.uint64(first) + np.uint64(step)
        ray = directions[0, y, x], directions[1, y, x], directions[2, y, x]
        u, v, w = dot(ray, planes[0]), dot(ray, planes[1]), dot(ray, planes[2])
        value, old = np.float32((u + v + w) * scale), nearness[y, x]
        nearer = (u >= 0) & (v >= 0) & (w >= 0) & (value > old)
        triangles[y, x] = label if nearer else triangles[y, x]
        nearness[y, x] = value if nearer else old
