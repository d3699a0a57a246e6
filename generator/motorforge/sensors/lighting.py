"""How each pixel's surface stands to the camera and its projector, and where the projector casts shadows."""

import math
from dataclasses import dataclass

import numpy as np

from motorforge.jit import kernel
from motorforge.poses import look_at, transform_points
from motorforge.sensors.visibility import Geometry, Pinhole, render

_PROJECTOR_RESOLUTION = 0.7
"""Against the camera's: real projectors are coarser too."""


@dataclass(frozen=True)
class Lighting:
    """Images that are 0 where there is no depth."""

    facing: np.ndarray
    """Cosine of the worse of the angles to camera and projector."""
    gloss: np.ndarray
    reflectance: np.ndarray
    creases: np.ndarray
    """Flat indices of the pixels where a surface bends or ends."""


def light(
    geometry: Geometry, camera: Pinhole, baseline: float, depth: np.ndarray, triangles: np.ndarray, optics: np.ndarray
) -> Lighting:
    """`optics` holds each body's gloss and reflectance."""
    normals = geometry.normals @ camera.world_from_sensor[:3, :3].astype(np.float32)
    facing, gloss, reflectance = (np.zeros_like(depth) for _ in range(3))
    surfaces = np.concatenate([normals, optics[geometry.instances]], axis=1, dtype=np.float32)
    creases = _light(depth, triangles, surfaces, camera.lens, baseline, facing, gloss, reflectance)
    return Lighting(facing, gloss, reflectance, creases)


def cast_shadows(geometry: Geometry, camera: Pinhole, baseline: float, depth: np.ndarray, facing: np.ndarray) -> None:
    """Set `facing` to 0 where a projector `baseline` along the camera's x axis does not reach."""
    far = float(depth.max())
    near = float(depth.min(where=depth > 0, initial=far))
    fx, fy, cx, cy = camera.lens
    rays = np.array([((x - cx) / fx, (y - cy) / fy, 1) for x in (0, camera.width) for y in (0, camera.height)])
    frustum = np.concatenate([rays * near, rays * far])
    sensor_from_projector = look_at((baseline, 0, 0), frustum.mean(axis=0))
    focal, size = fx * _PROJECTOR_RESOLUTION, 2 * max(camera.width, camera.height)
    projector = Pinhole(camera.world_from_sensor @ sensor_from_projector, focal, focal, size / 2, size / 2, size, size)
    projector = projector.around(transform_points(camera.world_from_sensor, frustum), margin=1)
    reached, _ = render(geometry, projector)
    _shade(depth, facing, camera.lens, np.linalg.inv(sensor_from_projector), projector.lens, reached)


@kernel
def _light(
    depth: np.ndarray,
    triangles: np.ndarray,
    surfaces: np.ndarray,
    lens: tuple[float, float, float, float],
    baseline: float,
    facing: np.ndarray,
    gloss: np.ndarray,
    reflectance: np.ndarray,
) -> np.ndarray:
    fx, fy, cx, cy = lens
    creases, count = np.empty(depth.size, np.int32), 0
    for row in range(depth.shape[0]):
        y = (row - cy) / fy
        for column in range(depth.shape[1]):
            z = depth[row, column]
            if z == 0:
                continue
            face, x = triangles[row, column], (column - cx) / fx
            nx, ny, nz = surfaces[face, 0], surfaces[face, 1], surfaces[face, 2]
            to_camera, shifted = nx * x + ny * y + nz, x - baseline / z
            to_projector = (nx * shifted + ny * y + nz) * (1 if to_camera > 0 else -1)
            lengths = 1 + y * y + max(x * x, shifted * shifted)
            facing[row, column] = max(min(abs(to_camera), to_projector), 0) / math.sqrt(lengths)
            gloss[row, column], reflectance[row, column] = surfaces[face, 3], surfaces[face, 4]
            for other in (triangles[max(row - 1, 0), column], triangles[row, max(column - 1, 0)]):
                if other != face and (
                    other < 0 or nx * surfaces[other, 0] + ny * surfaces[other, 1] + nz * surfaces[other, 2] < 0.95
                ):
                    creases[count] = row * depth.shape[1] + column
                    count += 1
                    break
    return creases[:count].copy()


@kernel
def _shade(
    depth: np.ndarray,
    facing: np.ndarray,
    lens: tuple[float, float, float, float],
    m: np.ndarray,
    projector: tuple[float, float, float, float],
    reached: np.ndarray,
) -> None:
    """`m` is projector_from_sensor."""
    fx, fy, cx, cy = lens
    focal, _, px, py = projector
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            z = depth[row, column]
            if z == 0:
                continue
            x, y = (column - cx) / fx * z, (row - cy) / fy * z
            distance = m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3]
            scale = focal / distance
            u = int((m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3]) * scale + px + 0.5)
            v = int((m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3]) * scale + py + 0.5)
            if not (0 <= u < reached.shape[1] and 0 <= v < reached.shape[0]):
                facing[row, column] = 0
                continue
            # A sloping surface changes depth within one projector pixel, and must not shadow itself.
            if reached[v, u] > 0 and (distance - reached[v, u]) * scale * facing[row, column] > 1.2:
                facing[row, column] = 0
