"""Operators that put a cloud into the viewport."""

from pathlib import Path
from typing import ClassVar

import bpy
import numpy as np
from bpy.props import EnumProperty, IntProperty

from motorforge.display import Display
from motorforge.scans.units import METRES_PER_UNIT

from .. import batches, overlay, preview
from ..objects.roles import metres_per_unit
from .base import Action, FileAction, ObjectModeAction, frame_views


def _open(path: Path, position: int = 0, unit: str = "", frame: bool = True) -> None:
    def show(cloud: Display) -> None:
        context = bpy.context
        session = context.window_manager.motorforge
        session.source, session.position = str(path), position % cloud.scans
        overlay.show(cloud)
        if frame:
            session.cloud_only, bounds = True, cloud.bounds / metres_per_unit(context.scene)
            frame_views(bounds.mean(axis=0), float(np.linalg.norm(np.ptp(bounds, axis=0))) or 1)

    bpy.context.window_manager.motorforge.live = False
    preview.open_file(path, position, unit, show)


class MOTORFORGE_OT_scan(Action, bpy.types.Operator):
    """Scan the scene as it would render, and show the labelled cloud"""

    bl_idname, bl_label = "motorforge.scan", "Scan"
    bl_options: ClassVar[set[str]] = set()

    def act(self, context: bpy.types.Context) -> None:
        preview.scan(context)


class MOTORFORGE_OT_clear_cloud(Action, bpy.types.Operator):
    """Take the cloud out of the viewport"""

    bl_idname, bl_label = "motorforge.clear_cloud", "Clear"
    bl_options: ClassVar[set[str]] = set()

    def act(self, context: bpy.types.Context) -> None:
        preview.clear()


class MOTORFORGE_OT_open_scan(FileAction, bpy.types.Operator):
    """Show a scan file of any format. With no file chosen, browse the dataset in that folder"""

    bl_idname, bl_label = "motorforge.open_scan", "Open Scan or Dataset"
    unit: EnumProperty(
        name="Unit",
        description="For a file that does not state it",
        items=[("AUTO", "From Its Size", ""), *((unit, unit, "") for unit in METRES_PER_UNIT)],
    )

    def act(self, context: bpy.types.Context) -> None:
        _open(self.path, unit="" if self.unit == "AUTO" else self.unit)


class MOTORFORGE_OT_open_output(Action, bpy.types.Operator):
    """Browse the scans of the dataset in the batch's folder"""

    bl_idname, bl_label = "motorforge.open_output", "Show Scans"
    bl_options: ClassVar[set[str]] = set()

    def act(self, context: bpy.types.Context) -> None:
        _open(batches.output_folder(context.scene))


class MOTORFORGE_OT_step_dataset(Action, bpy.types.Operator):
    """Show another scan of the dataset"""

    bl_idname, bl_label = "motorforge.step_dataset", "Next Scan"
    bl_options: ClassVar[set[str]] = set()
    step: IntProperty(default=1)

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return overlay.shown is not None and overlay.shown.scans > 1

    def act(self, context: bpy.types.Context) -> None:
        session = context.window_manager.motorforge
        _open(Path(session.source), session.position + self.step, frame=False)


class MOTORFORGE_OT_keep_cloud(ObjectModeAction, bpy.types.Operator):
    """Make a mesh of loose vertices from the cloud, with label and colour attributes, to snap to, measure or save"""

    bl_idname, bl_label = "motorforge.keep_cloud", "Keep as Mesh"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return overlay.shown is not None and super().poll(context)

    def act(self, context: bpy.types.Context) -> None:
        cloud, mesh = overlay.shown, bpy.data.meshes.new("Scan")
        assert cloud
        mesh.vertices.add(len(cloud.points))
        mesh.vertices.foreach_set("co", (cloud.points / metres_per_unit(context.scene)).ravel())
        mesh.attributes.new("label", "INT", "POINT").data.foreach_set("value", cloud.labels.astype(np.int32))
        colors = cloud.colors.ravel() / np.float32(255)
        mesh.attributes.new("color", "BYTE_COLOR", "POINT").data.foreach_set("color_srgb", colors)
        context.collection.objects.link(bpy.data.objects.new("Scan", mesh))


CLASSES = [
    MOTORFORGE_OT_scan,
    MOTORFORGE_OT_clear_cloud,
    MOTORFORGE_OT_open_scan,
    MOTORFORGE_OT_open_output,
    MOTORFORGE_OT_step_dataset,
    MOTORFORGE_OT_keep_cloud,
]
