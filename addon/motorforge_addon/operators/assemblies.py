"""Operators on a motor, a clamp or a workcell, and on the user's own objects."""

from typing import ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from motorforge.config import Config, load_config, save_config
from motorforge.errors import UserError
from motorforge.motor.parameters import MotorParameters
from motorforge.motor.sampling import sample_motor
from motorforge.scenes.own.mesh_files import FORMATS
from motorforge.streams import Streams

from ..objects.editing import PARAMETERS, randomise, rebuild
from ..objects.motor import last_good
from ..objects.roles import ASSEMBLIES, required
from ..parameter_properties import RULES, assign, assign_rules, quietly, rules, set_all_rules
from .adding import FAMILIES
from .base import Action, FileAction, SaveToml

_ROLE = EnumProperty(items=[(role, role.title(), "") for role in ASSEMBLIES], options={"HIDDEN"})


def _buildable(context: bpy.types.Context) -> bpy.types.Object:
    root = required(context, "MOTOR")
    if root.motorforge.culprits:
        raise UserError(f"'{root.name}' cannot be built. {root.motorforge.problem}")
    return root


class MOTORFORGE_OT_randomise(Action, bpy.types.Operator):
    """Draw every parameter that is not locked"""

    bl_idname, bl_label = "motorforge.randomise", "Randomise"
    role: _ROLE
    seed: IntProperty(name="Seed", description="By default the next one", min=0, options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        root = required(context, self.role)
        if not self.properties.is_property_set("seed"):
            self.seed = (root.motorforge.seed + 1) % 2**31
        with quietly():
            root.motorforge.seed = self.seed
        randomise(root)


class MOTORFORGE_OT_set_rules(Action, bpy.types.Operator):
    """Give every parameter the same rule"""

    bl_idname, bl_label = "motorforge.set_rules", "Set All Rules"
    role: _ROLE
    rule: EnumProperty(name="Rule", items=[(rule, *RULES[rule], n) for n, rule in enumerate(RULES) if rule != "CUSTOM"])

    def act(self, context: bpy.types.Context) -> None:
        rule = "RANDOM" if self.rule == "FREE" and self.role != "MOTOR" else self.rule
        for name, group in PARAMETERS[self.role].items():
            set_all_rules(getattr(required(context, self.role).motorforge, name), group, rule)


class MOTORFORGE_OT_motor_preset(Action, bpy.types.Operator):
    """Start again from a typical motor of a family"""

    bl_idname, bl_label = "motorforge.motor_preset", "Preset"
    family: EnumProperty(name="Family", items=FAMILIES)

    def act(self, context: bpy.types.Context) -> None:
        root = required(context, "MOTOR")
        assign(root.motorforge.motor, MotorParameters(family=self.family))
        set_all_rules(root.motorforge.motor, MotorParameters, "FREE")
        rebuild(root)


class MOTORFORGE_OT_revert_motor(Action, bpy.types.Operator):
    """Go back to the values of the motor on screen"""

    bl_idname, bl_label = "motorforge.revert_motor", "Revert to Last Good"

    def act(self, context: bpy.types.Context) -> None:
        root = required(context, "MOTOR")
        assign(root.motorforge.motor, last_good(root).parameters)
        rebuild(root)


class MOTORFORGE_OT_save_motor(SaveToml, bpy.types.Operator):
    """Save the motor's values and rules as a config file"""

    bl_idname, bl_label = "motorforge.save_motor", "Save Motor"
    usual_name = "motor.toml"

    def act(self, context: bpy.types.Context) -> None:
        save_config(Config(motor=rules(_buildable(context).motorforge.motor, MotorParameters, spread=0)), self.path)
        self.report({"INFO"}, f"Saved {self.path}")


class MOTORFORGE_OT_load_motor(FileAction, bpy.types.Operator):
    """Take values and rules from the [motor] table of a config file. What it leaves out is drawn at random"""

    bl_idname, bl_label = "motorforge.load_motor", "Load Motor"
    bl_options: ClassVar[set[str]] = {"UNDO"}
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})

    def act(self, context: bpy.types.Context) -> None:
        root, table = required(context, "MOTOR"), load_config(self.path).motor
        if not table:
            raise UserError(f"{self.path} has no [motor] table.")
        assign(root.motorforge.motor, sample_motor(table, Streams(root.motorforge.seed).child(0)("motor")))
        assign_rules(root.motorforge.motor, MotorParameters, table)
        rebuild(root)


class MOTORFORGE_OT_export_motor(FileAction, bpy.types.Operator):
    """Write the watertight parts, the assembly and motor.json into a folder"""

    bl_idname, bl_label = "motorforge.export_motor", "Export Motor"
    file_format: EnumProperty(name="Format", items=[(name, name.upper(), "") for name in FORMATS])
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    usual_name = "motor"

    def act(self, context: bpy.types.Context) -> None:
        from motorforge.motor.export import export_motor  # trimesh would slow Blender's start.

        root = _buildable(context)
        export_motor(last_good(root), self.path, self.file_format, root.motorforge.explode)
        self.report({"INFO"}, f"Exported to {self.path}")


class MOTORFORGE_OT_copy_class(Action, bpy.types.Operator):
    """Give the other selected objects this one's class, surface and screw settings"""

    bl_idname, bl_label = "motorforge.copy_class", "Copy to Selected"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.object is not None and len(context.selected_objects) > 1

    def act(self, context: bpy.types.Context) -> None:
        for obj in context.selected_objects:
            if obj.motorforge.role == "NONE":
                for name in ("class_name", "surface", "is_screw", "screw_kind", "screw_axis"):
                    setattr(obj.motorforge, name, getattr(context.object.motorforge, name))


CLASSES = [
    MOTORFORGE_OT_randomise,
    MOTORFORGE_OT_set_rules,
    MOTORFORGE_OT_motor_preset,
    MOTORFORGE_OT_revert_motor,
    MOTORFORGE_OT_save_motor,
    MOTORFORGE_OT_load_motor,
    MOTORFORGE_OT_export_motor,
    MOTORFORGE_OT_copy_class,
]
