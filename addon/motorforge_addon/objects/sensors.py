"""A sensor is a camera object with a preset: a 3D camera, or a spinning LiDAR whose axis is the picture's vertical."""

import math
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from motorforge.poses import rotation
from motorforge.scenes.workcell.rig import LidarRig, placed_lidar
from motorforge.sensors.camera import Camera
from motorforge.sensors.lidar import Lidar
from motorforge.sensors.lidar_presets import LIDARS
from motorforge.sensors.presets import CameraModel, SensorParameters
from motorforge.streams import Streams

from ..camera_lens import BLENDER_FROM_CAMERA, fit_frame, fit_lens
from ..parameter_properties import quietly, values
from .roles import metres_per_unit, new_root, owner, rigid_pose

BLENDER_FROM_LIDAR = rotation(x=-90, y=90).round()


def is_lidar(sensor: bpy.types.Object) -> bool:
    return sensor.motorforge.sensor_type == "LIDAR"


def add_sensor(context: bpy.types.Context, sensor_type: str, pose: np.ndarray) -> bpy.types.Object:
    """`pose` is world_from_sensor, in metres."""
    name = "LiDAR" if sensor_type == "LIDAR" else "3D Camera"
    sensor = new_root(context, name, "SENSOR", bpy.data.cameras.new(name))
    with quietly():
        sensor.motorforge.sensor_type = sensor_type
    place(sensor, pose, metres_per_unit(context.scene))
    context.scene.camera = context.scene.camera or sensor
    refresh_sensor(sensor)
    return sensor


def place(sensor: bpy.types.Object, pose: np.ndarray, unit: float = 1.0) -> None:
    pose = pose @ np.linalg.inv(_blender_from(sensor))
    pose[:3, 3] /= unit
    sensor.matrix_basis = Matrix(pose.tolist())


def refresh_sensor(sensor: bpy.types.Object) -> None:
    """Make the camera show what its preset sees."""
    sensor.motorforge.role = "SENSOR"
    scene, lens = bpy.context.scene, sensor.data
    lens.display_size, lens.clip_start = (size / metres_per_unit(scene) for size in (0.25, 0.01))
    if is_lidar(sensor):
        elevations = LIDARS[lidar_settings(sensor).preset].elevations
        lens.sensor_fit, lens.angle = "VERTICAL", math.radians(2 * max(map(abs, elevations)))
        return
    fit_lens(lens, _camera_model(sensor))
    if scene.camera == sensor:
        fit_frame(scene.render, _camera_model(sensor))


def lidar_settings(sensor: bpy.types.Object) -> bpy.types.PropertyGroup:
    """A workcell's own LiDARs share its settings."""
    return ((sensor.motorforge.part and owner(sensor, "WORKCELL")) or sensor).motorforge.lidar


def lidar_table(sensor: bpy.types.Object, rig: dict[str, Any]) -> dict[str, Any]:
    """A LiDAR on its own has no use for what says how a workcell mounts them."""
    return rig if sensor.motorforge.part else {key: rig[key] for key in ("preset", "errors")}


def _camera_model(sensor: bpy.types.Object) -> CameraModel:
    return values(sensor.motorforge.sensor, SensorParameters).model()


def _blender_from(sensor: bpy.types.Object) -> np.ndarray:
    return BLENDER_FROM_LIDAR if is_lidar(sensor) else BLENDER_FROM_CAMERA


def world_from_sensor(sensor: bpy.types.Object, scene: bpy.types.Scene) -> np.ndarray:
    return rigid_pose(sensor.matrix_world, scene) @ _blender_from(sensor)


def simulated(sensor: bpy.types.Object, scene: bpy.types.Scene, number: int) -> Camera | Lidar:
    pose = world_from_sensor(sensor, scene)
    if not is_lidar(sensor):
        return Camera(_camera_model(sensor), pose)
    table = lidar_table(sensor, values(lidar_settings(sensor), LidarRig).model_dump())
    return placed_lidar(table, pose, Streams(number))


def scene_sensors(scene: bpy.types.Scene, rendered: set[bpy.types.Object]) -> list[bpy.types.Object]:
    """A scene with no sensor is seen from its camera."""
    sensors = [obj for obj in scene.objects if obj.motorforge.role == "SENSOR"]
    if not sensors and scene.camera and scene.camera.type == "CAMERA":
        return [scene.camera]
    return sorted(rendered.intersection(sensors), key=lambda sensor: sensor.name)
