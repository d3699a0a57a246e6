"""A 3D camera: structured light, time of flight or active stereo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motorforge.jit import kernel
from motorforge.poses import Box
from motorforge.scans.scan import SensorRecord
from motorforge.scenes.scene import Body, Scene
from motorforge.sensors import depth_defects
from motorforge.sensors.defects import ALL_OFF, Defects
from motorforge.sensors.lighting import cast_shadows, light
from motorforge.sensors.presets import MAX_PIXELS, CameraModel
from motorforge.sensors.sensor import Returns
from motorforge.sensors.visibility import Geometry, Pinhole, render
from motorforge.streams import Streams

# The largest step, in pixel footprints, that a technique smooths over. Time of flight mixes near and far freely.
_MIXED_STEP = {"structured_light": 26, "active_stereo": 14, "time_of_flight": 150}
_DIMMEST = 0.2
"""The least light, against a surface that faces the sensor, at which the rim of a shadow is still measured."""
_CROP_MARGIN = 0.004
"""Defects act a little beyond the crop box, so that its faces do not look like edges to them."""


@dataclass(frozen=True)
class Camera:
    model: CameraModel
    world_from_sensor: np.ndarray

    @property
    def pinhole(self) -> Pinhole:
        model = self.model
        centre = (model.width - 1) / 2, (model.height - 1) / 2
        return Pinhole(self.world_from_sensor, model.focal_x, model.focal_y, *centre, model.width, model.height)

    def record(self) -> SensorRecord:
        fx, fy, cx, cy = self.pinhole.lens
        intrinsics = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
        return SensorRecord(self.model.name, self.model.width, self.model.height, intrinsics, self.world_from_sensor)

    def measure(self, scene: Scene, geometry: Geometry, defects: Defects, streams: Streams) -> Returns:
        window = self.pinhole.around(scene.crop.corners(), margin=4) if scene.crop else self.pinhole
        depth, triangles = render(geometry, window)
        self._cut(depth, window, scene.crop, _CROP_MARGIN)
        if any(getattr(defects, switch) for switch in ALL_OFF) and depth.any():
            strays = self._spoil(scene, geometry, window, depth, triangles, defects, streams)
            triangles.ravel()[strays] = -1
        self._cut(depth, window, scene.crop, -1e-6)
        corner = window.top * self.model.width + window.left
        pose = np.ascontiguousarray(self.world_from_sensor, float)
        return Returns(*_unproject(depth, triangles, geometry.instances, window.lens, pose, corner, self.model.width))

    def unhindered_returns(self, bodies: Sequence[Body]) -> int:
        geometry = Geometry.of(bodies)
        window = self.pinhole.around(geometry.mesh.vertices, inside=False)
        return int(np.count_nonzero(render(geometry, window)[0])) if window.width * window.height < MAX_PIXELS else 0

    def _cut(self, depth: np.ndarray, window: Pinhole, crop: Box | None, margin: float) -> None:
        """Clear what is out of range or outside the crop box."""
        box_from_sensor = np.linalg.inv(crop.world_from_box) @ self.world_from_sensor if crop else np.eye(4)
        half = crop.size / 2 + margin if crop else np.full(3, np.inf)
        near, far = self.model.working_range
        _clear_outside(
            depth, window.lens, box_from_sensor.astype(np.float32), half.astype(np.float32), float(near), float(far)
        )

    def _spoil(
        self,
        scene: Scene,
        geometry: Geometry,
        window: Pinhole,
        depth: np.ndarray,
        triangles: np.ndarray,
        defects: Defects,
        streams: Streams,
    ) -> np.ndarray:
        """Apply the defects in the order in which they arise. Returns the flat indices of stray points."""
        model, true_depth = self.model, depth.copy()
        footprint = float(depth.sum() / np.count_nonzero(depth)) / model.focal_x
        optics = np.array([(body.material.gloss, body.material.reflectance) for body in scene.bodies], np.float32)
        optics[:, 0] = np.minimum(optics[:, 0] + defects.extra_gloss, 1)
        lighting = light(geometry, window, float(model.baseline), depth, triangles, optics)
        saturated = strays = np.empty(0, np.int64)
        if defects.shadows and model.baseline:
            cast_shadows(geometry, window, model.baseline, depth, lighting.facing)
        if defects.warp:
            saturated = depth_defects.warp(
                depth, lighting, footprint, defects.warp_height / 1000, defects.warp_ripple, streams("warp")
            )
        step = min(_MIXED_STEP[model.technique] * footprint * defects.mixing_scale, 0.9 * model.working_range[0])
        edges = depth_defects.silhouettes(true_depth, lighting.creases, 15 * footprint)
        if defects.edge_rounding:
            depth_defects.round_edges(depth, lighting.facing, model.blur * defects.rounding_scale, step)
            depth_defects.fray(depth, edges, defects.fringe * footprint, streams("fringe"))
        if defects.shadows and model.baseline:
            depth *= lighting.facing > (_DIMMEST if defects.edge_rounding else 0)
        if defects.dropout:
            rng = streams("dropout")
            depth_defects.drop_out(depth, lighting, saturated, defects.steepest_angle, defects.hole_share, rng)
        if defects.noise:
            depth_defects.add_noise(depth, lighting, model, defects.noise_scale, streams("noise"))
        if defects.outliers:
            rng = streams("outliers")
            strays = depth_defects.add_outliers(depth, true_depth, edges, footprint, defects.outlier_share, rng)
        if defects.quantisation:
            depth_defects.quantise(depth, model)
        return strays


@kernel
def _clear_outside(
    depth: np.ndarray, lens: tuple[float, float, float, float], m: np.ndarray, half: np.ndarray, near: float, far: float
) -> None:
    """`m` is box_from_sensor."""
    fx, fy, cx, cy = lens
    xs = ((np.arange(depth.shape[1]) - cx) / fx).astype(np.float32)
    for row in range(depth.shape[0]):
        y, line = np.float32((row - cy) / fy), depth[row]
        for axis in range(3):
            per_x, rest, origin, limit = m[axis, 0], m[axis, 1] * y + m[axis, 2], m[axis, 3], half[axis]
            for column in range(len(line)):
                z = line[column]
                inside = (abs((per_x * xs[column] + rest) * z + origin) <= limit) & (z >= near) & (z <= far)
                line[column] = z if inside else np.float32(0)


@kernel
def _unproject(
    depth: np.ndarray,
    triangles: np.ndarray,
    bodies: np.ndarray,
    lens: tuple[float, float, float, float],
    m: np.ndarray,
    corner: int,
    image_width: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`m` is world_from_sensor, and `corner` the window's first pixel in the whole image."""
    fx, fy, cx, cy = lens
    count = int(np.count_nonzero(depth))
    points, instances, pixels = np.empty((count, 3), np.float32), np.empty(count, np.int32), np.empty(count, np.int32)
    count = 0
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            z = depth[row, column]
            if z != 0:
                x, y = (column - cx) / fx * z, (row - cy) / fy * z
                for axis in range(3):
                    points[count, axis] = m[axis, 0] * x + m[axis, 1] * y + m[axis, 2] * z + m[axis, 3]
                instances[count] = bodies[triangles[row, column]] if triangles[row, column] >= 0 else -1
                pixels[count] = corner + row * image_width + column
                count += 1
    return points, instances, pixels
