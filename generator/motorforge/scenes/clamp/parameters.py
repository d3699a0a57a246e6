"""Everything that can be set on a clamp scene."""

from typing import Literal

import numpy as np

from motorforge.parameters import Parameters, choice, number
from motorforge.poses import rotation, translation


class Jaws(Parameters):
    style: Literal["comb", "plain", "strap", "none"] = choice(
        "comb",
        ["comb"] * 4 + ["plain", "strap"],
        "Comb fingers over the pot, bare jaws, a strap across them, or a tray",
    )
    width: float = number(50, "mm", (15, 120), (35, 60), "Width along the shaft")
    length: float = number(80, "mm", (20, 250), (45, 120), "Length of each jaw")
    height: float = number(24, "mm", (-30, 80), (8, 34), "How far the jaws' tops stand above the cover")
    gap: float = number(4, "mm", (0.5, 60), (1, 10), "Least distance from the jaws to connector and cover")
    finger_pitch: float = number(4, "mm", (2, 12), (3, 6), "Pitch of the comb fingers")
    finger_share: float = number(0.65, "", (0.2, 1), (0.45, 0.95), "Share of the jaws' width that has fingers")
    bolts: int = number(0, "", (0, 12), (0, 3), "Bolt heads on each jaw")
    pad: bool = choice(False, [False, True], "Rest the head on a pad instead of letting it hang free")
    empty: bool = choice(False, None, "Leave the motor out")


class Placement(Parameters):
    shift_x: float = number(0, "mm", (-100, 100), (-10, 10), "Shift of the motor across its shaft")
    shift_y: float = number(0, "mm", (-100, 100), (-15, 15), "Shift of the motor along its shaft")
    shift_z: float = number(0, "mm", (-25, 100), (-5, 5), "Shift of the motor upwards")
    yaw: float = number(0, "deg", (-30, 30), (-15, 15), "Turn about the vertical")
    pitch: float = number(0, "deg", (-20, 20), (-5, 5), "Tilt of the shaft")
    roll: float = number(0, "deg", (-45, 45), (-5, 5), "Turn about the shaft")

    def pose(self, per_millimetre: float = 1.0) -> np.ndarray:
        shift = np.multiply((self.shift_x, self.shift_y, self.shift_z), per_millimetre)
        return translation(*shift) @ rotation(self.pitch, self.roll, self.yaw)


class Surroundings(Parameters):
    table_depth: float = number(160, "mm", (70, 600), (100, 175), "How far the table lies below the shaft")
    machinery: bool = choice(True, None, "Base plate, rails, pneumatic cylinder and control box")
    clutter: int = number(14, "", (0, 200), (6, 26), "Blocks, brackets, rollers and flanges")
    hoses: int = number(2, "", (0, 30), (0, 5), "Hoses and cables")
    bolt_heads: int = number(12, "", (0, 300), (4, 24), "Bolt heads that are not the motor's")


class Tiles(Parameters):
    count: int = number(1, "", (0, 8), (0, 2), "Tiles that hover over the clamp and mask part of the scene")
    radius: float = number(30, "mm", (5, 80), (22, 34), "Radius of a tile")
    height: float = number(25, "mm", (0, 150), (20, 30), "Height above the shaft; more where the motor is in the way")


class ClampParameters(Parameters):
    jaws: Jaws = Jaws()
    placement: Placement = Placement()
    surroundings: Surroundings = Surroundings()
    tiles: Tiles = Tiles()
