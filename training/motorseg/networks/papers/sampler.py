"""From a scan to one augmented sub-cloud."""

from dataclasses import dataclass

import numpy as np

from motorforge.poses import rotation
from motorforge.scans.scan import Scan
from motorseg.networks.network import Sample
from motorseg.networks.papers.clouds import focused_points, normalised, one_sub_cloud, thinned
from motorseg.networks.papers.kernels import goal_kernels
from motorseg.networks.papers.settings import Settings

_MOVING = ("robot", "human", "agv")
_SCALES = (0.8, 1.2)


@dataclass(frozen=True)
class SubCloudSampler:
    settings: Settings
    kernel_classes: int = 0

    def __call__(self, scan: Scan, rng: np.random.Generator) -> Sample:
        """`points` are the scan's own, normalised and multiplied by the transpose of `rotation`."""
        points, labels = self._sub_cloud(scan, rng)
        points, turn = self._augmented(normalised(points), rng)
        sample = {"points": points, "labels": labels.astype(np.int64), "rotation": turn}
        if self.kernel_classes:
            sample["goals"] = goal_kernels(points, labels, self.kernel_classes, rng)
        return sample

    def _sub_cloud(self, scan: Scan, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        settings, points, labels = self.settings, scan.points, scan.labels
        rows = settings.rows(points, rng)
        if settings.thinning:
            moving = [label for label, name in enumerate(scan.classes.names) if name in _MOVING]
            rows = rows[thinned(np.isin(labels[rows], moving), rng)]
        if settings.focused_sampling:
            screw = scan.classes.id_of("screw")
            added = focused_points(points[rows[labels[rows] == screw]])
            rows = np.concatenate([rows, len(points) + np.arange(len(added))])
            points, labels = np.concatenate([points, added]), np.pad(labels, (0, len(added)), constant_values=screw)
        rows = rows[one_sub_cloud(len(rows), settings.points, rng)]
        return points[rows], labels[rows]

    def _augmented(self, points: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each augmentation takes its draws even when it is off, so that a switch changes nothing else."""
        settings = self.settings
        signs, scale = np.append(rng.choice([-1, 1], 2), 1), rng.uniform(*_SCALES)
        angles = rng.uniform(-1, 1, 3) * (settings.max_tilt, settings.max_tilt, settings.max_turn)
        noise = rng.standard_normal(points.shape).clip(-3, 3) * settings.jitter_sigma
        turn = rotation(*angles * settings.rotation)[:3, :3]
        points = points * (signs if settings.flips else 1) * (scale if settings.scaling else 1)
        return (points @ turn.T + noise * settings.jitter).astype(np.float32), turn.astype(np.float32)
