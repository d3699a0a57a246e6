"""Finding and making objects by their role."""

from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Matrix

from motorforge.errors import UserError

FORMAT_VERSION = 1
"""Of what the add-on stores in a .blend. It goes up when an older add-on would misread a file."""
FORMAT_KEY = "motorforge_format"
ROLES = ("NONE", "PART", "MOTOR", "CLAMP", "WORKCELL", "SENSOR", "CROP")
"""A .blend stores the position, so new roles go to the end."""
ASSEMBLIES = ("MOTOR", "CLAMP", "WORKCELL")
"""Empties that hold parameters. Their children are the parts that were built from them."""


def metres_per_unit(scene: bpy.types.Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(str(np.float32(units.scale_length)))


def pose_in_metres(matrix: Matrix, scene: bpy.types.Scene) -> np.ndarray:
    pose = np.array(matrix, float)
    pose[:3] *= metres_per_unit(scene)
    return pose


def rigid_pose(matrix: Matrix, scene: bpy.types.Scene) -> np.ndarray:
    """In metres, without scale or mirroring."""
    pose = np.array(matrix.to_quaternion().to_matrix().to_4x4(), float)
    pose[:3, 3] = pose_in_metres(matrix, scene)[:3, 3]
    return pose


def new_object(name: str, role: str, data: bpy.types.ID | None, parent: bpy.types.Object) -> bpy.types.Object:
    """A child, in its parent's collections."""
    child = bpy.data.objects.new(name, data)
    child.motorforge.role, child.parent = role, parent
    for collection in parent.users_collection:
        collection.objects.link(child)
    return child


def new_root(context: bpy.types.Context, name: str, role: str, data: bpy.types.ID | None = None) -> bpy.types.Object:
    """At the 3D cursor, and scaled so that its children are in metres whatever the scene's unit."""
    root = bpy.data.objects.new(name, data)
    root.motorforge.role, root.empty_display_size = role, 0.02
    root.location, root.scale = context.scene.cursor.location, [1 / metres_per_unit(context.scene)] * 3
    root.lock_scale = [True] * 3
    context.collection.objects.link(root)
    context.scene[FORMAT_KEY] = max(context.scene.get(FORMAT_KEY, 0), FORMAT_VERSION)
    return root


def pin(obj: bpy.types.Object, pinned: bool = True) -> None:
    """Parameters place this object, so the mouse must not."""
    obj.lock_location = obj.lock_rotation = [pinned] * 3
    obj.lock_scale = [True] * 3


def ancestry(obj: bpy.types.Object | None) -> Iterator[bpy.types.Object]:
    while obj is not None:
        yield obj
        obj = obj.parent


def owner(obj: bpy.types.Object | None, role: str) -> bpy.types.Object | None:
    return next((one for one in ancestry(obj) if one.motorforge.role == role), None)


def children(parent: bpy.types.Object, role: str) -> list[bpy.types.Object]:
    # A deleted object can linger in the file, outside every collection.
    return [child for child in parent.children if child.motorforge.role == role and child.users_collection]


def in_scene(scene: bpy.types.Scene, role: str) -> list[bpy.types.Object]:
    return sorted((obj for obj in scene.objects if obj.motorforge.role == role), key=lambda obj: obj.name)


def current(context: bpy.types.Context, role: str) -> bpy.types.Object | None:
    """What the panels edit: the one that the active object belongs to or holds, or else the scene's first."""
    active = context.view_layer.objects.active
    if found := owner(active, role):
        return found
    held = [child for one in ancestry(active) for child in children(one, role)]
    return next(iter(held or in_scene(context.scene, role)), None)


def required(context: bpy.types.Context, role: str) -> bpy.types.Object:
    if (found := current(context, role)) is None:
        raise UserError(f"The scene has no {role.lower()}. Add one first.")
    return found


def family(root: bpy.types.Object) -> list[bpy.types.Object]:
    return [root, *(child for child in root.children_recursive if child.motorforge.role != "NONE")]


def select_only(context: bpy.types.Context, root: bpy.types.Object) -> None:
    """A cell is only made active, because in outlines it is hard to make out."""
    for obj in context.selected_objects:
        obj.select_set(False)
    context.view_layer.update()
    for obj in family(root) if root.motorforge.role not in ("CLAMP", "WORKCELL") else ():
        obj.select_set(True)
    context.view_layer.objects.active = root


def remove(obj: bpy.types.Object) -> None:
    """With its data, unless something else uses that."""
    data = obj.data
    bpy.data.objects.remove(obj)
    if data is not None and not data.users:
        bpy.data.batch_remove([data])
