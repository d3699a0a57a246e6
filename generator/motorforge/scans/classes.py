"""Class sets: what the label ids mean."""

import colorsys
from dataclasses import dataclass

import numpy as np

from motorforge.errors import UserError, suggest

IGNORE = -1
"""The label of a point that is neither trained on nor scored."""

_PALETTE = (
    (120, 130, 145), (30, 140, 70), (130, 215, 95), (245, 220, 60), (245, 150, 45),
    (230, 40, 40), (150, 80, 200), (165, 105, 60), (240, 140, 200), (70, 190, 230),
)  # fmt: skip


@dataclass(frozen=True)
class ClassSet:
    """A label is an index into `names`. Id 0 is whatever is not of interest."""

    names: tuple[str, ...]

    def id_of(self, name: str) -> int:
        if name not in self.names:
            raise UserError(f"Unknown class '{name}'. {suggest(name, self.names)}")
        return self.names.index(name)


def label_colors(labels: np.ndarray) -> np.ndarray:
    """uint8 RGB for each label; black for ignored points."""
    ids = range(len(_PALETTE), int(np.max(labels, initial=0)) + 1)
    further = [np.multiply(colorsys.hsv_to_rgb(label * 0.618 % 1, 0.65, 0.9), 255) for label in ids]
    return np.array([*_PALETTE, *further, (0, 0, 0)], np.uint8)[labels]


MOTOR = ClassSet(
    ("background", "cover", "gear_container", "connector", "pole_pot", "screw",
     "magnet", "armature", "lower_gear", "upper_gear")
)  # fmt: skip
WORKCELL = ClassSet(("other", "floor", "wall", "robot", "human", "agv", "assembly_line", "table"))
CLASS_SETS = {"motor": MOTOR, "workcell": WORKCELL}
