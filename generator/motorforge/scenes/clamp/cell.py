"""The whole clamp scene."""

from collections.abc import Sequence

import numpy as np

from motorforge.materials import MATERIALS
from motorforge.mesh import Mesh, join
from motorforge.motor.assembly import METRES_FROM_MM, Motor
from motorforge.poses import rotation, translation
from motorforge.scans.classes import MOTOR
from motorforge.scenes.clamp.contact import extent
from motorforge.scenes.clamp.jaws import Grip
from motorforge.scenes.clamp.parameters import ClampParameters, Tiles
from motorforge.scenes.clamp.surroundings import bed_height, surroundings
from motorforge.scenes.crop import Crop
from motorforge.scenes.scene import Body, Scene
from motorforge.shapes import rod
from motorforge.streams import Streams

CELL_CENTRE = np.array([0.0, 0.0, -0.02])
"""What the camera looks at and the crop box is centred on, in metres."""


def clamp_scene(motor: Motor, parameters: ClampParameters, crop: Crop, streams: Streams) -> Scene:
    """The motor's parts come first among the bodies, then clamp, surroundings and tiles."""
    parts = motor.bodies(pose=parameters.placement.pose())
    scenery = clamp_bodies(parts, motor.layout.plate_top, parameters, streams)
    if parameters.jaws.empty:
        return Scene(scenery, MOTOR, crop.box(CELL_CENTRE))
    attributes = {
        "world_from_motor": parameters.placement.pose(per_millimetre=0.001),
        "motor_parameters": motor.parameters.model_dump_json(),
    }
    bodies = (*(part.transformed(METRES_FROM_MM) for part in parts), *scenery)
    return Scene(bodies, MOTOR, crop.box(CELL_CENTRE), attributes)


def clamp_bodies(
    held: Sequence[Body], cover_height: float, parameters: ClampParameters, streams: Streams
) -> tuple[Body, ...]:
    """Clamp, surroundings and tiles, in metres, for bodies that are in place, in millimetres.

    The jaws close on the body named `pole_pot`. `cover_height` counts from the shaft.
    """
    shaft_height = parameters.placement.shift_z
    grip = Grip(parameters.jaws, held, shaft_height + cover_height, bed_height(parameters.surroundings))
    corners = np.concatenate(list(grip.bounds.values()))
    bounds = np.stack([corners.min(axis=0), corners.max(axis=0)])

    clamp = grip.build(streams("jaws"))
    scenery = [(name, "zinc_plated" if name == "bolts" else "aluminium", meshes) for name, meshes in clamp.items()]
    scenery += surroundings(parameters.surroundings, bounds, (grip.back + grip.front) / 2, streams("surroundings"))
    tiles = _tiles(parameters.tiles, shaft_height, grip, streams("tiles"))
    scenery += [(f"tile_{number}", "grey_plastic", [tile]) for number, tile in enumerate(tiles, start=1)]
    return tuple(
        Body(name, join(meshes).transformed(METRES_FROM_MM), 0, MATERIALS[material], closed=True)
        for name, material, meshes in scenery
        if meshes
    )


def _tiles(tiles: Tiles, shaft_height: float, grip: Grip, rng: np.random.Generator) -> list[Mesh]:
    meshes = []
    for _ in range(tiles.count):
        radius = tiles.radius * rng.uniform(0.85, 1.15)
        x, y = rng.choice([-1, 1]) * rng.uniform(25, 85), rng.uniform(-130, 130)
        below = extent(
            grip.triangles, 2, np.array([x - radius, y - radius, -1e4]), np.array([x + radius, y + radius, 1e4])
        )
        z = max(shaft_height + tiles.height, below[1] + 3) + rng.uniform(0, 2)
        tile = rod((0, 0, 0), (0, 0, 1), radius, sides=int(rng.choice([4, 4, 6, 32])))
        meshes.append(tile.transformed(translation(x, y, z) @ rotation(z=rng.uniform(0, 360))))
    return meshes
