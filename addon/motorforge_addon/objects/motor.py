"""A motor: an empty with the parameters, and a child for each part."""

import functools
from dataclasses import dataclass

import bpy
import numpy as np

from motorforge.motor.assembly import METRES_FROM_MM, Motor, build_motor
from motorforge.motor.layout import ImpossibleMotor
from motorforge.motor.parameters import MotorParameters
from motorforge.motor.screws import screw_pieces
from motorforge.scans.classes import MOTOR
from motorforge.scenes.scene import Body

from ..parameter_properties import assign, values
from .parts import sync_parts
from .roles import children, new_root


@dataclass(frozen=True)
class _MeshedMotor(Motor):
    """Its solids become meshes once, though both the viewport and the clamp ask for them."""

    draft: tuple[Body, ...]

    def bodies(self, watertight: bool = False, explode: float = 0.0, pose: np.ndarray = METRES_FROM_MM) -> list[Body]:
        if watertight or explode:
            return super().bodies(watertight, explode, pose)
        return [body.transformed(pose) for body in self.draft]


@functools.lru_cache(maxsize=8)
def _build(parameters: MotorParameters) -> Motor:
    motor = build_motor(parameters)
    return _MeshedMotor(motor.parameters, motor.layout, motor.parts, tuple(motor.bodies(pose=np.eye(4))))


def add_motor(context: bpy.types.Context, parameters: MotorParameters) -> bpy.types.Object:
    root = new_root(context, "Motor", "MOTOR")
    assign(root.motorforge.motor, parameters)
    rebuild_motor(root)
    return root


def last_good(root: bpy.types.Object) -> Motor:
    return _build(MotorParameters.model_validate_json(root.motorforge.built))


def rebuild_motor(root: bpy.types.Object, draft: bool = False) -> None:
    """A draft looks the same in the viewport and is several times quicker, but its parts are not yet fused."""
    settings = root.motorforge
    try:
        motor = _build(values(settings.motor, MotorParameters))
        settings.built, settings.problem, settings.culprits = motor.parameters.model_dump_json(), "", ""
    except ImpossibleMotor as conflict:
        motor = last_good(root)
        settings.problem, settings.culprits = str(conflict), " ".join(conflict.parameters)
    sync_parts(root, motor.bodies(watertight=not draft), MOTOR)
    settings.draft = draft
    explode(root)


def explode(root: bpy.types.Object) -> None:
    ways = {part.name: part.explosion for part in last_good(root).parts}
    for part in children(root, "PART"):
        part.location = np.multiply(ways.get(part.motorforge.part, (0, 0, 0)), root.motorforge.explode / 1000)


def forget_solids() -> None:
    """The solid kernel reports a leak for each one that is still alive when Blender quits."""
    _build.cache_clear()
    screw_pieces.cache_clear()
