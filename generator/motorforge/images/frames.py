"""Depth, normals, classes and instances for every pixel, from the z-buffer that the scan itself came from."""

from dataclasses import dataclass

import numpy as np

from motorforge.scenes.scene import Scene
from motorforge.sensors.camera import Camera
from motorforge.sensors.visibility import Geometry, render


@dataclass(frozen=True)
class Frame:
    """Without defects, crop or working range. Row r, column c is the scan's pixel `r * width + c`."""

    depth: np.ndarray
    """Metres along the camera's z; 0 where nothing is hit."""
    normals: np.ndarray
    """Unit vectors in the camera's OpenCV frame, on the side that it sees; 0 where nothing is hit."""
    labels: np.ndarray
    instances: np.ndarray
    """The scan's instance ids; -1 where nothing is hit."""


def frame_of(scene: Scene, camera: Camera) -> Frame:
    geometry = Geometry.of(scene.bodies)
    depth, triangles = render(geometry, camera.pinhole)
    pose, mesh = camera.world_from_sensor, geometry.mesh
    away = np.einsum("ij,ij->i", geometry.normals, mesh.vertices[mesh.faces[:, 0]] - pose[:3, 3]) > 0
    normals = np.where(away[:, None], -geometry.normals, geometry.normals) @ pose[:3, :3]
    # A miss is triangle -1, which picks the appended entry.
    instances = np.append(geometry.instances, -1)[triangles]
    labels = np.array([body.label for body in scene.bodies] + [0])[instances]
    return Frame(depth, np.vstack([normals, np.zeros(3)]).astype(np.float32)[triangles], labels, instances)
