"""Floor, walls and ceiling. They reach past the cell, as a hall does."""

import numpy as np

from motorforge.poses import Box, translation
from motorforge.scenes.scene import Body
from motorforge.scenes.workcell.floor_plan import FloorPlan
from motorforge.scenes.workcell.furniture import slab
from motorforge.scenes.workcell.parameters import Room
from motorforge.scenes.workcell.surfaces import body

MAX_WALL_INSET = 0.3
_BEYOND = 2.0
_BELOW_FLOOR = 0.15


def crop_box(room: Room) -> Box:
    size = np.array([room.length, room.width, room.crop_height + _BELOW_FLOOR])
    return Box(translation(z=size[2] / 2 - _BELOW_FLOOR), size)


def room_bodies(room: Room, plan: FloorPlan, rng: np.random.Generator) -> list[Body]:
    hall = room.length + 2 * _BEYOND, room.width + 2 * _BEYOND
    bodies = [body("floor", [slab(0, 0, *hall, -0.1, 0)], "floor", "flooring", rng)]
    if room.ceiling:
        bodies.append(body("ceiling", [slab(0, 0, *hall, room.height, room.height + 0.1)], "other", "plaster", rng))
    for number, side in enumerate(rng.permutation(4)[: room.walls].tolist(), start=1):
        bodies.append(_wall(f"wall_{number}", side, room, plan, rng))
    return bodies


def _wall(name: str, side: int, room: Room, plan: FloorPlan, rng: np.random.Generator) -> Body:
    """A whole wall or a partition, with the boards, ducts and boxes that hang on it."""
    span, whole = plan.side(side)[1], rng.random() < 0.6
    width = span + 2 * _BEYOND if whole else span * rng.uniform(0.45, 0.9)
    along = 0.0 if whole else rng.choice([-0.5, 0.5]) * (span - width)
    height = room.height if whole else rng.uniform(1.8, room.height)
    spot = plan.at_side(side, MAX_WALL_INSET * rng.uniform(0.25, 1) ** 2 - _BEYOND, along, _BEYOND, width)
    plan.walls.append(spot)
    face = _BEYOND / 2
    meshes = [slab(face - 0.05, 0, 0.1, width, 0, height)]
    for _ in range(rng.integers(4)):
        y, z = rng.uniform(-0.3, 0.3) * min(span, width), rng.uniform(0.2, 1.4)
        meshes.append(slab(face, y, rng.uniform(0.02, 0.12), rng.uniform(0.05, 0.7), z, z + rng.uniform(0.05, 0.4)))
    return body(name, meshes, "wall", "plaster", rng).transformed(spot.pose())
