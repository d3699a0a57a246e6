"""The scene as it would render, as labelled bodies in metres."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from motorforge.errors import UserError
from motorforge.materials import MATERIALS
from motorforge.mesh import Mesh
from motorforge.poses import Box
from motorforge.scans.classes import ClassSet
from motorforge.scenes.scene import Body
from motorforge.sensors.camera import Camera
from motorforge.sensors.lidar import Lidar

from . import shading
from .meshes import read_mesh
from .objects import classes
from .objects.crop import scene_crop
from .objects.roles import FORMAT_KEY, FORMAT_VERSION, pose_in_metres
from .objects.sensors import scene_sensors, simulated

_RENDER_SETTINGS = {"show_viewport": "show_render", "levels": "render_levels", "steps": "render_steps"}
"""A modifier's viewport settings, and their counterparts."""


@dataclass(frozen=True)
class Placed:
    body: Body
    """In its own frame."""
    pose: np.ndarray
    """From there to the world, in metres."""
    original: bpy.types.Object
    source: bpy.types.Object
    """The object in the scene that brings it there: the original, or its instancer."""


def rendered_objects(collection: bpy.types.Collection) -> set[bpy.types.Object]:
    """What an instance of this collection renders, with the collections that are instanced in it."""
    if collection.hide_render:
        return set()
    own = {obj for obj in collection.objects if not obj.hide_render}
    instanced = [
        obj.instance_collection for obj in own if obj.instance_type == "COLLECTION" and obj.instance_collection
    ]
    return own.union(*map(rendered_objects, [*collection.children, *instanced]))


def _rendered_layers(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.LayerCollection]:
    if not layer.collection.hide_render:
        if not layer.exclude:
            yield layer
        for child in layer.children:
            yield from _rendered_layers(child)


def rendered_in(view_layer: bpy.types.ViewLayer) -> set[bpy.types.Object]:
    layers = _rendered_layers(view_layer.layer_collection)
    return {obj for layer in layers for obj in layer.collection.objects if not obj.hide_render}


@contextmanager
def as_rendered(context: bpy.types.Context, rendered: set[bpy.types.Object]) -> Iterator[bpy.types.Depsgraph]:
    """Python is only ever given the viewport's depsgraph, so whatever differs in a render is switched over a while."""

    def borrow(owner: Any, name: str, value: Any) -> None:
        if getattr(owner, name) != value:
            restore.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

    with ExitStack() as restore:
        for layer in _rendered_layers(context.view_layer.layer_collection):
            borrow(layer, "hide_viewport", False)
        for shown in (*bpy.data.collections, *bpy.data.objects):
            if not shown.hide_render:
                borrow(shown, "hide_viewport", False)
        for obj in rendered:
            if obj.hide_get(view_layer=context.view_layer):
                restore.callback(obj.hide_set, True, view_layer=context.view_layer)
                obj.hide_set(False, view_layer=context.view_layer)
        for obj in bpy.data.objects:
            borrow(obj, "show_instancer_for_viewport", obj.show_instancer_for_render)
            for modifier in obj.modifiers:
                for viewport, render in _RENDER_SETTINGS.items():
                    if hasattr(modifier, render):
                        borrow(modifier, viewport, getattr(modifier, render))
        yield context.evaluated_depsgraph_get()
    context.view_layer.update()


def _placed_bodies(
    depsgraph: bpy.types.Depsgraph, rendered: set[bpy.types.Object], class_set: ClassSet
) -> list[Placed]:
    placed = []
    meshes: dict[int, Mesh] = {}
    members: dict[bpy.types.Collection, set[bpy.types.Object]] = {}
    for instance in depsgraph.object_instances:
        # Curves, text and metaballs come round a second time, as instances of a mesh.
        if instance.object.type != "MESH" or not (instance.show_self and instance.object.data.polygons):
            continue
        obj = instance.object.original
        source = instance.parent.original if instance.is_instance else obj
        if source not in rendered or not (obj.visible_camera and source.visible_camera):
            continue
        if source.instance_type == "COLLECTION" and (collection := source.instance_collection) and obj != source:
            if collection not in members:
                members[collection] = rendered_objects(collection)
            if obj not in members[collection]:
                continue
        data = instance.object.data
        if data.as_pointer() not in meshes:
            meshes[data.as_pointer()] = read_mesh(data)
        mesh = meshes[data.as_pointer()]
        pose = pose_in_metres(instance.matrix_world, depsgraph.scene)
        if np.abs(pose[:3, :3]).any():
            label = classes.label_of(obj, class_set) or classes.label_of(source, class_set)
            placed.append(Placed(_body(instance.object, mesh, label), pose, obj, source))
    # Instance ids must not depend on the order in which Blender happens to list objects.
    return sorted(placed, key=lambda one: (one.source.name, one.body.name))


def _body(evaluated: bpy.types.Object, mesh: Mesh, label: int) -> Body:
    obj = evaluated.original
    settings = obj.motorforge
    if settings.role == "PART":
        return Body(obj.name, mesh, label, shading.from_json(settings.optics), closed=not obj.modifiers)
    first = next((slot.material for slot in evaluated.material_slots if slot.material), None)
    return Body(obj.name, mesh, label, MATERIALS.get(settings.surface) or shading.surface_of(first))


@dataclass(frozen=True)
class Snapshot:
    """Whatever a scan or a batch needs of the scene's geometry."""

    classes: ClassSet
    placed: list[Placed]
    sensors: list[tuple[bpy.types.Object, Camera | Lidar]]
    crop: Box | None
    poses: dict[bpy.types.Object, np.ndarray]
    """Of every object in the scene, in metres. A hidden object's own matrix can be out of date."""


def take_snapshot(context: bpy.types.Context) -> Snapshot:
    scene = context.scene
    if scene.get(FORMAT_KEY, FORMAT_VERSION) > FORMAT_VERSION:
        raise UserError("This file was saved by a newer MotorForge add-on. Update the add-on to scan it.")
    class_set, rendered = classes.class_set(scene), rendered_in(context.view_layer)
    with as_rendered(context, rendered) as depsgraph:
        placed = _placed_bodies(depsgraph, rendered, class_set)
        sensors = [(obj, simulated(obj, scene, n)) for n, obj in enumerate(scene_sensors(scene, rendered))]
        poses = {obj: pose_in_metres(obj.matrix_world, scene) for obj in scene.objects}
        crop = scene_crop(scene, rendered)
    if not placed:
        raise UserError("There is nothing to scan: the scene has no mesh with faces that is enabled in renders.")
    return Snapshot(class_set, placed, sensors, crop, poses)
