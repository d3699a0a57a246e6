"""Rebuild the ready-made scenes beside this file, through the add-on's own operators: `make scenes`."""

import math
import sys
from pathlib import Path

import bpy
from mathutils import Euler

HERE = Path(__file__).resolve().parent
operators = bpy.ops.motorforge


def clamp_cell():
    operators.add_clamp()
    look((0, 0, -0.03), 0.6)


def motor_gallery():
    for place, family in enumerate(("A0", "A1", "A2", "B0", "B1")):
        operators.add_motor(family=family)
        motor = bpy.context.object
        motor.name, motor.location.x, motor.motorforge.color_by = f"Motor {family}", 0.12 * (place - 2), "CLASS"
    add_camera_over((0, 0, 1.2))
    look((0, 0, 0), 0.75, turn=0)


def exploded_motor():
    operators.add_motor()
    bpy.context.object.motorforge.explode = 1
    add_camera_over((0.9, -0.1, 0.45), turn=(65, 0, 90))
    look((0, -0.08, 0.03), 0.6, turn=80)


def workcell():
    operators.add_workcell()
    bpy.context.object.motorforge.workcell.people.count = 2
    operators.set_rules(role="WORKCELL", rule="RANDOM")
    look((0, 0, 0.6), 8)


def add_camera_over(location, turn=(0, 0, 0)):
    operators.add_sensor()
    bpy.context.object.location, bpy.context.object.rotation_euler = location, radians(turn)


def radians(degrees):
    return [math.radians(angle) for angle in degrees]


def look(centre, distance, turn=115):
    for space in (area.spaces.active for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D"):
        view = space.region_3d
        view.view_location, view.view_distance, space.show_region_ui = centre, distance, True
        view.view_rotation = Euler(radians([45, 0, turn])).to_quaternion()


def build(scene):
    bpy.ops.wm.read_homefile(use_empty=True)
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.angle, sun.location, sun.rotation_euler = 3, 0.5, (0, 0, 4), (0.4, 0.3, 0)
    bpy.context.collection.objects.link(sun)
    scene()
    bpy.context.scene.motorforge.output = f"//{scene.__name__}_scans"
    # File browsers would remember this user's folders.
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "FILE_BROWSER"):
        area.spaces.active.params.directory = b"//"
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(HERE / f"{scene.__name__}.blend"), compress=True, copy=True)


def build_all(_arguments, _python):
    import motorforge_addon

    motorforge_addon.register()
    for scene in (clamp_cell, motor_gallery, exploded_motor, workcell):
        build(scene)
    motorforge_addon.unregister()
    return 0


if __name__ == "__main__":
    sys.path += [str(HERE.parent / "generator"), str(HERE.parent / "addon")]
    from motorforge.launcher import launch

    sys.exit(launch(HERE.parent, [], build_all))
