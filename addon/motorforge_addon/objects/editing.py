"""Keeps assemblies in step with their parameters, and together when one of their parts is clicked."""

import bpy
from bpy.app.handlers import persistent

from motorforge.errors import UserError
from motorforge.motor.parameters import MotorParameters
from motorforge.motor.sampling import sample_motor
from motorforge.parameters import Parameters, sample
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.workcell.parameters import WorkcellParameters
from motorforge.scenes.workcell.rig import LidarRig
from motorforge.streams import Streams

from ..parameter_properties import assign, rules
from .clamp import rebuild_clamp
from .motor import rebuild_motor
from .roles import ASSEMBLIES, ancestry, family, owner
from .sensors import refresh_sensor
from .workcell import rebuild_workcell

PARAMETERS: dict[str, dict[str, type[Parameters]]] = {
    "MOTOR": {"motor": MotorParameters},
    "CLAMP": {"clamp": ClampParameters},
    "WORKCELL": {"workcell": WorkcellParameters, "lidar": LidarRig},
}
"""Each assembly's groups of properties."""
_SETTLE_SECONDS = 0.6


def rebuild(root: bpy.types.Object, draft: bool = False) -> None:
    role = root.motorforge.role
    if role == "MOTOR":
        rebuild_motor(root, draft)
    if role == "CLAMP" or is_clamped(root):
        rebuild_clamp(owner(root, "CLAMP"))
    elif role == "WORKCELL":
        rebuild_workcell(root)


def randomise(root: bpy.types.Object) -> None:
    """Draw what is not locked, with the assembly's seed."""
    settings = root.motorforge
    streams = Streams(settings.seed).child(0)
    for name, group in PARAMETERS[settings.role].items():
        allowed, rng = rules(getattr(settings, name), group), streams(name)
        drawn = sample_motor(allowed, rng) if group is MotorParameters else sample(group, allowed, rng)
        assign(getattr(settings, name), drawn)
    rebuild(root)


def follow_seed(root: bpy.types.Object) -> None:
    try:
        randomise(root)
    except UserError as error:
        root.motorforge.problem = str(error)


def is_clamped(root: bpy.types.Object) -> bool:
    return root.motorforge.role == "MOTOR" and root.parent is not None and root.parent.motorforge.role == "CLAMP"


def follow_slider(root: bpy.types.Object) -> None:
    """A motor gets a draft now, and fused parts once the slider has come to rest: Cycles shows the seams of a draft."""
    if root.type == "CAMERA":
        refresh_sensor(root)
        return
    rebuild(root, draft=True)
    schedule_finish()


@persistent
def schedule_finish(*_: object) -> None:
    if bpy.app.timers.is_registered(finish_drafts):
        bpy.app.timers.unregister(finish_drafts)
    bpy.app.timers.register(finish_drafts, first_interval=_SETTLE_SECONDS)


@persistent
def finish_drafts(*_: object) -> None:
    for root in [obj for obj in bpy.data.objects if obj.motorforge.draft and obj.library is None]:
        rebuild_motor(root)


@persistent
def select_together(*_: object) -> None:
    """So that moving, duplicating and deleting take the whole assembly."""
    active = bpy.context.view_layer.objects.active
    if active is None or active.motorforge.role not in ("PART", *ASSEMBLIES) or not active.select_get():
        return
    root = next((obj for obj in ancestry(active) if obj.motorforge.role in ASSEMBLIES), None)
    for obj in family(root) if root else ():
        if obj.visible_get() and not obj.select_get():
            obj.select_set(True)
