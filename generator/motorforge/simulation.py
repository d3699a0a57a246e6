"""Scan `index` of a seed and a config: parameters, motor, scene, scan."""

from dataclasses import dataclass, replace

import numpy as np

from motorforge.config import Config, merged
from motorforge.motor.assembly import Motor, build_motor
from motorforge.motor.sampling import sample_motor
from motorforge.parameters import Rules, sample
from motorforge.scans.scan import Scan
from motorforge.scenes.clamp.cell import CELL_CENTRE, clamp_scene
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.crop import Crop
from motorforge.scenes.own.arrangement import Arrangement
from motorforge.scenes.own.fitting import fitted_crop, fitted_viewpoint
from motorforge.scenes.own.tables import Jitter, PlacedCamera
from motorforge.scenes.scene import Scene
from motorforge.scenes.workcell.cell import with_distance, with_floor_band, workcell_scene
from motorforge.scenes.workcell.parameters import WorkcellParameters
from motorforge.scenes.workcell.rig import LidarRig, mount_lidars, placed_lidar
from motorforge.scenes.workcell.tables import PlacedLidar
from motorforge.sensors.camera import Camera
from motorforge.sensors.defects import CLEAN, Defects
from motorforge.sensors.presets import SensorParameters
from motorforge.sensors.scanning import scan_scene
from motorforge.sensors.sensor import Sensor
from motorforge.sensors.viewpoint import Viewpoint
from motorforge.sensors.visibility import Geometry, render
from motorforge.streams import Streams


@dataclass(frozen=True)
class Setup:
    scene: Scene
    sensors: tuple[Sensor, ...]


def set_up(config: Config, seed: int, index: int) -> Setup:
    streams = Streams(seed).child(config.sequence.number(index))
    crop = sample(Crop, config.crop, streams("crop"))
    cell, rig = _workcell(config, index, crop, streams) if config.scene == "workcell" else (None, ())
    scene, product = _scene(config, cell, crop, streams)
    if config.crop_box and crop.enabled:
        scene = replace(scene, crop=config.crop_box.box())
    cameras = [_camera(c, config.sensor, streams.child(n)) for n, c in enumerate(config.cameras)]
    lidars = [_lidar(placed, config.lidar, streams.child(n).child(0)) for n, placed in enumerate(config.lidars)]
    if sensors := (*cameras, *rig, *lidars):
        return Setup(scene, sensors)
    model = sample(SensorParameters, config.sensor, streams("sensor")).model()
    if product is None:
        pose = sample(Viewpoint, config.viewpoint, streams("viewpoint")).world_from_sensor(CELL_CENTRE)
    else:
        pose = fitted_viewpoint(config.viewpoint, product, model, streams("viewpoint")).world_from_sensor(
            product.mean(0)
        )
    return Setup(scene, (Camera(model, pose),))


def simulate(config: Config, seed: int, index: int) -> Scan:
    streams, setup = Streams(seed).child(index), set_up(config, seed, index)
    # The frames of a sequence are near copies, so they share their defects' sizes and their split.
    number = config.sequence.number(index)
    defects = sample(Defects, config.defects, Streams(seed).child(number)("defects"))
    scan = with_floor_band(scan_scene(setup.scene, setup.sensors, defects, streams, config.point_details))
    return replace(scan, split=config.splits.of(number), attributes=scan.attributes | config.sequence.attributes(index))


def why_empty(setup: Setup) -> str:
    """What to tell a user whose scan has no points."""
    if len(scan_scene(setup.scene, setup.sensors, CLEAN, Streams(0)).points):
        return "The sensor's defects took every point. The surfaces may be too dark, shiny or steep for it."
    for camera in setup.sensors:
        if isinstance(camera, Camera):
            depth = render(Geometry.of(setup.scene.bodies), camera.pinhole)[0]
            seen, (near, far) = depth[depth > 0], camera.model.working_range
            if ((seen >= near) & (seen <= far)).any():
                return "Nothing that the camera sees within its working range lies inside the crop box."
            if len(seen):
                return (
                    f"The camera sees things {seen.min():.3g} to {seen.max():.3g} m away, but {camera.model.name} "
                    f"works from {near:g} to {far:g} m. Move it, choose another sensor, or check the meshes' unit."
                )
    return "Nothing is in the sensor's view. Check where it points, and the meshes' unit."


def _workcell(config: Config, index: int, crop: Crop, streams: Streams) -> tuple[Scene, tuple[Sensor, ...]]:
    """Also its own ring of LiDARs, unless placed sensors take over."""
    parameters = sample(WorkcellParameters, config.workcell, streams("workcell"))
    cell = workcell_scene(parameters, streams, config.sequence.moment(index), crop.enabled)
    if not config.has_lidars or (config.lidars and "count" not in config.lidar):
        return cell, ()
    return cell, mount_lidars(sample(LidarRig, config.lidar, streams("lidar")), parameters.room, streams)


def _scene(config: Config, cell: Scene | None, crop: Crop, streams: Streams) -> tuple[Scene, np.ndarray | None]:
    """Also the bounds of the product, where camera and crop are to fit themselves to it."""
    if config.scene == "clamp" and not config.clamped:
        clamp = sample(ClampParameters, config.clamp, streams("clamp"))
        cell = clamp_scene(_motor(config.motor, streams), clamp, crop, streams)
    if cell and not (config.groups or config.motors) and config.class_set == cell.classes:
        return cell, None

    arrangement = Arrangement(config.class_set, cell)
    for number, group in enumerate(config.groups):
        if group.clamped:
            arrangement.clamp(group, sample(ClampParameters, config.clamp, streams("clamp")), streams)
        else:
            arrangement.add_group(group, streams.child(number)("group jitter"))
    for number, placed in enumerate(config.motors):
        own = streams.child(number)
        arrangement.add_motor(_motor(merged(config.motor, placed.parameters), own), placed, own("motor jitter"))
    if cell:
        return with_distance(arrangement.scene(cell.crop)), None
    product = arrangement.product_bounds()
    return arrangement.scene(fitted_crop(crop, config.crop, product)), product


def _motor(rules: Rules, streams: Streams) -> Motor:
    return build_motor(sample_motor(rules, streams("motor")))


def _camera(placed: PlacedCamera, rules: Rules, streams: Streams) -> Camera:
    model = sample(SensorParameters, merged(rules, placed.sensor), streams("sensor")).model()
    pose = placed.pose()
    return Camera(model, sample(Jitter, placed.jitter, streams("camera jitter")).about(pose[:3, 3]) @ pose)


def _lidar(placed: PlacedLidar, rules: Rules, streams: Streams) -> Sensor:
    pose = placed.pose()
    jitter = sample(Jitter, placed.jitter, streams("lidar jitter")).about(pose[:3, 3])
    return placed_lidar(merged(rules, placed.lidar), jitter @ pose, streams)
