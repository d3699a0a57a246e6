"""Panels that add and edit motors, clamps and workcells."""

from collections.abc import Callable
from typing import Any

import bpy

from motorforge.motor.parameters import MotorParameters
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.workcell.parameters import WorkcellParameters
from motorforge.scenes.workcell.rig import LidarRig

from ..objects.editing import is_clamped
from ..objects.roles import current, required
from .widgets import Closed, Sidebar, parameter_panels, parameter_rows, pose_rows, problem


def _finder(role: str, name: str) -> Callable[[bpy.types.Context], Any]:
    return lambda context: getattr(required(context, role).motorforge, name)


class MOTORFORGE_PT_add(Sidebar, bpy.types.Panel):
    bl_label = "Add"

    def draw(self, _context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        row = column.row(align=True)
        row.operator("motorforge.add_motor")
        row.operator("motorforge.add_clamp")
        row.operator("motorforge.add_workcell")
        row = column.row(align=True)
        row.operator("motorforge.add_sensor", text="3D Camera").sensor_type = "CAMERA"
        row.operator("motorforge.add_sensor", text="LiDAR").sensor_type = "LIDAR"
        row.operator("motorforge.add_crop")


class _AssemblyPanel(Sidebar):
    role = ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return current(context, cls.role) is not None

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        if (name := required(context, self.role).name) != self.role.title():
            self.layout.label(text=name)

    def draw_shared(self, context: bpy.types.Context) -> Any:
        settings = required(context, self.role).motorforge
        problem(self.layout, settings.problem)
        if settings.culprits:
            self.layout.operator("motorforge.revert_motor", icon="LOOP_BACK")
        row = self.layout.row(align=True)
        row.operator("motorforge.randomise", icon="FILE_REFRESH").role = self.role
        row.prop(settings, "seed")
        row.operator_menu_enum("motorforge.set_rules", "rule", text="", icon="LOCKED").role = self.role
        self.layout.row().prop(settings, "color_by", expand=True)
        self.layout.prop(settings, "varies")
        return settings


class MOTORFORGE_PT_motor(_AssemblyPanel, bpy.types.Panel):
    bl_label, role = "Motor", "MOTOR"

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.operator_menu_enum("motorforge.motor_preset", "family")
        for name in ("load", "save", "export"):
            row.operator(f"motorforge.{name}_motor", text=name.title())
        settings = self.draw_shared(context)
        if not is_clamped(settings.id_data):
            pose_rows(self.layout, settings)
        self.layout.prop(settings, "explode")
        parameter_rows(self.layout, settings.motor, MotorParameters)


class MOTORFORGE_PT_clamp(_AssemblyPanel, bpy.types.Panel):
    bl_label, role = "Clamp", "CLAMP"

    def draw(self, context: bpy.types.Context) -> None:
        parameter_rows(self.layout, self.draw_shared(context).clamp, ClampParameters)


class MOTORFORGE_PT_workcell(_AssemblyPanel, bpy.types.Panel):
    bl_label, role = "Workcell", "WORKCELL"

    def draw(self, context: bpy.types.Context) -> None:
        parameter_rows(self.layout, self.draw_shared(context).workcell, WorkcellParameters)


class MOTORFORGE_PT_lidars(Closed, bpy.types.Panel):
    bl_label, bl_parent_id = "LiDARs", "MOTORFORGE_PT_workcell"

    def draw(self, context: bpy.types.Context) -> None:
        parameter_rows(self.layout, required(context, "WORKCELL").motorforge.lidar, LidarRig)


CLASSES = [
    MOTORFORGE_PT_add,
    MOTORFORGE_PT_motor,
    *parameter_panels("MOTORFORGE_PT_motor", MotorParameters, _finder("MOTOR", "motor")),
    MOTORFORGE_PT_clamp,
    *parameter_panels("MOTORFORGE_PT_clamp", ClampParameters, _finder("CLAMP", "clamp")),
    MOTORFORGE_PT_workcell,
    *parameter_panels("MOTORFORGE_PT_workcell", WorkcellParameters, _finder("WORKCELL", "workcell")),
    MOTORFORGE_PT_lidars,
    *parameter_panels("MOTORFORGE_PT_lidars", LidarRig, _finder("WORKCELL", "lidar")),
]
