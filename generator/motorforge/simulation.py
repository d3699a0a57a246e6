"""Scan `index` of a seed and a config: parameters, motor, scene, scan."""

from dataclasses import dataclass

from motorforge.config import Config
from motorforge.motor.assembly import build_motor
from motorforge.motor.sampling import sample_motor
from motorforge.parameters import sample
from motorforge.scans.scan import Scan
from motorforge.scenes.clamp.cell import CELL_CENTRE, clamp_scene
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.crop import Crop
from motorforge.scenes.scene import Scene
from motorforge.sensors.camera import Camera
from motorforge.sensors.defects import Defects
from motorforge.sensors.presets import SensorParameters
from motorforge.sensors.scanning import scan_scene
from motorforge.sensors.sensor import Sensor
from motorforge.sensors.viewpoint import Viewpoint
from motorforge.streams import Streams

SIMULATION_VERSION = 1
"""Goes up whenever the same seed and config would give other scans."""


@dataclass(frozen=True)
class Setup:
    scene: Scene
    sensors: tuple[Sensor, ...]


def set_up(config: Config, seed: int, index: int) -> Setup:
    streams = Streams(seed).child(index)
    motor = build_motor(sample_motor(config.motor, streams("motor")))
    clamp, crop = sample(ClampParameters, config.clamp, streams("clamp")), sample(Crop, config.crop, streams("crop"))
    model = sample(SensorParameters, config.sensor, streams("sensor")).model()
    viewpoint = sample(Viewpoint, config.viewpoint, streams("viewpoint"))
    return Setup(clamp_scene(motor, clamp, crop, streams), (Camera(model, viewpoint.world_from_sensor(CELL_CENTRE)),))


def simulate(config: Config, seed: int, index: int) -> Scan:
    streams, setup = Streams(seed).child(index), set_up(config, seed, index)
    defects = sample(Defects, config.defects, streams("defects"))
    return scan_scene(setup.scene, setup.sensors, defects, streams, config.point_details)
