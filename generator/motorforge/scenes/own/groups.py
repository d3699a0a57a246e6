"""The bodies that a group's mesh files make."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motorforge.errors import UserError
from motorforge.mesh import Mesh
from motorforge.poses import rotation, scaling, transform_points
from motorforge.scans.classes import ClassSet
from motorforge.scans.scan import Screw
from motorforge.scenes.own.mesh_files import format_of, read_mesh
from motorforge.scenes.own.screw_poses import screw_pose, separate
from motorforge.scenes.own.tables import METRES_PER_MESH_UNIT, Group, Part
from motorforge.scenes.scene import Body

Z_UP_FROM_GLTF = rotation(x=90).round()
_PLAUSIBLE_METRES = (0.008, 30.0)
"""Sizes for which the usual unit of a file is believed."""


def bounds_of(bodies: Sequence[Body]) -> np.ndarray:
    corners = np.concatenate([body.mesh.bounds() for body in bodies])
    return np.stack([corners.min(axis=0), corners.max(axis=0)])


def check_meshes(groups: Sequence[Group]) -> None:
    """Read every file, so that a bad one is named before any work starts."""
    for group in groups:
        group_bodies(group, ClassSet(tuple(part.class_name for part in group.parts)))


def group_bodies(group: Group, classes: ClassSet) -> tuple[Body, ...]:
    """In metres, in the group's own frame. Files are read once, and again only when they have changed."""
    versions = [(part.file.stat().st_mtime_ns, part.file.stat().st_size) for part in group.parts if part.file.exists()]
    return _group_bodies(group.model_dump_json(), classes, tuple(versions))


@functools.lru_cache(maxsize=4096)
def _group_bodies(description: str, classes: ClassSet, versions: object) -> tuple[Body, ...]:
    group = Group.model_validate_json(description)
    bodies = [_body(part, group, classes) for part in group.parts]
    bounds = bounds_of(bodies)
    _check_unit(group, bounds)
    found: list[Body] = []
    for part, body in zip(group.parts, bodies, strict=True):
        found += _screws(part, body, bounds) if part.screw and not body.screw else [body]
    return tuple(found)


def _body(part: Part, group: Group, classes: ClassSet) -> Body:
    """Faces count from both sides, so open and flipped meshes scan like any other."""
    gltf = format_of(part.file) == "glb"
    metres = METRES_PER_MESH_UNIT[part.unit or group.unit or ("m" if gltf else "mm")]
    group_from_file = part.pose() @ scaling(metres, metres, metres) @ (Z_UP_FROM_GLTF if gltf else np.eye(4))
    screw = None
    if part.screw and part.screw.position and part.screw.axis:
        screw = Screw(part.screw.kind, np.array(part.screw.position), np.array(part.screw.axis), part.screw.drive)
    name, mesh = part.name or part.node or part.file.stem, read_mesh(part.file, part.node)
    # A vertex that no face uses would count towards bounds and pivots.
    used, faces = np.unique(mesh.faces, return_inverse=True)
    mesh = Mesh(mesh.vertices[used], faces.reshape(-1, 3).astype(np.int32))
    return Body(name, mesh, classes.id_of(part.class_name), part.surface(), screw=screw).transformed(group_from_file)


def _screws(part: Part, body: Body, product: np.ndarray) -> list[Body]:
    """A body for each screw in the part's file."""
    assert part.screw
    try:
        meshes = separate(body.mesh)
        screws = [Screw(part.screw.kind, *screw_pose(mesh, product), part.screw.drive) for mesh in meshes]
    except UserError as error:
        raise UserError(
            f"{part.file} is marked as a screw, but {error}. Put each screw in a file of its own, and give its "
            "screw.position and screw.axis."
        ) from error
    names = [f"{body.name}_{number + 1}" for number in range(len(meshes))] if len(meshes) > 1 else [body.name]
    return [replace(body, name=n, mesh=m, screw=s) for n, m, s in zip(names, meshes, screws, strict=True)]


def _check_unit(group: Group, bounds: np.ndarray) -> None:
    if group.unit or all(part.unit for part in group.parts):
        return
    size = float(np.ptp(transform_points(group.pose(), bounds), axis=0).max())
    if not _PLAUSIBLE_METRES[0] <= size <= _PLAUSIBLE_METRES[1]:
        file = group.parts[0].file
        raise UserError(
            f"In {'metres' if format_of(file) == 'glb' else 'millimetres'}, the group with {file.name} is "
            f'{size * 1000:.4g} mm across. Give the group its unit: unit = "m", "cm", "mm" or "in".'
        )
