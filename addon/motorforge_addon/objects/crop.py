"""The crop box: an empty drawn as a cube, which is moved, turned and scaled like any object."""

import bpy
import numpy as np
from mathutils import Matrix

from motorforge.errors import UserError
from motorforge.poses import Box

from .roles import metres_per_unit, new_object, new_root, rigid_pose


def add_crop(context: bpy.types.Context, box: Box, parent: bpy.types.Object | None = None) -> bpy.types.Object:
    """`box` is in metres, in the frame of the parent or else about the 3D cursor."""
    crop = new_object("Crop Box", "CROP", None, parent) if parent else new_root(context, "Crop Box", "CROP")
    crop.empty_display_type, crop.empty_display_size, crop.lock_scale = "CUBE", 0.5, [False] * 3
    crop.matrix_basis = crop.matrix_basis @ matrix_of(box)
    return crop


def matrix_of(box: Box) -> Matrix:
    return Matrix((box.world_from_box @ np.diag([*box.size, 1])).tolist())


def _size(crop: bpy.types.Object, scene: bpy.types.Scene) -> np.ndarray:
    return np.abs(crop.matrix_world.to_scale()) * 2 * crop.empty_display_size * metres_per_unit(scene)


def size_in_mm(settings: bpy.types.PropertyGroup) -> list[float]:
    return (1000 * _size(settings.id_data, bpy.context.scene)).tolist()


def resize_in_mm(settings: bpy.types.PropertyGroup, size: tuple[float, float, float]) -> None:
    crop = settings.id_data
    bpy.context.view_layer.update()
    crop.scale = np.multiply(crop.scale, size) / np.maximum(size_in_mm(settings), 1e-9)


def scene_crop(scene: bpy.types.Scene, rendered: set[bpy.types.Object]) -> Box | None:
    crops = [obj for obj in rendered if obj.motorforge.role == "CROP" and scene.motorforge.use_crop]
    if len(crops) > 1:
        names = " and ".join(sorted(f"'{crop.name}'" for crop in crops))
        raise UserError(f"{names} are each a crop box. Delete all but one, or disable them in renders.")
    return Box(rigid_pose(crops[0].matrix_world, scene), _size(crops[0], scene)) if crops else None
