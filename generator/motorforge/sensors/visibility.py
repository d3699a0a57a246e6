"""What a pinhole sees. A sensor looks from one point, so this is a z-buffer and needs no acceleration structure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from motorforge.jit import kernel
from motorforge.mesh import Mesh, join
from motorforge.poses import transform_points
from motorforge.scenes.scene import Body

NEAR = 1e-3
"""Triangles are clipped this many metres in front of the camera plane."""


@dataclass(frozen=True)
class Geometry:
    """All bodies of a scene as one list of triangles."""

    mesh: Mesh
    instances: np.ndarray
    """Each triangle's body."""
    two_sided: np.ndarray

    @classmethod
    def of(cls, bodies: Sequence[Body]) -> "Geometry":
        counts = [len(body.mesh.faces) for body in bodies]
        instances = np.repeat(np.arange(len(bodies), dtype=np.int32), counts)
        return cls(join([body.mesh for body in bodies]), instances, np.repeat([not b.closed for b in bodies], counts))

    @cached_property
    def normals(self) -> np.ndarray:
        return _face_normals(self.mesh.vertices, self.mesh.faces)


@dataclass(frozen=True)
class Pinhole:
    """An OpenCV camera, or a window of one: pixel (0, 0) of the window is (`left`, `top`) of the image."""

    world_from_sensor: np.ndarray
    focal_x: float
    focal_y: float
    centre_x: float
    centre_y: float
    width: int
    height: int
    left: int = 0
    top: int = 0

    @property
    def lens(self) -> tuple[float, float, float, float]:
        """Focal lengths and principal point in the window's own pixels."""
        return (
            float(self.focal_x),
            float(self.focal_y),
            float(self.centre_x - self.left),
            float(self.centre_y - self.top),
        )

    def around(self, points: np.ndarray, margin: int = 0, inside: bool = True) -> "Pinhole":
        """The smallest window that shows the hull of world `points`, cut to this one if it must stay `inside`."""
        x, y, z = transform_points(np.linalg.inv(self.world_from_sensor), points).T
        if z.min() < 10 * NEAR:
            return self
        columns, rows = self.focal_x * x / z + self.centre_x, self.focal_y * y / z + self.centre_y
        low = np.floor([columns.min(), rows.min()]) - margin
        high = np.ceil([columns.max(), rows.max()]) + margin + 1
        if inside:
            low, high = np.clip([low, high], (self.left, self.top), (self.left + self.width, self.top + self.height))
        width, height = high - low
        return replace(self, left=int(low[0]), top=int(low[1]), width=int(width), height=int(height))


def render(geometry: Geometry, camera: Pinhole) -> tuple[np.ndarray, np.ndarray]:
    """Per pixel, the depth along z (0 for a miss) and the index of the triangle (-1 for a miss)."""
    vertices = transform_points(np.linalg.inv(camera.world_from_sensor), geometry.mesh.vertices)
    depth = np.zeros((camera.height, camera.width), np.float32)
    triangles = np.full(depth.shape, -1, np.int32)
    _rasterise(
        vertices, np.ascontiguousarray(geometry.mesh.faces, np.int32), geometry.two_sided, camera.lens, depth, triangles
    )
    return depth, triangles


@kernel
def _face_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    normals = np.empty((len(faces), 3), np.float32)
    for face in range(len(faces)):
        x, y, z = _cross(vertices, faces[face, 0], faces[face, 1], faces[face, 2])
        scale = 1 / max(math.sqrt(x * x + y * y + z * z), 1e-30)
        normals[face, 0], normals[face, 1], normals[face, 2] = x * scale, y * scale, z * scale
    return normals


@kernel
def _cross(vertices: np.ndarray, a: int, b: int, c: int) -> tuple[float, float, float]:
    ux, uy, uz = vertices[b, 0] - vertices[a, 0], vertices[b, 1] - vertices[a, 1], vertices[b, 2] - vertices[a, 2]
    vx, vy, vz = vertices[c, 0] - vertices[a, 0], vertices[c, 1] - vertices[a, 1], vertices[c, 2] - vertices[a, 2]
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


@kernel
def _rasterise(
    vertices: np.ndarray,
    faces: np.ndarray,
    two_sided: np.ndarray,
    lens: tuple[float, float, float, float],
    depth: np.ndarray,
    triangles: np.ndarray,
) -> None:
    """`depth` holds 1/z while triangles are drawn, because that is linear across the image."""
    fx, fy, cx, cy = lens
    corners = np.empty((4, 2))
    for face in range(len(faces)):
        a = faces[face, 0]
        nx, ny, nz = _cross(vertices, a, faces[face, 1], faces[face, 2])
        offset = nx * vertices[a, 0] + ny * vertices[a, 1] + nz * vertices[a, 2]
        if not (offset < 0 or (offset > 0 and two_sided[face])):
            continue
        count = 0
        for corner in range(3):
            here, following = faces[face, corner], faces[face, (corner + 1) % 3]
            if vertices[here, 2] >= NEAR:
                corners[count, 0] = fx * vertices[here, 0] / vertices[here, 2] + cx
                corners[count, 1] = fy * vertices[here, 1] / vertices[here, 2] + cy
                count += 1
            if (vertices[here, 2] >= NEAR) != (vertices[following, 2] >= NEAR):
                # Always from the lower index, so that both triangles of an edge get the very same point.
                p, q = min(here, following), max(here, following)
                t = (NEAR - vertices[p, 2]) / (vertices[q, 2] - vertices[p, 2])
                corners[count, 0] = fx * (vertices[p, 0] + t * (vertices[q, 0] - vertices[p, 0])) / NEAR + cx
                corners[count, 1] = fy * (vertices[p, 1] + t * (vertices[q, 1] - vertices[p, 1])) / NEAR + cy
                count += 1
        per_column, per_row = nx / (fx * offset), ny / (fy * offset)
        plane = (per_column, per_row, nz / offset - per_column * cx - per_row * cy)
        for fan in range(1, count - 1):
            first, second = (corners[0, 1], corners[0, 0]), (corners[fan, 1], corners[fan, 0])
            _fill(first, second, (corners[fan + 1, 1], corners[fan + 1, 0]), plane, face, depth, triangles)
    flat = depth.ravel()
    for pixel in range(len(flat)):
        flat[pixel] = np.float32(1) / flat[pixel] if flat[pixel] > 0 else np.float32(0)


@kernel
def _fill(
    top: tuple[float, float],
    middle: tuple[float, float],
    bottom: tuple[float, float],
    plane: tuple[float, float, float],
    face: int,
    nearness: np.ndarray,
    triangles: np.ndarray,
) -> None:
    """Draw one triangle of (row, column) corners. Spans are half open, so neighbours leave no crack."""
    if middle[0] < top[0]:
        top, middle = middle, top
    if bottom[0] < middle[0]:
        middle, bottom = bottom, middle
    if middle[0] < top[0]:
        top, middle = middle, top
    height, width = nearness.shape
    if max(top[1], middle[1], bottom[1]) < 0 or min(top[1], middle[1], bottom[1]) > width:
        return
    long_slope = (bottom[1] - top[1]) / (bottom[0] - top[0])
    step, label = np.float32(plane[0]), np.int32(face)
    for start, end in ((top, middle), (middle, bottom)):
        slope = (end[1] - start[1]) / (end[0] - start[0])
        for row in range(math.ceil(min(max(start[0], 0.0), height)), math.ceil(max(min(end[0], height), 0.0))):
            one, other = top[1] + (row - top[0]) * long_slope, start[1] + (row - start[0]) * slope
            left = math.ceil(min(max(min(one, other), 0.0), width))
            right = math.ceil(max(min(max(one, other), width), 0.0))
            first = np.float32(plane[0] * left + plane[1] * row + plane[2])
            # Unsigned indices and unconditional stores let the compiler vectorise the span.
            y, x0 = np.uint64(row), np.uint64(left)
            for i in range(np.int32(right - left)):
                x = x0 + np.uint64(i)
                value, old = first + step * np.float32(np.int32(i)), nearness[y, x]
                triangles[y, x] = label if value > old else triangles[y, x]
                nearness[y, x] = max(value, old)
