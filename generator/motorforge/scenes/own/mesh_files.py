"""Read a user's mesh file."""

import functools
import io
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from motorforge.errors import UserError, suggest
from motorforge.mesh import Mesh, join

FORMATS = ("stl", "obj", "ply", "glb")
MAX_FILE_BYTES = 2_000_000_000
_CAD_FORMATS = ("step", "stp", "iges", "igs")


def format_of(file: Path) -> str:
    return file.suffix[1:].lower()


def read_mesh(file: Path, node: str | None = None) -> Mesh:
    """Every triangle of the file, or of one node of a GLB, in the file's own coordinates."""
    kind = format_of(file)
    if kind in _CAD_FORMATS:
        raise UserError(
            f"{file} is a CAD model, not a mesh. Export each part as STL from your CAD program, or open the file in "
            "FreeCAD and choose File > Export > STL Mesh."
        )
    if kind not in FORMATS:
        raise UserError(f"{file}: a mesh file must be STL, OBJ, PLY or GLB.")
    if not file.is_file():
        raise UserError(f"The mesh file {file} does not exist.")
    if node is not None and kind != "glb":
        raise UserError(f"{file}: only a GLB file has nodes to choose from.")
    status = file.stat()
    if status.st_size > MAX_FILE_BYTES:
        raise UserError(f"{file} is past the limit of {MAX_FILE_BYTES // 10**9} GB. Export it with fewer triangles.")
    pieces = _pieces(file, status.st_mtime_ns, status.st_size)
    meshes = [mesh for names, mesh in pieces if node is None or node in names]
    if node is not None and not meshes:
        known = dict.fromkeys(name for names, _ in pieces for name in names)
        raise UserError(f"{file} has no node '{node}' with a mesh. {suggest(node, known)}")
    return join(meshes)


@functools.lru_cache(maxsize=64)
def _pieces(file: Path, *version: int) -> list[tuple[list[str], Mesh]]:
    """Each placed mesh, with the names of its node and of that node's parents."""
    import trimesh

    kind, data = format_of(file), file.read_bytes()
    try:
        with warnings.catch_warnings():
            # numpy 1 only warns where it stops at a word that is not a number.
            warnings.filterwarnings("error", "string or file could not be read")
            source = io.BytesIO(_as_trimesh_needs(data, kind))
            scene: Any = trimesh.load(source, kind, force="scene", process=False, skip_materials=True)
        pieces = []
        for node in scene.graph.nodes_geometry:
            pose, name = scene.graph[node]
            if isinstance(shape := scene.geometry[name], trimesh.Trimesh) and len(shape.faces):
                mesh = Mesh(np.asarray(shape.vertices, float), np.asarray(shape.faces, np.int32))
                pieces.append((_lineage(node, scene.graph.transforms.parents), mesh.transformed(pose)))
    except Exception as error:  # trimesh has no error of its own for a bad file.
        raise UserError(f"{file} is damaged, cut short or not {kind.upper()} ({error}).") from error
    if not pieces:
        raise UserError(f"{file} holds no triangles. It may be cut short, a point cloud, or not {kind.upper()}.")
    for _, mesh in pieces:
        if not np.isfinite(mesh.vertices).all() or not 0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.vertices):
            raise UserError(f"{file} is damaged: a triangle has a corner that is missing or not a number.")
    return pieces


def _as_trimesh_needs(data: bytes, kind: str) -> bytes:
    """Text as plain UTF-8 with decimal points. trimesh would lose a first line that has a BOM."""
    if kind == "glb" or (kind == "stl" and len(data) == 84 + 50 * int.from_bytes(data[80:84], "little")):
        return data
    binary = b""
    if kind == "ply" and b"format binary" in data[:100]:
        end = data.index(b"end_header")
        data, binary = data[:end], data[end:]
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace").read()
    if kind == "ply" and not binary:
        header, _, rows = text.partition("end_header")
        if sum(map(int, re.findall(r"^element \S+ +(\d+)", header, re.MULTILINE))) > len(rows.strip().splitlines()):
            raise ValueError("it has fewer rows than its header says")
    return (re.sub(r"(?<=\d),(?=\d)", ".", text) if "," in text else text).encode() + binary


def _lineage(node: str, parents: dict[str, str]) -> list[str]:
    names = [node]
    while (parent := parents.get(names[-1])) is not None and parent not in names:
        names.append(parent)
    return names
