"""3D cameras. docs/sensors.md says which figures are estimates."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from motorforge.errors import UserError
from motorforge.parameters import Parameters, choice, number

CameraName = Literal["zivid-one-plus-m", "zivid-2-m70", "blensor-tof", "kinect-v1", "realsense-d435", "azure-kinect"]
MAX_PIXELS = 50_000_000


@dataclass(frozen=True)
class CameraModel:
    """Lengths are in metres; the rest is in pixels."""

    name: str
    technique: Literal["structured_light", "time_of_flight", "active_stereo"]
    width: int
    height: int
    focal_x: float
    focal_y: float
    working_range: tuple[float, float]
    baseline: float
    """To the projector or second camera, along x."""
    noise: float
    """Depth sigma on a matt surface that faces the camera at `noise_range`."""
    noise_range: float
    correlation: float
    """Distance over which the noise is alike."""
    blur: float
    """Sigma of the filter that rounds edges."""
    disparity_step: float = 0.0


def _focal(pixels: int, field_of_view: float) -> float:
    return pixels / 2 / math.tan(math.radians(field_of_view / 2))


_D435_FOCAL = _focal(1280, 86)
CAMERAS = {
    model.name: model
    for model in (
        CameraModel(
            "zivid-one-plus-m", "structured_light", 1920, 1200, 2775, 2775,
            working_range=(0.5, 2), baseline=0.18, noise=6e-5, noise_range=0.84, correlation=3, blur=1.8,
        ),
        CameraModel(
            "zivid-2-m70", "structured_light", 1944, 1200, 1785, 1785,
            working_range=(0.3, 1.5), baseline=0.111, noise=6e-5, noise_range=0.7, correlation=3, blur=1.2,
        ),
        CameraModel(
            "blensor-tof", "time_of_flight", 1280, 960, _focal(1280, 43.6), _focal(960, 34.6),
            working_range=(0.05, 20), baseline=0, noise=5e-4, noise_range=0.6, correlation=0, blur=0.5,
        ),
        CameraModel(
            "kinect-v1", "structured_light", 640, 480, 580, 580, disparity_step=1 / 8,
            working_range=(0.7, 6), baseline=0.075, noise=1.2e-3, noise_range=1, correlation=4, blur=1.5,
        ),
        CameraModel(
            "realsense-d435", "active_stereo", 1280, 720, _D435_FOCAL, _focal(720, 57), disparity_step=1 / 32,
            working_range=(0.28, 10), baseline=0.05, noise=0.08 / (_D435_FOCAL * 0.05), noise_range=1,
            correlation=7, blur=2,
        ),
        CameraModel(
            "azure-kinect", "time_of_flight", 640, 576, _focal(640, 75), _focal(576, 65),
            working_range=(0.5, 3.86), baseline=0, noise=1.5e-3, noise_range=1, correlation=0, blur=0.6,
        ),
    )
}  # fmt: skip


class SensorParameters(Parameters):
    preset: CameraName = choice("zivid-one-plus-m", None, "The camera")
    resolution: float = number(
        1, "", (0.05, 4), None, "Pixels each way against the preset's, at the same field of view"
    )
    baseline: float = number(1, "", (0, 5), None, "Baseline against the preset's; it sets the width of shadows")

    def model(self) -> CameraModel:
        preset = CAMERAS[self.preset]
        return resized(replace(preset, baseline=preset.baseline * self.baseline), self.resolution)


def resized(model: CameraModel, scale: float) -> CameraModel:
    width, height = round(model.width * scale), round(model.height * scale)
    if width * height > MAX_PIXELS:
        raise UserError(f"A camera of {width} x {height} pixels is past the limit of {MAX_PIXELS:,} pixels.")
    return replace(model, width=width, height=height, focal_x=model.focal_x * scale, focal_y=model.focal_y * scale)
