"""Evaluated meshes as the `parts` of a config, with their mesh files."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from motorforge.mesh import Mesh
from motorforge.scans.atomic import whole_file
from motorforge.scans.classes import ClassSet

from .evaluated import Placed
from .objects.parts import screw_of

SCREW_AXES = {"+X": (1, 0, 0), "+Y": (0, 1, 0), "+Z": (0, 0, 1), "-X": (-1, 0, 0), "-Y": (0, -1, 0), "-Z": (0, 0, -1)}


def matrix_table(pose: np.ndarray) -> list[list[float]]:
    """A config's matrices move in millimetres."""
    table = pose.copy()
    table[:3, 3] = (1000 * table[:3, 3]).round(4)
    return (table + 0.0).tolist()


class MeshParts:
    """Files are named by their content, so instances share one, and no file that a config names is ever replaced."""

    def __init__(self, folder: Path, classes: ClassSet, frame_from_world: np.ndarray) -> None:
        self._folder, self._classes, self._frame_from_world = folder, classes, frame_from_world
        self._files: dict[int, tuple[Mesh, Path]] = {}

    def table(self, placed: Placed) -> dict[str, Any]:
        body, pose = placed.body, self._frame_from_world @ placed.pose
        if np.linalg.matrix_rank(pose[:3, :3]) < 3:  # A config takes no matrix that flattens.
            body, pose = body.transformed(pose), np.eye(4)
        table = {"file": str(self._file(body.mesh)), "name": body.name, "class": self._classes.names[body.label]}
        material = {key: getattr(body.material, key) for key in ("color", "reflectance", "gloss")}
        screw = {"screw": screw} if (screw := _screw_table(placed)) else {}
        return table | {"matrix": matrix_table(pose), "material": material} | screw

    def _file(self, mesh: Mesh) -> Path:
        if id(mesh) not in self._files:
            import trimesh

            data = trimesh.exchange.ply.export_ply(trimesh.Trimesh(mesh.vertices, mesh.faces, process=False))
            file = self._folder / f"{hashlib.sha256(data).hexdigest()[:16]}.ply"
            with whole_file(file) as stream:
                stream.write(data)
            self._files[id(mesh)] = mesh, file
        return self._files[id(mesh)][1]


def _screw_table(placed: Placed) -> dict[str, Any] | None:
    settings, mesh = placed.original.motorforge, placed.body.mesh
    if screw := screw_of(placed.original):
        pose = {"position": screw.position.tolist(), "axis": screw.axis.tolist()}
        return {"kind": screw.kind, "drive": screw.drive, **pose}
    if not settings.is_screw:
        return None
    table = {"kind": settings.screw_kind.strip() or "screw"}
    if settings.screw_axis not in SCREW_AXES:
        return table
    axis, (low, high) = np.array(SCREW_AXES[settings.screw_axis]), mesh.bounds()
    return table | {"position": ((low + high + axis * (high - low)) / 2).tolist(), "axis": axis.tolist()}
