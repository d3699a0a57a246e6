"""Find the screws in a mesh, and the pose of each, from their shape."""

import numpy as np

from motorforge.errors import UserError
from motorforge.mesh import Mesh

_MAX_SHELLS = 2000
_LEAST_ROUND = 0.4
"""Hexagon heads and slots stay far below this; two screws in one lump, or a bracket, do not."""


def separate(mesh: Mesh) -> list[Mesh]:
    """One mesh for each lump. Shells whose bounds touch, such as a head and its shank, are one lump."""
    vertices, welded = np.unique(mesh.vertices[mesh.faces].reshape(-1, 3), axis=0, return_inverse=True)
    faces = welded.reshape(-1, 3)
    shells = _components(len(vertices), np.concatenate([faces[:, :2], faces[:, 1:]]))
    count = shells.max() + 1
    if count > _MAX_SHELLS:
        raise UserError(f"it falls into {count:,} pieces, past the limit of {_MAX_SHELLS:,} for finding screws")
    low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    np.minimum.at(low, shells, vertices)
    np.maximum.at(high, shells, vertices)
    reaches = (low[:, None] <= high[None] + 0.01 * (high - low).max()).all(axis=2)
    lumps = _components(count, np.argwhere(reaches & reaches.T))[shells]
    meshes = []
    for lump in range(lumps.max() + 1):
        renumbered = (np.cumsum(lumps == lump) - 1).astype(np.int32)
        meshes.append(Mesh(vertices[lumps == lump], renumbered[faces[lumps[faces[:, 0]] == lump]]))
    return meshes


def screw_pose(mesh: Mesh, product: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre of the top of the head, and the axis from the shank to the head.

    A head without a shank looks much the same from both ends, so it is taken to point out of the `product`'s bounds.
    """
    centre, axis = _axis_of_revolution(mesh)
    heights = (mesh.vertices - centre) @ axis
    radii = np.linalg.norm(np.cross(mesh.vertices - centre, axis), axis=1)
    rim = heights[radii > 0.85 * radii.max()]
    below, above = rim.min() - heights.min(), heights.max() - rim.max()
    has_shank = max(below, above) > 0.8 * radii.max()
    if (below < above) if has_shank else (centre - product.mean(axis=0)) @ axis < 0:
        axis, heights = -axis, -heights
    return centre + heights.max() * axis, axis


def _axis_of_revolution(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Every normal of a turned surface meets its axis, so the axis is the direction with the least moment about it.

    Unlike the longest direction of the points, this holds for stubby screws and any triangulation or winding.
    """
    corners = mesh.vertices[mesh.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    if not areas.any():
        raise UserError("its triangles have no area")
    centre = np.average(corners.mean(axis=1), axis=0, weights=areas)
    # The midpoints of the edges integrate the squared moment over a triangle exactly.
    midpoints = (corners + np.roll(corners, 1, axis=1)) / 2 - centre
    moments = np.cross(midpoints, (normals / np.sqrt(np.where(areas > 0, areas, 1))[:, None])[:, None]).reshape(-1, 3)
    sizes, directions = np.linalg.eigh(moments.T @ moments)
    if sizes[0] > _LEAST_ROUND * sizes[1]:
        raise UserError("its shape has no clear axis")
    return centre, directions[:, 0]


def _components(count: int, edges: np.ndarray) -> np.ndarray:
    """The number, from 0, of each node's connected component."""
    roots = np.arange(count)
    while True:
        ends = roots[edges]
        if (ends[:, 0] == ends[:, 1]).all():
            return np.unique(roots, return_inverse=True)[1]
        np.minimum.at(roots, ends.max(axis=1), ends.min(axis=1))
        while (roots != roots[roots]).any():
            roots = roots[roots]
