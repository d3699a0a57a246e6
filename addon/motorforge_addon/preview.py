"""The cloud in the viewport: a scan of the scene, kept up to date in live mode, or a file."""

import math
import tempfile
from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.app.handlers import persistent

from motorforge.display import Display
from motorforge.errors import UserError
from motorforge.scenes.scene import Scene
from motorforge.scenes.workcell.cell import with_distance, with_floor_band
from motorforge.sensors.defects import CLEAN, Defects
from motorforge.sensors.scanning import scan_scene
from motorforge.simulation import Setup, why_empty
from motorforge.streams import Streams

from . import overlay
from .background import Lane
from .evaluated import take_snapshot
from .objects.roles import in_scene
from .parameter_properties import values
from .processes import Python, Run
from .varying import varying_assemblies

lane = Lane()
_reading_scene = False


def scan(context: bpy.types.Context) -> None:
    global _reading_scene
    _reading_scene = True
    try:
        setup = _setup(context)
    finally:
        _reading_scene = False
    settings, session = context.scene.motorforge, context.window_manager.motorforge
    if session.source:  # Opening it has hidden the scene.
        session.source, session.cloud_only = "", False
    defects = CLEAN if settings.clean else values(settings.defects, Defects)
    excuse = "Scanning. The very first scan also compiles the scanner, which takes up to a minute."
    lane.run(lambda: _scanned(setup, defects), overlay.show, excuse)


def _setup(context: bpy.types.Context) -> Setup:
    snapshot = take_snapshot(context)
    if not snapshot.sensors:
        raise UserError("The scene has no sensor that is enabled in renders. Add one.")
    bodies = tuple(placed.body.transformed(placed.pose) for placed in snapshot.placed)
    attributes = {}
    for cell in in_scene(context.scene, "WORKCELL"):
        if (band := cell.motorforge.workcell.room.floor_band) and cell in varying_assemblies(snapshot)[0]:
            attributes["floor_band"] = snapshot.poses[cell][2, 3] + band
    return Setup(Scene(bodies, snapshot.classes, snapshot.crop, attributes), tuple(one for _, one in snapshot.sensors))


def _scanned(setup: Setup, defects: Defects) -> Display:
    found = with_floor_band(scan_scene(setup.scene, setup.sensors, defects, Streams(0)))
    if not len(found.points):
        raise UserError(f"The scan is empty. {why_empty(setup)}")
    gap = with_distance(setup.scene).attributes.get("human_robot_distance", math.inf)
    caption = f"{len(found.points):,} points." + f" Human to robot: {gap:.2f} m." * math.isfinite(gap)
    return Display.of(found.points, found.labels, found.classes, caption)


def open_file(path: Path, position: int, unit: str, done: Callable[[Display], None]) -> None:
    python = Python.of_blender()

    def read() -> Display:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "cloud.npz"
            Run([python.step("Reading", "motorforge.display", path, out, position, unit)]).finish()
            return Display.load(out)

    lane.run(read, done, f"Reading {path.name}.")


@persistent
def on_scene_change(*_: object) -> None:
    waiting = bpy.app.timers.is_registered(rescan)
    if bpy.context.window_manager.motorforge.live and not (_reading_scene or waiting):
        bpy.app.timers.register(rescan)


def rescan() -> float | None:
    """Waits for the scan under way, so that a fast drag never piles scans up."""
    if lane.future:
        return 0.02
    if bpy.context.window_manager.motorforge.live:
        try:
            scan(bpy.context)
        except UserError as error:
            lane.problem = str(error)
            overlay.redraw()
    return None


@persistent
def clear(*_: object) -> None:
    lane.abandon()
    bpy.context.window_manager.motorforge.live = False
    overlay.show(None)
