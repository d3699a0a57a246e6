"""A whole motor: its parts in place, for the stage that it is in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from manifold3d import Manifold

from motorforge.materials import MATERIALS, Material
from motorforge.motor.armature import armature
from motorforge.motor.connector import connector
from motorforge.motor.cover import cover
from motorforge.motor.gear_container import gear_container
from motorforge.motor.gears import lower_gear, upper_gear
from motorforge.motor.layout import GAP, Layout
from motorforge.motor.parameters import Drive, MotorParameters
from motorforge.motor.pole_pot import magnets, pole_pot
from motorforge.motor.screws import screw_pieces
from motorforge.poses import rotation, scaling, translation
from motorforge.scans.classes import MOTOR
from motorforge.scans.scan import Screw
from motorforge.scenes.scene import Body
from motorforge.solids import fuse, to_mesh

METRES_FROM_MM = scaling(0.001, 0.001, 0.001)


@dataclass(frozen=True)
class Part:
    name: str
    """Its class, with a number where a motor has several: `cover`, `screw_3`."""
    class_name: str
    pieces: Sequence[Manifold]
    """Overlapping solids whose union is the part."""
    material: Material
    explosion: tuple[float, float, float]
    """How far it moves in the exploded view, in millimetres."""
    motor_from_part: np.ndarray = field(default_factory=lambda: np.eye(4))
    screw: Screw | None = None
    """In the part's own frame."""


@dataclass(frozen=True)
class Motor:
    """The shaft runs along y with the pot below 0, and the cover faces +z."""

    parameters: MotorParameters
    layout: Layout
    parts: tuple[Part, ...]

    def bodies(self, watertight: bool = False, explode: float = 0.0, pose: np.ndarray = METRES_FROM_MM) -> list[Body]:
        """A body for each part, in metres unless `pose`, which is applied to millimetres, says otherwise.

        Fusing each part's pieces into one `watertight` shell costs several times the build and changes nothing that
        can be seen, so scans and the viewport go without.
        """
        bodies = []
        for part in self.parts:
            mesh = to_mesh([fuse(part.pieces)] if watertight else part.pieces)
            body = Body(part.name, mesh, MOTOR.id_of(part.class_name), part.material, closed=True, screw=part.screw)
            bodies.append(
                body.transformed(pose @ translation(*np.multiply(part.explosion, explode)) @ part.motor_from_part)
            )
        return bodies


def build_motor(parameters: MotorParameters) -> Motor:
    """Raises `ImpossibleMotor`, naming the parameters, for a combination that cannot be built."""
    layout = Layout(parameters)
    head = scaling(-1 if parameters.mirrored else 1, 1, 1)
    pot = head @ layout.motor_from_pot
    housing, white = MATERIALS[parameters.gear_container.material], MATERIALS["white_plastic"]
    length = parameters.pole_pot.length + parameters.pole_pot.boss_length
    drawn = layout.shaft_end + 15
    steel = parameters.pole_pot.surface.material()
    parts = [
        Part("pole_pot", "pole_pot", pole_pot(layout), steel, (0, -drawn - 2 * length - 20, 0), pot),
        Part("connector", "connector", connector(layout), white, (0, -45, 0), pot),
        Part("gear_container", "gear_container", gear_container(layout), housing, (0, 0, 0), head),
        Part("armature", "armature", armature(layout), MATERIALS["copper"], (0, -drawn, 0), head),
    ]
    for number, magnet in enumerate(magnets(layout), start=1):
        parts.append(
            Part(f"magnet_{number}", "magnet", [magnet], MATERIALS["ferrite"], (0, -drawn - length - 5, 0), pot)
        )
    if parameters.stage != "gears_out":
        parts.append(Part("lower_gear", "lower_gear", lower_gear(layout), white, (0, 0, 35), head))
        if layout.two_gears:
            parts.append(Part("upper_gear", "upper_gear", upper_gear(layout), white, (0, 0, 55), head))
    if parameters.stage in ("closed", "screws_missing"):
        parts.append(Part("cover", "cover", cover(layout), housing, (0, 0, 85), head))
    return Motor(parameters, layout, (*parts, *_screws(layout, head)))


def _screws(layout: Layout, motor_from_head: np.ndarray) -> list[Part]:
    parameters, rng = layout.motor, layout.rng(8)
    screws, wall = parameters.screws, parameters.pole_pot.wall
    seats = [
        (
            "cover",
            translation(boss.centre[0], boss.centre[1], layout.seat + GAP),
            layout.seat - layout.rim + boss.depth - 0.3,
            (0, 0, 115),
        )
        for boss in layout.bosses
    ]
    gone = {"closed": 0, "screws_missing": max(1, round(screws.missing_share * len(seats)))}.get(parameters.stage)
    removed = set(rng.permutation(len(seats))[:gone].tolist())
    for x, z in layout.side_screws:
        pose = layout.motor_from_pot @ translation(x, -wall - GAP, z) @ rotation(x=90)
        seats.append(("side", pose, wall + parameters.gear_container.collar_length - 0.5, (0, -25, 0)))
    parts, drives = [], get_args(Drive)
    for index, (kind, pose, room, explosion) in enumerate(seats):
        any_drive, any_turn = drives[rng.integers(len(drives))], rng.uniform(0, 360)
        if index in removed:
            continue
        drive = any_drive if screws.mixed_drives else screws.drive
        pieces = screw_pieces(layout.screw, drive, int(min(screws.length, room)), screws.threads)
        # A mirrored motor still has right-handed screws.
        pose = (
            motor_from_head
            @ pose
            @ motor_from_head
            @ rotation(z=any_turn if screws.random_rotation else screws.drive_rotation)
        )
        screw = Screw(kind, np.array([0, 0, layout.screw.head_height]), np.array([0.0, 0.0, 1.0]), drive)
        parts.append(Part(f"screw_{index + 1}", "screw", pieces, screws.surface.material(), explosion, pose, screw))
    return parts
