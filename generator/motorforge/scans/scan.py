"""A labelled point cloud with what is known about it. Metres, world frame."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from motorforge.poses import Box, transform_directions, transform_points
from motorforge.scans.classes import ClassSet

Split = Literal["train", "validation", "test"]


@dataclass(frozen=True)
class Screw:
    kind: str
    """`cover` or `side` on motors; any name on a user's own product."""
    position: np.ndarray
    """The centre of the top of the head."""
    axis: np.ndarray
    """Unit vector, pointing out of the product."""
    drive: str = ""
    instance: int = -1
    visible: float = 0.0
    """The share of its head that a scan shows, against the same screw with nothing in the way."""

    def transformed(self, pose: np.ndarray) -> "Screw":
        return replace(self, position=transform_points(pose, self.position), axis=transform_directions(pose, self.axis))


@dataclass(frozen=True)
class SensorRecord:
    model: str
    """The preset's name."""
    width: int
    height: int
    intrinsics: np.ndarray
    """3x3 OpenCV camera matrix: pixel centres lie on whole numbers."""
    world_from_sensor: np.ndarray


@dataclass(frozen=True)
class Scan:
    points: np.ndarray
    """(N, 3) float32."""
    labels: np.ndarray
    """(N,) signed class ids; -1 means ignore."""
    instances: np.ndarray
    """(N,) one id per part; -1 where unknown."""
    classes: ClassSet
    screws: tuple[Screw, ...] = ()
    sensors: tuple[SensorRecord, ...] = ()
    colors: np.ndarray | None = None
    """(N, 3) uint8 material colour."""
    sensor: np.ndarray | None = None
    """(N,) index into `sensors`."""
    pixel: np.ndarray | None = None
    """(N,) row * width + column."""
    crop: Box | None = None
    split: Split = "train"
    attributes: dict[str, Any] = field(default_factory=dict)
    """Strings, numbers and arrays that are stored with the scan, such as `world_from_motor`."""
