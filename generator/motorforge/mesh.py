"""Triangle meshes as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motorforge.poses import transform_points


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray
    """(V, 3) float64."""
    faces: np.ndarray
    """(F, 3) int32, anticlockwise seen from outside."""

    def transformed(self, pose: np.ndarray) -> "Mesh":
        mirrored = np.linalg.det(pose[:3, :3]) < 0
        return Mesh(transform_points(pose, self.vertices), self.faces[:, ::-1] if mirrored else self.faces)

    def bounds(self) -> np.ndarray:
        """The lowest and the highest corner."""
        columns = np.ascontiguousarray(self.vertices.T)
        return np.stack([columns.min(axis=1), columns.max(axis=1)])


def join(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    faces = [mesh.faces + np.int32(start) for mesh, start in zip(meshes, starts[:-1], strict=True)]
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(faces))
