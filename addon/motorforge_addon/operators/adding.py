"""Operators that add things to the scene."""

from typing import get_args

import bpy
import numpy as np
from bpy.props import EnumProperty

from motorforge.errors import UserError
from motorforge.motor.parameters import Family, MotorParameters
from motorforge.poses import Box, translation
from motorforge.scenes.clamp.cell import CELL_CENTRE
from motorforge.scenes.crop import Crop
from motorforge.scenes.workcell.cell import with_distance, workcell_scene
from motorforge.scenes.workcell.parameters import WorkcellParameters
from motorforge.sensors.viewpoint import Viewpoint
from motorforge.streams import Streams

from ..background import Lane
from ..objects.clamp import add_clamp
from ..objects.crop import add_crop
from ..objects.editing import is_clamped
from ..objects.motor import add_motor
from ..objects.roles import current, in_scene, metres_per_unit, pose_in_metres, select_only
from ..objects.sensors import add_sensor, refresh_sensor
from ..objects.workcell import add_workcell
from ..parameter_properties import enum_items
from ..settings import SENSOR_TYPES
from .base import ObjectModeAction, frame_views

FAMILIES = enum_items(get_args(Family))
_USUAL = MotorParameters()
_LIDAR_HEIGHT = 1.5


def _present(context: bpy.types.Context, root: bpy.types.Object, metres: float) -> None:
    select_only(context, root)
    frame_views(root.matrix_world.translation, metres / metres_per_unit(context.scene))


def _focus(context: bpy.types.Context) -> np.ndarray:
    """In metres: the middle of the clamp or the motor, or else the 3D cursor."""
    context.view_layer.update()
    product = current(context, "CLAMP") or current(context, "MOTOR")
    matrix = product.matrix_world if product else context.scene.cursor.matrix
    return pose_in_metres(matrix, context.scene)[:3, 3] + (CELL_CENTRE if product else 0)


def _usual_box() -> Box:
    box = Crop().box(CELL_CENTRE)
    assert box
    return box


class MOTORFORGE_OT_add_motor(ObjectModeAction, bpy.types.Operator):
    """Add a parametric gear motor. The MotorForge tab of the sidebar edits it"""

    bl_idname, bl_label = "motorforge.add_motor", "Motor"
    family: EnumProperty(name="Family", items=FAMILIES, default=_USUAL.family)

    def act(self, context: bpy.types.Context) -> None:
        _present(context, add_motor(context, MotorParameters(family=self.family)), 0.2)


class MOTORFORGE_OT_add_clamp(ObjectModeAction, bpy.types.Operator):
    """Put the motor, or a new one, into a clamp on a table, with a 3D camera and a crop box"""

    bl_idname, bl_label = "motorforge.add_clamp", "Clamp Scene"

    def act(self, context: bpy.types.Context) -> None:
        motor = current(context, "MOTOR")
        root = add_clamp(context, motor if motor and not is_clamped(motor) else add_motor(context, _USUAL))
        select_only(context, root)
        if not in_scene(context.scene, "CROP"):
            add_crop(context, _usual_box(), root)
        if not in_scene(context.scene, "SENSOR"):
            add_sensor(context, "CAMERA", Viewpoint().world_from_sensor(_focus(context)))
        _present(context, root, 0.45)


class MOTORFORGE_OT_add_workcell(ObjectModeAction, bpy.types.Operator):
    """Add a room with cobots, vehicles, people and LiDARs"""

    bl_idname, bl_label = "motorforge.add_workcell", "Workcell"

    def act(self, context: bpy.types.Context) -> None:
        _present(context, add_workcell(context), 7)

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        """A trial in the background compiles the kernels, so that the window never freezes over them."""
        self._trial = Lane()
        self._trial.run(lambda: with_distance(workcell_scene(WorkcellParameters(), Streams(0))), lambda _: None, "")
        self._timer = context.window_manager.event_timer_add(0.05, window=context.window)
        context.workspace.status_text_set("Adding a workcell. The very first one also compiles its builder.")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if self._trial.future:
            return {"PASS_THROUGH"}
        self.cancel(context)
        return self.execute(context) if self.poll(context) else {"CANCELLED"}

    def cancel(self, context: bpy.types.Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)


class MOTORFORGE_OT_add_sensor(ObjectModeAction, bpy.types.Operator):
    """Add a sensor over the motor or the 3D cursor. The points of all sensors are merged"""

    bl_idname, bl_label = "motorforge.add_sensor", "Sensor"
    sensor_type: EnumProperty(name="Type", items=SENSOR_TYPES)

    def act(self, context: bpy.types.Context) -> None:
        focus = _focus(context)
        lidar_pose = translation(*focus) @ translation(z=_LIDAR_HEIGHT)
        pose = lidar_pose if self.sensor_type == "LIDAR" else Viewpoint().world_from_sensor(focus)
        select_only(context, add_sensor(context, self.sensor_type, pose))


class MOTORFORGE_OT_make_sensor(ObjectModeAction, bpy.types.Operator):
    """Scan from this camera. It takes on the lens of its preset"""

    bl_idname, bl_label = "motorforge.make_sensor", "Use as Sensor"

    def act(self, context: bpy.types.Context) -> None:
        if context.object is None or context.object.type != "CAMERA":
            raise UserError("Select a camera first.")
        refresh_sensor(context.object)


class MOTORFORGE_OT_add_crop(ObjectModeAction, bpy.types.Operator):
    """Add the box that scans are cut to, at the 3D cursor"""

    bl_idname, bl_label = "motorforge.add_crop", "Crop Box"

    def act(self, context: bpy.types.Context) -> None:
        if crops := in_scene(context.scene, "CROP"):
            raise UserError(f"The scene has a crop box already: '{crops[0].name}'.")
        select_only(context, add_crop(context, _usual_box()))


CLASSES = [
    MOTORFORGE_OT_add_motor,
    MOTORFORGE_OT_add_clamp,
    MOTORFORGE_OT_add_workcell,
    MOTORFORGE_OT_add_sensor,
    MOTORFORGE_OT_make_sensor,
    MOTORFORGE_OT_add_crop,
]
