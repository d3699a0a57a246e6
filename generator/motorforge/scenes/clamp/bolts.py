"""Bolt heads of the fixture. They are the motor's own kinds of screw, so only their place tells them apart."""

import functools
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from motorforge.mesh import Mesh
from motorforge.motor.parameters import Drive, Head, Size
from motorforge.motor.screws import ScrewStandard, screw_pieces
from motorforge.poses import rotation, scaling, translation
from motorforge.shapes import turned
from motorforge.solids import to_mesh

_KINDS = [(size, head, drive) for size in get_args(Size) for head in get_args(Head) for drive in get_args(Drive)]


@functools.cache
def _bolt(kind: int) -> Mesh:
    size, head, drive = _KINDS[kind]
    return to_mesh(screw_pieces(ScrewStandard(size, head), drive, 1, False))


def bolt_head(seat: ArrayLike, rng: np.random.Generator) -> Mesh:
    """Upright on `seat`, from M3 to about M10."""
    scale = rng.choice([1, 1, 1, 1.3, 2])
    pose = translation(*np.asarray(seat)) @ rotation(z=rng.uniform(0, 360)) @ scaling(scale, scale, scale)
    if rng.random() < 0.15:
        return turned((0, 0, -1), (0, 0, 3), [(0, 4), (0.85, 4), (1, 3.4)], sides=6).transformed(pose)
    return _bolt(int(rng.integers(len(_KINDS)))).transformed(pose)
