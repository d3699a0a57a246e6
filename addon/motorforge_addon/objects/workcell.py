"""A workcell: an empty with the parameters, whose children are the room, its occupants, its LiDARs and its crop box."""

import bpy

from motorforge.errors import UserError
from motorforge.scans.classes import WORKCELL
from motorforge.scenes.workcell.cell import workcell_scene
from motorforge.scenes.workcell.parameters import WorkcellParameters
from motorforge.scenes.workcell.rig import LidarRig, mount_lidars
from motorforge.scenes.workcell.room import crop_box
from motorforge.streams import Streams

from ..parameter_properties import assign, quietly, values
from .crop import add_crop, matrix_of
from .parts import sync_parts
from .roles import children, new_object, new_root, pin, remove
from .sensors import place, refresh_sensor


def add_workcell(context: bpy.types.Context) -> bpy.types.Object:
    context.scene.motorforge.classes = "workcell"
    root = new_root(context, "Workcell", "WORKCELL")
    assign(root.motorforge.workcell, WorkcellParameters())
    assign(root.motorforge.lidar, LidarRig())
    pin(add_crop(context, crop_box(WorkcellParameters().room), root))
    rebuild_workcell(root)
    return root


def rebuild_workcell(root: bpy.types.Object) -> None:
    settings = root.motorforge
    parameters, streams = values(settings.workcell, WorkcellParameters), Streams(settings.seed).child(0)
    try:
        scene = workcell_scene(parameters, streams)
    except UserError as error:
        settings.problem = str(error)
        return
    settings.problem = ""
    sync_parts(root, scene.bodies, WORKCELL)
    for crop in children(root, "CROP"):
        crop.matrix_basis = matrix_of(crop_box(parameters.room))
    mounted = [sensor for sensor in children(root, "SENSOR") if sensor.motorforge.part]
    lidars = mount_lidars(values(settings.lidar, LidarRig), parameters.room, streams)
    for spare in mounted[len(lidars) :]:
        remove(spare)
    for number, lidar in enumerate(lidars):
        sensor = mounted[number] if number < len(mounted) else _new_lidar(root, f"LiDAR {number + 1}")
        place(sensor, lidar.world_from_sensor)
        refresh_sensor(sensor)


def _new_lidar(root: bpy.types.Object, name: str) -> bpy.types.Object:
    sensor = new_object(name, "SENSOR", bpy.data.cameras.new(name), root)
    with quietly():
        sensor.motorforge.sensor_type, sensor.motorforge.part = "LIDAR", name
    pin(sensor)
    return sensor
