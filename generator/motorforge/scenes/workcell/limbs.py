"""Rounded limbs, for people and robots alike."""

import math

import numpy as np

from motorforge.mesh import Mesh
from motorforge.shapes import turned


def limb(start: np.ndarray, end: np.ndarray, start_radius: float, end_radius: float, dome: float = 1.0) -> Mesh:
    """A tapering rod whose ends bulge by `dome` times their radius."""
    share = dome / math.dist(start, end)
    first, last = share * start_radius, share * end_radius
    profile = [
        (-first, 0.3 * start_radius),
        (-0.65 * first, 0.76 * start_radius),
        (0, start_radius),
        (1, end_radius),
        (1 + 0.65 * last, 0.76 * end_radius),
        (1 + last, 0.3 * end_radius),
    ]
    return turned(start, end, profile, sides=8)


def bend(root: np.ndarray, goal: np.ndarray, length: float, towards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle joint and the tip of two links of equal `length` that get as near to `goal` as they can."""
    span = math.dist(root, goal)
    along = (goal - root) / span
    span = min(span, 1.998 * length)
    aside = towards - along * (towards @ along)
    aside *= math.sqrt(length**2 - span**2 / 4) / np.linalg.norm(aside)
    return root + along * span / 2 + aside, root + along * span
