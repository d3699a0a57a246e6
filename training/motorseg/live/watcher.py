"""Labels and the least human-robot distance, frame after frame. This is not a certified safety device."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from motorforge.errors import UserError, suggest
from motorforge.scans.classes import ClassSet
from motorforge.scans.cloud import measured_rows
from motorforge.scans.units import metres_per
from motorseg.detector import Detector, checked_points
from motorseg.hand_eye import checked_pose
from motorseg.live.separation import Bodies, Separation, separation
from motorseg.live.surroundings import Surroundings
from motorseg.model import Model
from motorseg.networks.upright.network import UprightNetwork
from motorseg.voxels import downsample

_FEWEST_POINTS = 200
_FARTHEST = 1000.0
"""Metres from the first frame's middle. No LiDAR sees further, so such points are faults."""


@dataclass(frozen=True)
class Observation:
    points: np.ndarray
    """(N, 3): every sensor's measured points, in metres in the world frame."""
    labels: np.ndarray
    classes: ClassSet
    people: int
    """Separate bodies. People who touch count as one, as do robots."""
    robots: int
    nearest: Separation | None
    """None unless both a person and a robot are seen."""
    missing: tuple[str, ...]
    """Sensors that gave no points: what only they cover is unseen."""
    reused: float
    """The share of the labels that came from earlier frames."""
    seconds: float

    @property
    def distance(self) -> float | None:
        return self.nearest.distance if self.nearest else None

    def as_json(self) -> dict[str, Any]:
        nearest, counts = self.nearest, np.bincount(self.labels, minlength=len(self.classes.names)).tolist()
        return {
            "distance": round(nearest.distance, 4) if nearest else None,
            "human_point": nearest.human_point.astype(float).round(4).tolist() if nearest else None,
            "robot_point": nearest.robot_point.astype(float).round(4).tolist() if nearest else None,
            "people": self.people,
            "robots": self.robots,
            "missing": list(self.missing),
            "points": len(self.labels),
            "labels": dict(zip(self.classes.names, counts, strict=True)),
            "reused": round(self.reused, 3),
            "milliseconds": round(1000 * self.seconds, 1),
        }


class Watcher:
    """Loads a model once and follows one cell. It never prints or exits; a frame it cannot use raises `UserError`.

    Args:
        model: `workcell`, a training run's folder, or a loaded `Model`, with the classes human and robot.
        poses: 4x4 `world_from_sensor` by sensor name, translation in the points' unit. The world's z points up.
        unit: `m`, `cm` or `mm`. Without it the first frame's unit is inferred. Results are always in metres.
        voxel: The network gets one point from each voxel of this many metres, and all points get labels. 0 keeps all.
        region: x0, y0, z0, x1, y1, z1 in metres: only points in this box are kept. It must include the floor.
        reuse: Reuse the labels of floor and walls from earlier frames.
        device: `cpu` or `cuda`; by default CUDA where there is one.
    """

    def __init__(
        self,
        model: Model | Path | str = "workcell",
        *,
        poses: Mapping[str, ArrayLike] | None = None,
        unit: str | None = None,
        voxel: float = 0.015,
        region: Sequence[float] | None = None,
        reuse: bool = True,
        device: str | None = None,
    ) -> None:
        if voxel != 0 and not 0.001 <= voxel <= 0.05:
            raise UserError(f"The voxel must be 0, or 0.001 to 0.05 m, not {voxel:g}: larger ones lose arms and hands.")
        self.region = None if region is None else np.asarray(region, float)
        if self.region is not None and not (self.region.shape == (6,) and (self.region[:3] < self.region[3:]).all()):
            raise UserError("The region is six numbers: the lowest x, y and z, and then the highest.")
        self.detector = Detector(model, unit=unit, device=device)
        self.classes, self.unit, self.voxel = self.detector.classes, unit, voxel
        if not {"human", "robot"} <= set(self.classes.names):
            raise UserError(
                f"Watching needs a model with the classes human and robot, not {', '.join(self.classes.names)}."
            )
        self.poses = {name: checked_pose(pose, f"The pose of '{name}'") for name, pose in (poses or {}).items()}
        self._surroundings = Surroundings(self.classes) if reuse else None
        self._origin: np.ndarray | None = None

    def __call__(self, frame: ArrayLike | Mapping[str, ArrayLike]) -> Observation:
        """`frame` is N x 3 or H x W x 3 points, or a mapping of such arrays by sensor name, each in its own frame."""
        started = time.perf_counter()
        points, missing = self._merged(frame)
        if self._origin is None:  # Far from the world's origin, float32 would lose the detail.
            self._origin = np.median(points[:: len(points) // 100], axis=0)
        local = (points - self._origin).astype(np.float32)
        if abs(local).max() > _FARTHEST:
            sane = abs(local).max(axis=1) <= _FARTHEST
            points, local = _enough(points[sane]), local[sane]
        kept, voxel_of = downsample(local, self.voxel) if self.voxel else (np.arange(len(local)),) * 2
        labels, reused = self._label(local.take(kept, axis=0))
        labels = labels.take(voxel_of)
        humans, robots = (Bodies(points[labels == self.classes.id_of(name)]) for name in ("human", "robot"))
        nearest, seconds = separation(humans, robots), time.perf_counter() - started
        return Observation(points, labels, self.classes, humans.count, robots.count, nearest, missing, reused, seconds)

    def _merged(self, frame: ArrayLike | Mapping[str, ArrayLike]) -> tuple[np.ndarray, tuple[str, ...]]:
        sweeps = frame if isinstance(frame, Mapping) else {next(iter(self.poses), ""): frame}
        if len(self.poses) > 1 and not isinstance(frame, Mapping):
            raise UserError(f"Give each sensor's points by its name: {', '.join(self.poses)}.")
        clouds = {}
        for name, sweep in sweeps.items():
            if name not in self.poses and (self.poses or len(sweeps) > 1):
                hint = suggest(name, self.poses) if self.poses else "Several sensors need one each."
                raise UserError(f"There is no pose for the sensor '{name}'. {hint}")
            rows = checked_points(sweep).reshape(-1, 3)
            rows = rows.compress(measured_rows(rows), axis=0)
            if len(rows):
                pose = self.poses.get(name)
                clouds[name] = rows if pose is None else rows @ pose[:3, :3].T + pose[:3, 3]
        points = _enough(np.concatenate([np.empty((0, 3), np.float32), *clouds.values()]))
        self.unit = self.unit or self.detector.unit_of(points).name
        points *= metres_per(self.unit)
        if self.region is not None:
            points = _enough(points[((points >= self.region[:3]) & (points <= self.region[3:])).all(axis=1)])
        return points, tuple(name for name in self.poses if name not in clouds)

    def _label(self, points: np.ndarray) -> tuple[np.ndarray, float]:
        network = self.detector.model.network.eval()
        with self.detector.inference():
            if self._surroundings and isinstance(network, UprightNetwork):
                return self._surroundings.label(points, network.reader(points))
            return network.predict(points).labels, 0.0


def _enough(points: np.ndarray) -> np.ndarray:
    """An empty frame must not pass for an empty cell."""
    if len(points) < _FEWEST_POINTS:
        raise UserError(f"The frame has only {len(points)} usable points, so nothing can be said about the cell.")
    return points
