"""A clamp cell: an empty with the parameters, whose children are the scenery and the motor that it grips."""

import bpy
from mathutils import Matrix

from motorforge.scans.classes import MOTOR
from motorforge.scenes.clamp.cell import clamp_scene
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.crop import Crop
from motorforge.streams import Streams

from ..parameter_properties import assign, values
from .motor import last_good
from .parts import sync_parts
from .roles import children, new_root, pin


def add_clamp(context: bpy.types.Context, motor: bpy.types.Object) -> bpy.types.Object:
    """Around `motor`, where that lies."""
    root = new_root(context, "Clamp", "CLAMP")
    context.view_layer.update()
    root.location = motor.matrix_world.translation
    motor.parent, motor.matrix_parent_inverse = root, Matrix()
    pin(motor)
    assign(root.motorforge.clamp, ClampParameters())
    rebuild_clamp(root)
    return root


def rebuild_clamp(root: bpy.types.Object) -> None:
    settings, motors = root.motorforge, children(root, "MOTOR")
    settings.problem = "" if motors else "This clamp has lost its motor. Delete it and add a new clamp scene."
    if not motors:
        return
    parameters, motor = values(settings.clamp, ClampParameters), last_good(motors[0])
    scene = clamp_scene(motor, parameters, Crop(), Streams(settings.seed).child(0))
    gripped = not parameters.jaws.empty
    sync_parts(root, scene.bodies[len(motor.parts) * gripped :], MOTOR)
    if gripped:
        motors[0].matrix_basis = Matrix(scene.attributes["world_from_motor"].tolist())
    if not gripped or motors[0].hide_render:
        for obj in (motors[0], *children(motors[0], "PART")):
            obj.hide_render = obj.hide_viewport = not gripped
