"""Panels for the user's objects, sensors, the preview scan and batches."""

import bpy

from motorforge.scenes.workcell.rig import LidarRig
from motorforge.sensors.defects import Defects
from motorforge.sensors.presets import SensorParameters
from motorforge.sensors.viewpoint import Viewpoint

from .. import batches, overlay, preview
from ..objects.roles import current, required
from ..objects.sensors import is_lidar
from . import swatches
from .widgets import Closed, Sidebar, paragraph, parameter_rows, pose_rows, problem

_LONGEST_LEGEND = 16


class MOTORFORGE_PT_object(Sidebar, bpy.types.Panel):
    bl_label = "Own Object"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obj = context.object
        return obj is not None and obj.motorforge.role == "NONE" and obj.type not in ("CAMERA", "LIGHT")

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.object.motorforge
        layout.prop(settings, "class_name")
        layout.prop(settings, "surface")
        layout.prop(settings, "is_screw")
        if settings.is_screw:
            layout.prop(settings, "screw_kind")
            layout.prop(settings, "screw_axis")
        layout.operator("motorforge.copy_class")
        pose_rows(layout, settings)


class MOTORFORGE_PT_classes(Closed, bpy.types.Panel):
    bl_label, bl_parent_id = "The Scene's Classes", "MOTORFORGE_PT_object"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.motorforge, "classes")
        self.layout.prop(context.scene.motorforge, "own_classes", text="Own")


def _sensor(context: bpy.types.Context) -> bpy.types.Object | None:
    return context.object if context.object and context.object.type == "CAMERA" else current(context, "SENSOR")


class MOTORFORGE_PT_sensor(Closed, bpy.types.Panel):
    bl_label = "Sensor"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _sensor(context) is not None

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        if sensor := _sensor(context):
            self.layout.label(text=sensor.name)

    def draw(self, context: bpy.types.Context) -> None:
        layout, sensor = self.layout, _sensor(context)
        assert sensor
        settings = sensor.motorforge
        if settings.role != "SENSOR":
            layout.operator("motorforge.make_sensor")
        elif settings.part:
            paragraph(layout, "The workcell mounts this LiDAR. Set it under Workcell > LiDARs.")
        else:
            layout.row().prop(settings, "sensor_type", expand=True)
            if is_lidar(sensor):
                parameter_rows(layout, settings.lidar, LidarRig, only=["preset"])
                parameter_rows(layout, settings.lidar, LidarRig, "errors")
            else:
                parameter_rows(layout, settings.sensor, SensorParameters)
            pose_rows(layout, settings)


class MOTORFORGE_PT_scan(Sidebar, bpy.types.Panel):
    bl_label = "Scan"

    def draw(self, context: bpy.types.Context) -> None:
        layout, session = self.layout, context.window_manager.motorforge
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator("motorforge.scan", icon="OUTLINER_OB_POINTCLOUD")
        row.prop(session, "live", toggle=True)
        row.operator("motorforge.open_scan", text="Open", icon="FILE_FOLDER")
        paragraph(layout, preview.lane.excuse, "TIME")
        problem(layout, preview.lane.problem)
        if (cloud := overlay.shown) is None:
            return
        paragraph(layout, cloud.caption)
        if cloud.scans > 1:
            row = layout.row(align=True)
            row.operator("motorforge.step_dataset", text="", icon="TRIA_LEFT").step = -1
            row.label(text=f"  {session.position + 1:,} of {cloud.scans:,}")
            row.operator("motorforge.step_dataset", text="", icon="TRIA_RIGHT").step = 1
        legend = layout.column(align=True)
        legend.scale_y = 0.85
        for label, name, count in cloud.legend[:_LONGEST_LEGEND]:
            row = legend.row()
            row.label(text=name, icon_value=swatches.icon(label))
            number = row.row()
            number.alignment = "RIGHT"
            number.label(text=f"{count:,}")
        column = layout.column(align=True)
        row = column.row(align=True)
        row.prop(session, "cloud_only", toggle=True)
        row.prop(session, "point_size", text="Size")
        row = column.row(align=True)
        row.operator("motorforge.keep_cloud")
        row.operator("motorforge.clear_cloud", icon="X")


class MOTORFORGE_PT_crop(Closed, bpy.types.Panel):
    bl_label, bl_parent_id = "Crop Box", "MOTORFORGE_PT_scan"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return current(context, "CROP") is not None

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.motorforge, "use_crop", text="")

    def draw(self, context: bpy.types.Context) -> None:
        crop, column = required(context, "CROP"), self.layout.column()
        if crop.parent and crop.parent.motorforge.role == "WORKCELL":
            paragraph(column, "It follows the workcell's room.")
            return
        column.prop(crop.motorforge, "crop_size")
        column.prop(crop, "location")


class MOTORFORGE_PT_defects(Closed, bpy.types.Panel):
    bl_label, bl_parent_id = "Sensor Defects", "MOTORFORGE_PT_scan"

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.motorforge, "clean", text="", invert_checkbox=True)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.active = not context.scene.motorforge.clean
        parameter_rows(self.layout, context.scene.motorforge.defects, Defects)


class MOTORFORGE_PT_generate(Sidebar, bpy.types.Panel):
    bl_label = "Generate"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.motorforge
        layout.prop(settings, "output")
        row = layout.row(align=True)
        row.prop(settings, "count")
        row.prop(settings, "seed")
        if current(context, "MOTOR"):
            layout.prop(settings, "motors")
            if settings.motors == "AROUND":
                layout.prop(settings, "spread")
        layout.prop(settings, "viewpoints")
        if settings.viewpoints == "RANDOM":
            parameter_rows(layout, settings.viewpoint, Viewpoint)
        row = layout.row()
        row.prop(settings, "images")
        row.prop(settings, "samples" if settings.images else "point_details")
        self._draw_batch()
        row = layout.row(align=True)
        row.operator("motorforge.open_output")
        row.operator("motorforge.save_config")

    def _draw_batch(self) -> None:
        layout, batch, lane = self.layout, batches.latest, batches.lane
        row = layout.row(align=True)
        row.scale_y = 1.3
        if batch and lane.future:
            text = f"{batch.title} {batch.done:,} of {batch.total:,}" if batch.total else batch.title
            row.progress(factor=batch.done / max(batch.total, 1), text=text)
            row.operator("motorforge.cancel", text="", icon="X")
            paragraph(layout, lane.excuse if batch.title == "Scanning" and not batch.done else "", "TIME")
        else:
            row.operator("motorforge.generate", icon="PLAY")
            problem(layout, lane.problem)
            if batch and not lane.problem:
                outcome = "Cancelled. Generate carries on from there." if batch.cancelled else f"Done: {batch.out}"
                paragraph(layout, outcome, "INFO" if batch.cancelled else "CHECKMARK")
        for note in batch.notes if batch else ():
            paragraph(layout, note, "INFO")


CLASSES = [
    MOTORFORGE_PT_object,
    MOTORFORGE_PT_classes,
    MOTORFORGE_PT_sensor,
    MOTORFORGE_PT_scan,
    MOTORFORGE_PT_crop,
    MOTORFORGE_PT_defects,
    MOTORFORGE_PT_generate,
]
