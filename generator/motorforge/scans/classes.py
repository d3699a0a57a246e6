"""Class sets: what the label ids mean."""

import colorsys
import functools
from dataclasses import dataclass

import numpy as np

from motorforge.errors import UserError, suggest

IGNORE = -1
"""The label of a point that is neither trained on nor scored."""

_PALETTE = (
    (120, 130, 145), (30, 140, 70), (130, 215, 95), (245, 220, 60), (245, 150, 45),
    (230, 40, 40), (150, 80, 200), (165, 105, 60), (240, 140, 200), (70, 190, 230),
)  # fmt: skip
_DISTINCT_COLORS = 499
"""Ids can be huge: BlenSor makes them from an object's name."""


@dataclass(frozen=True)
class ClassSet:
    """A label is an index into `names`. Id 0 is whatever is not of interest."""

    names: tuple[str, ...]

    def id_of(self, name: str) -> int:
        if name not in self.names:
            raise UserError(f"Unknown class '{name}'. {suggest(name, self.names)}")
        return self.names.index(name)

    def is_start_of(self, other: "ClassSet") -> bool:
        """Whether this is `other`, or its first six classes or more, as in the papers' data."""
        return len(self.names) >= min(6, len(other.names)) and self.names == other.names[: len(self.names)]


def label_colors(labels: np.ndarray) -> np.ndarray:
    """uint8 RGB for each label; black for ignored points."""
    return np.take(_color_table(), np.where(labels < 0, -1, labels.astype(np.int64) % _DISTINCT_COLORS), axis=0)


@functools.cache
def _color_table() -> np.ndarray:
    ids = range(len(_PALETTE), _DISTINCT_COLORS)
    further = [np.multiply(colorsys.hsv_to_rgb(label * 0.618 % 1, 0.65, 0.9), 255) for label in ids]
    return np.array([*_PALETTE, *further, (0, 0, 0)], np.uint8)


MOTOR = ClassSet(
    ("background", "cover", "gear_container", "connector", "pole_pot", "screw",
     "magnet", "armature", "lower_gear", "upper_gear")
)  # fmt: skip
WORKCELL = ClassSet(("other", "floor", "wall", "robot", "human", "agv", "assembly_line", "table"))
FURNISHINGS = ("assembly_line", "table")
"""The kinds of `other` that a workcell's labels may tell apart. Those of the public COVERED data do not."""
CLASS_SETS = {"motor": MOTOR, "workcell": WORKCELL}


def parse_classes(spec: str) -> ClassSet:
    """A built-in set by its name, or a user's own from names between commas."""
    if spec in CLASS_SETS:
        return CLASS_SETS[spec]
    names = tuple(name.strip() for name in spec.split(","))
    if len(names) < 2:
        raise UserError(f"Unknown class set '{spec}'. {suggest(spec, CLASS_SETS)} Or list your own: NAME,NAME,...")
    if "" in names or len(set(names)) < len(names):
        raise UserError(f"The classes '{spec}' must each have a name of their own.")
    return ClassSet(names)
