"""Triangle arrays into Blender meshes and out of them.

From Blender 4.1 on, the arrays are attributes, which copy many times faster than vertices and loops do. A checkout
also serves the older Blender of a Linux distribution.
"""

import math
import zlib
from typing import Any

import bmesh
import bpy
import numpy as np

from motorforge.mesh import Mesh

_SHARP_ANGLE = math.radians(33)
_MODERN = bpy.app.version >= (4, 1)


def _positions(mesh: bpy.types.Mesh) -> tuple[Any, str]:
    return (mesh.attributes["position"].data, "vector") if _MODERN else (mesh.vertices, "co")


def _corners(mesh: bpy.types.Mesh) -> tuple[Any, str]:
    return (mesh.attributes[".corner_vert"].data, "value") if _MODERN else (mesh.loops, "vertex_index")


def write_mesh(target: bpy.types.Mesh, mesh: Mesh) -> None:
    """Replace the geometry, and keep the materials."""
    count = len(mesh.faces)
    target.clear_geometry()
    target.vertices.add(len(mesh.vertices))
    target.loops.add(3 * count)
    target.polygons.add(count)
    for (items, name), array in zip((_positions(target), _corners(target)), _as_stored(mesh), strict=True):
        items.foreach_set(name, array.ravel())
    target.polygons.foreach_set("loop_start", np.arange(0, 3 * count, 3, dtype=np.int32))
    if _MODERN:
        target.update(calc_edges=True)
        target.set_sharp_from_angle(angle=_SHARP_ANGLE)
    else:
        _finish_in_old_blender(target, count)


def _finish_in_old_blender(target: bpy.types.Mesh, count: int) -> None:
    """With sharp edges marked one by one, because a later Blender would turn an angle into a modifier."""
    target.polygons.foreach_set("loop_total", np.full(count, 3, np.int32))
    target.polygons.foreach_set("use_smooth", np.ones(count, bool))
    target.update(calc_edges=True)
    linked = bmesh.new()
    linked.from_mesh(target)
    target.edges.foreach_set("use_edge_sharp", [edge.calc_face_angle(0) > _SHARP_ANGLE for edge in linked.edges])
    target.use_auto_smooth, target.auto_smooth_angle = True, math.pi


def read_mesh(source: bpy.types.Mesh) -> Mesh:
    """`source` has faces."""
    triangles = len(source.loops) - 2 * len(source.polygons)
    vertices, faces = np.empty((len(source.vertices), 3), np.float32), np.empty((triangles, 3), np.int32)
    corners = _corners(source)
    if triangles > len(source.polygons):
        source.calc_loop_triangles()
        corners = source.loop_triangles, "vertices"
    for (items, name), array in (_positions(source), vertices), (corners, faces):
        items.foreach_get(name, array.ravel())
    return Mesh(vertices.astype(np.float64), faces)


def checksum(mesh: Mesh) -> str:
    """The same before and after a trip through Blender."""
    return "".join(f"{zlib.crc32(array.tobytes()):08x}" for array in _as_stored(mesh))


def _as_stored(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    return np.ascontiguousarray(mesh.vertices, np.float32), np.ascontiguousarray(mesh.faces, np.int32)
