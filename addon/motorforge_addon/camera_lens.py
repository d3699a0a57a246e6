"""Give a Blender camera the pixels of one of ours."""

import bpy
import numpy as np

from motorforge.sensors.presets import CameraModel

BLENDER_FROM_CAMERA = np.diag([1.0, -1.0, -1.0, 1.0])
"""Blender's cameras look along -z with y up; OpenCV's along +z with y down."""


def fit_lens(lens: bpy.types.Camera, model: CameraModel) -> None:
    lens.type, lens.sensor_fit, lens.shift_x, lens.shift_y = "PERSP", "HORIZONTAL", 0, 0
    lens.lens = lens.sensor_width * model.focal_x / model.width


def fit_frame(render: bpy.types.RenderSettings, model: CameraModel) -> None:
    render.resolution_x, render.resolution_y, render.resolution_percentage = model.width, model.height, 100
    longer = max(model.focal_x, model.focal_y)
    render.pixel_aspect_x, render.pixel_aspect_y = longer / model.focal_x, longer / model.focal_y
