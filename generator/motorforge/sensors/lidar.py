"""A spinning LiDAR. A sweep is taken at one instant, and every beam leaves the sensor's origin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from motorforge.jit import kernel
from motorforge.poses import Box, rotation, translation
from motorforge.scans.scan import SensorRecord
from motorforge.scenes.scene import Body, Scene
from motorforge.sensors import lidar_defects
from motorforge.sensors.defects import Defects
from motorforge.sensors.lidar_defects import Echoes, LidarErrors
from motorforge.sensors.lidar_presets import LidarModel
from motorforge.sensors.lidar_sweep import beam_directions, sweep
from motorforge.sensors.sensor import Returns
from motorforge.sensors.visibility import Geometry
from motorforge.streams import Streams

_CROP_MARGIN = 0.1
"""Defects can move a point from this far outside the crop box into it."""
_WARP_SCALE = 20
"""A LiDAR's errors on shiny surfaces against a 3D camera's. Second reflections mostly lengthen the range."""


@dataclass(frozen=True)
class Lidar:
    model: LidarModel
    world_from_sensor: np.ndarray
    """As calibrated: points are reported through this pose, while a registration error moves the true one."""
    errors: LidarErrors = field(default_factory=LidarErrors)
    unit: Streams = field(default_factory=lambda: Streams(0))
    """Draws the errors that stay the same from frame to frame."""
    window: float = 360.0
    """Degrees of each turn, centred on +x, in which it reports."""

    def record(self) -> SensorRecord:
        """The intrinsics take (azimuth, elevation, 1) in radians to (column, beam, 1)."""
        model = self.model
        lowest, highest = math.radians(model.elevations[0]), math.radians(model.elevations[-1])
        per_radian = (len(model.elevations) - 1) / (highest - lowest)
        intrinsics = np.array([[model.columns / (2 * np.pi), 0, 0], [0, per_radian, -lowest * per_radian], [0, 0, 1]])
        return SensorRecord(model.name, model.columns, len(model.elevations), intrinsics, self.world_from_sensor)

    def measure(self, scene: Scene, geometry: Geometry, defects: Defects, streams: Streams) -> Returns:
        pose = self.world_from_sensor @ self._misregistration() if defects.noise else self.world_from_sensor
        ranges, triangles = sweep(geometry, self.model, pose)
        shut = math.floor(self.window / 720 * self.model.columns) + 1
        ranges[:, shut : self.model.columns - shut + 1] = 0
        rays = np.flatnonzero(self._inside(ranges.ravel(), scene.crop, _CROP_MARGIN))
        echoes = Echoes(rays.astype(np.int32), ranges.take(rays), triangles.take(rays))
        if len(rays):
            if defects.edge_rounding:
                lidar_defects.widen_beams(
                    echoes, ranges, triangles, self.model, defects.rounding_scale, streams("edge_rounding")
                )
            self._spoil(echoes, scene, geometry, pose, defects, streams)
        ranges.ravel()[rays] = echoes.ranges
        kept, pose = self._inside(ranges.ravel(), scene.crop, -1e-6), self.world_from_sensor.astype(float)
        return Returns(
            *_returns(echoes.rays, echoes.ranges, echoes.triangles, kept, geometry.instances, self._directions, pose)
        )

    def unhindered_returns(self, bodies: Sequence[Body]) -> int:
        return int(np.count_nonzero(sweep(Geometry.of(bodies), self.model, self.world_from_sensor)[0]))

    @property
    def _directions(self) -> np.ndarray:
        return beam_directions(self.model).reshape(3, -1)

    def _misregistration(self) -> np.ndarray:
        shift, turn = self.unit("registration").standard_normal((2, 3))
        errors = self.errors
        return translation(*shift * errors.registration_shift / 1000) @ rotation(*turn * errors.registration_turn)

    def _inside(self, ranges: np.ndarray, crop: Box | None, margin: float) -> np.ndarray:
        """Which rays end in range and in the crop box."""
        box_from_sensor = np.linalg.inv(crop.world_from_box) @ self.world_from_sensor if crop else np.eye(4)
        half = crop.size / 2 + margin if crop else np.full(3, np.inf)
        near, far = self.model.working_range
        return _inside(ranges, self._directions, box_from_sensor, half, float(near), float(far))

    def _spoil(
        self, echoes: Echoes, scene: Scene, geometry: Geometry, pose: np.ndarray, defects: Defects, streams: Streams
    ) -> None:
        model, errors = self.model, self.errors
        optics = np.array([(body.material.gloss, body.material.reflectance) for body in scene.bodies], np.float32)
        normals = geometry.normals @ pose[:3, :3].astype(np.float32)
        gloss, strength = _echo_strength(
            echoes.rays, echoes.ranges, echoes.triangles, self._directions, normals, geometry.instances, optics
        )
        if defects.warp:
            bumps = lidar_defects.blotches(echoes, model, 3, self.unit("warp"))
            bumps += streams("warp").standard_exponential(len(bumps), np.float32) - np.float32(0.5)
            echoes.ranges += np.float32(_WARP_SCALE * defects.warp_height / 1000) * np.square(gloss) * bumps
        if defects.noise:
            bias = self.unit("beam_bias").normal(0, model.beam_bias * errors.beam_bias, len(model.elevations))
            echoes.ranges += bias.astype(np.float32).take(echoes.rays // model.columns)
            lidar_defects.add_noise(echoes, strength, model, defects.noise_scale, streams("noise"))
        if defects.outliers:
            lidar_defects.add_outliers(echoes, gloss, defects.outlier_share, streams("outliers"))
        if defects.quantisation:
            echoes.ranges = np.rint(echoes.ranges / np.float32(model.range_step)) * np.float32(model.range_step)
        if defects.dropout:
            patches, rng = lidar_defects.blotches(echoes, model, 8, self.unit("patches")), streams("dropout")
            echoes.ranges *= ~lidar_defects.lost_echoes(strength, patches, errors.weakest_echo, defects.hole_share, rng)


@kernel
def _inside(
    ranges: np.ndarray, directions: np.ndarray, box_from_sensor: np.ndarray, half: np.ndarray, near: float, far: float
) -> np.ndarray:
    inside, x, y, z = (ranges >= near) & (ranges <= far), directions[0], directions[1], directions[2]
    for axis in range(3):
        (a, b, c, origin), limit = box_from_sensor[axis], half[axis]
        for ray in range(len(ranges)):
            inside[ray] &= abs((a * x[ray] + b * y[ray] + c * z[ray]) * ranges[ray] + origin) <= limit
    return inside


@kernel
def _returns(
    rays: np.ndarray,
    ranges: np.ndarray,
    triangles: np.ndarray,
    kept: np.ndarray,
    bodies: np.ndarray,
    directions: np.ndarray,
    pose: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    points, instances, pixels, count = np.empty((len(rays), 3), np.float32), np.empty_like(rays), np.empty_like(rays), 0
    for echo in range(len(rays)):
        ray = np.uint32(rays[echo])
        x, y, z = (
            directions[0, ray] * ranges[echo],
            directions[1, ray] * ranges[echo],
            directions[2, ray] * ranges[echo],
        )
        for axis in range(3):
            points[count, axis] = pose[axis, 0] * x + pose[axis, 1] * y + pose[axis, 2] * z + pose[axis, 3]
        instances[count], pixels[count] = bodies[triangles[echo]] if triangles[echo] >= 0 else -1, ray
        count += kept[ray]
    return points[:count], instances[:count], pixels[:count]


@kernel
def _echo_strength(
    rays: np.ndarray,
    ranges: np.ndarray,
    triangles: np.ndarray,
    directions: np.ndarray,
    normals: np.ndarray,
    instances: np.ndarray,
    optics: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each echo's gloss, and its reflectance x cosine / range^2, less what a shiny surface mirrors away."""
    gloss, strength = np.zeros(len(rays), np.float32), np.full(len(rays), 0.02, np.float32)
    for echo in range(len(rays)):
        ray, face = rays[echo], triangles[echo]
        if face >= 0:
            cosine = 0.0
            for axis in range(3):
                cosine += normals[face, axis] * directions[axis, ray]
            gloss[echo] = optics[instances[face], 0]
            scattered = optics[instances[face], 1] * (1 - 0.7 * gloss[echo] * (1 - abs(cosine)))
            # Past a few metres the receiver's gain makes up for some of the distance.
            strength[echo] = scattered * abs(cosine) / (ranges[echo] * min(ranges[echo], 4.0))
    return gloss, strength
