"""The LiDARs around a workcell."""

import math

import numpy as np

from motorforge.parameters import Parameters, Rules, choice, number, sample
from motorforge.poses import rotation, translation
from motorforge.scenes.workcell.parameters import Room
from motorforge.scenes.workcell.room import MAX_WALL_INSET
from motorforge.sensors.lidar import Lidar
from motorforge.sensors.lidar_defects import LidarErrors
from motorforge.sensors.lidar_presets import LIDARS, LidarName
from motorforge.streams import Streams

_AIM_HEIGHT = 0.8


class LidarRig(Parameters):
    preset: LidarName = choice("ouster-os0-128", None, "The LiDARs' model")
    count: int = number(2, "", (1, 4), (1, 4), "LiDARs, spread around the cell's edge and merged into one cloud")
    height: float = number(2.2, "m", (0.3, 10), (1.9, 2.55), "Height above the floor; each differs by up to 0.1")
    tilt: float = number(
        0, "", (-2, 2), (-0.5, 0.3), "Tilt further down than the cell's middle, in half vertical fields of view"
    )
    window: float = number(360, "deg", (20, 360), (170, 300), "Part of each turn that is kept, centred on the cell")
    errors: LidarErrors = LidarErrors()


def placed_lidar(rules: Rules, world_from_sensor: np.ndarray, streams: Streams) -> Lidar:
    """It may face any way, so it keeps its whole turn unless a rule says otherwise."""
    rig = sample(LidarRig, {"window": 360, **rules}, streams("lidar"))
    return Lidar(LIDARS[rig.preset], world_from_sensor, rig.errors, streams, rig.window)


def mount_lidars(rig: LidarRig, room: Room, streams: Streams) -> tuple[Lidar, ...]:
    model, rng = LIDARS[rig.preset], streams("rig")
    lowest, highest = model.elevations[0], model.elevations[-1]
    first = rng.uniform(0, 2 * math.pi)
    lidars = []
    for index in range(rig.count):
        bearing = first + 2 * math.pi * (index + rng.uniform(-0.25, 0.25)) / rig.count
        outward = np.array([math.cos(bearing), math.sin(bearing)])
        edge = np.array([room.length, room.width]) / 2 - MAX_WALL_INSET - rng.uniform(0.1, 0.5)
        x, y = outward / np.abs(outward).max() * edge
        z = min(rig.height + rng.uniform(-0.1, 0.1), room.height - 0.1)
        down = math.degrees(math.atan2(z - _AIM_HEIGHT, math.hypot(x, y)))
        pitch = down + (highest + lowest) / 2 + rig.tilt * (highest - lowest) / 2
        pose = translation(x, y, z) @ rotation(rng.normal(0, 2), pitch, math.degrees(math.atan2(-y, -x)))
        lidars.append(Lidar(model, pose, rig.errors, streams.child(index), rig.window))
    return tuple(lidars)
