"""The exact least distance between two triangle meshes."""

import math

import numpy as np

from motorforge.jit import kernel
from motorforge.mesh import Mesh
from motorforge.vectors import Vector, cross, dot


def mesh_distance(one: Mesh, other: Mesh) -> float:
    """Between their surfaces: 0 where they touch or cross."""
    return _least_distance(one.vertices[one.faces], other.vertices[other.faces])


@kernel
def _least_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Only triangles whose bounding boxes are nearer than the best so far get the exact test."""
    boxes, others = _boxes(first), _boxes(second)
    hull = np.array([others[:, k].min() if k < 3 else others[:, k].max() for k in range(6)]).reshape(1, 6)
    gaps = np.array([_box_gap(boxes, i, hull, 0) for i in range(len(first))])
    # The corners give a bound that spares the first triangles most of their exact tests.
    best, corner = np.inf, first[gaps.argmin(), 0]
    for j in range(len(second)):
        offset = _between(corner, second[j, 0])
        best = min(best, dot(offset, offset))
    for i in np.argsort(gaps):
        if gaps[i] >= best:
            break
        for j in range(len(second)):
            if _box_gap(boxes, i, others, j) < best:
                best = min(best, _to_triangle(first[i], second[j]), _to_triangle(second[j], first[i]))
    return math.sqrt(best)


@kernel
def _boxes(triangles: np.ndarray) -> np.ndarray:
    boxes = np.empty((len(triangles), 6))
    for i in range(len(triangles)):
        for axis in range(3):
            a, b, c = triangles[i, 0, axis], triangles[i, 1, axis], triangles[i, 2, axis]
            boxes[i, axis], boxes[i, axis + 3] = min(a, b, c), max(a, b, c)
    return boxes


@kernel
def _box_gap(boxes: np.ndarray, i: int, others: np.ndarray, j: int) -> float:
    """Squared, as are all distances below."""
    total = 0.0
    for axis in range(3):
        total += max(boxes[i, axis] - others[j, axis + 3], others[j, axis] - boxes[i, axis + 3], 0.0) ** 2
    return total


@kernel
def _to_triangle(edges: np.ndarray, face: np.ndarray) -> float:
    """From the outline of one triangle to the whole of another."""
    normal = cross(_between(face[0], face[1]), _between(face[0], face[2]))
    best = np.inf
    for corner in range(3):
        start, end = edges[corner], edges[(corner + 1) % 3]
        along = _between(start, end)
        for k in range(3):
            side = _between(face[k], face[(k + 1) % 3])
            best = min(best, _between_segments(_between(face[k], start), along, side))
        above, rise = dot(normal, _between(face[0], start)), dot(normal, along)
        if _is_over(face, normal, start, along, 0.0):
            best = min(best, above**2 / dot(normal, normal))
        if above * (above + rise) < 0 and _is_over(face, normal, start, along, -above / rise):
            return 0.0
    return best


@kernel
def _is_over(face: np.ndarray, normal: Vector, start: np.ndarray, along: Vector, share: float) -> bool:
    for k in range(3):
        x, y, z = _between(face[k], start)
        offset = (x + share * along[0], y + share * along[1], z + share * along[2])
        if dot(cross(_between(face[k], face[(k + 1) % 3]), offset), normal) < 0:
            return False
    return dot(normal, normal) > 0


@kernel
def _between_segments(offset: Vector, u: Vector, v: Vector) -> float:
    """Between `offset + s u` and `t v`, with s and t in 0..1."""
    uu, uv, vv, ou, ov = dot(u, u), dot(u, v), dot(v, v), dot(offset, u), dot(offset, v)
    skew = uu * vv - uv * uv
    s = min(max((uv * ov - vv * ou) / skew, 0.0), 1.0) if skew > 0 else 0.0
    t = min(max((uv * s + ov) / vv, 0.0), 1.0) if vv > 0 else 0.0
    s = min(max((uv * t - ou) / uu, 0.0), 1.0) if uu > 0 else 0.0
    gap = (offset[0] + s * u[0] - t * v[0], offset[1] + s * u[1] - t * v[1], offset[2] + s * u[2] - t * v[2])
    return dot(gap, gap)


@kernel
def _between(start: np.ndarray, end: np.ndarray) -> Vector:
    return end[0] - start[0], end[1] - start[1], end[2] - start[2]
