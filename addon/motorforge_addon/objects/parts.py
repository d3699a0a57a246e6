"""An assembly's children follow its bodies, in place, so that modifiers, visibility and users' materials stay."""

import json
from collections.abc import Sequence

import bpy
import numpy as np

from motorforge.scans.classes import ClassSet
from motorforge.scans.scan import Screw
from motorforge.scenes.scene import Body

from .. import shading
from ..meshes import checksum, write_mesh
from . import classes
from .roles import children, new_object, pin, remove

CHECKSUM = "motorforge_checksum"
"""Of a part's mesh as it was built."""


def sync_parts(root: bpy.types.Object, bodies: Sequence[Body], class_set: ClassSet) -> None:
    wanted, existing = {body.name for body in bodies}, dict[str, bpy.types.Object]()
    for part in children(root, "PART"):
        if part.motorforge.part not in wanted:
            remove(part)
        else:
            existing.setdefault(part.motorforge.part, part)
    for body in bodies:
        if body.name not in existing:
            name = f"{root.name} {body.name}"
            part = existing[body.name] = new_object(name, "PART", bpy.data.meshes.new(name), root)
            part.motorforge.part = body.name
            pin(part)
        _update(existing[body.name], body, class_set, root.motorforge.color_by)
    root.motorforge.part_count = len(bodies)
    unused = [material for material in bpy.data.materials if not material.users and shading.is_ours(material)]
    for material in unused:
        bpy.data.materials.remove(material)


def _update(part: bpy.types.Object, body: Body, class_set: ClassSet, color_by: str) -> None:
    if part.data.is_editmode:  # Blender would refuse.
        return
    if part.data.users > 1:  # A linked duplicate must not change with this one.
        part.data = part.data.copy()
    if part.data.get(CHECKSUM) != (built := checksum(body.mesh)):
        write_mesh(part.data, body.mesh)
        part.data[CHECKSUM] = built
    settings, name = part.motorforge, class_set.names[body.label]
    settings.optics, settings.screw_pose = shading.to_json(body.material), _screw_text(body.screw)
    classes.set_class(part, name if body.label else "")
    surface = shading.class_surface(body.label, name) if color_by == "CLASS" else body.material
    slots = part.data.materials
    if not slots:
        slots.append(shading.blender_material(surface))
    elif slots[0] is None or shading.is_ours(slots[0]):
        slots[0] = shading.blender_material(surface)


def _screw_text(screw: Screw | None) -> str:
    return json.dumps([screw.kind, screw.position.tolist(), screw.axis.tolist(), screw.drive]) if screw else ""


def screw_of(part: bpy.types.Object) -> Screw | None:
    """In the part's own frame."""
    if not part.motorforge.screw_pose:
        return None
    kind, position, axis, drive = json.loads(part.motorforge.screw_pose)
    return Screw(kind, np.array(position), np.array(axis), drive)
