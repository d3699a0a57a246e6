"""Training samples: a window of a scan, turned, mirrored, stretched, bent, thinned and shaken."""

from dataclasses import dataclass

import numpy as np

from motorforge.jit import kernel
from motorforge.poses import rotation, scaling, transform_points, translation
from motorforge.scans.classes import IGNORE
from motorforge.scans.scan import Scan
from motorseg.networks.network import Sample
from motorseg.networks.upright.floor import level_pose
from motorseg.networks.upright.pyramid import PITCH, VOXELS_FROM_LEVEL

_POINTS = 2048
_BODIES = 128
_LEAST_SHOWN = 0.5
_SHAKES = np.random.default_rng(0).standard_normal((1 << 16, 3), np.float32)
_DRAWS = np.random.default_rng(1).random(1 << 16, np.float32)


@dataclass(frozen=True)
class UprightSampler:
    window: float
    """Metres."""

    def __call__(self, scan: Scan, rng: np.random.Generator) -> Sample:
        """All `spots` of the window, and the `labels` and `weights` of the `chosen` ones."""
        x, y = rng.uniform(0.92, 1.08, 2)
        stretch = scaling(x * rng.choice([-1, 1]), y, rng.uniform(0.95, 1.05))
        lean = translation(z=rng.normal(0, 0.004)) @ rotation(
            rng.normal(0, 0.1), rng.normal(0, 0.1), rng.uniform(0, 360)
        )
        pose, size = VOXELS_FROM_LEVEL @ lean @ stretch @ level_pose(scan.points), self.window / PITCH
        pose[:2, 3] += rng.uniform(0, 8, 2) - self._centre(scan, pose, rng)
        waves = np.c_[rng.normal(0, 0.3, (2, 3)), rng.uniform(0, 7, 2), rng.uniform(0, 0.3, 2)]
        # Surfaces differ more than any sensor model knows, so some bodies are sparser or more blurred than the rest.
        shares = min(rng.uniform(0.25, 1.5), 1.0) * np.minimum(rng.uniform(0.2, 3, _BODIES), 1)
        shakes = max(rng.uniform(-0.08, 0.12), 0.0) + np.maximum(rng.uniform(-0.5, 0.2, _BODIES), 0)
        bodies = np.where(scan.instances < 0, scan.labels, scan.instances).astype(np.uint8) % _BODIES
        spots, rows = _window(
            scan.points, bodies, pose, size / 2, waves, shares, shakes, _SHAKES, _DRAWS, int(rng.integers(1 << 16))
        )
        labels = scan.labels[rows].astype(np.int64)
        if "human" in scan.classes.names:
            # The window cuts off far more people than a cell's edge does. They would make any stump pass for one.
            shown = np.bincount(bodies[rows], minlength=_BODIES) / shares / (np.bincount(bodies, minlength=_BODIES) + 1)
            labels[(labels == scan.classes.id_of("human")) & (shown < _LEAST_SHOWN)[bodies[rows]]] = IGNORE
        if not len(rows):
            spots, labels = np.zeros((1, 3), np.float32), np.array([IGNORE])
        chosen, weights = _favouring_small_classes(labels, _POINTS, rng)
        return {"spots": spots, "chosen": chosen, "labels": labels[chosen], "weights": weights}

    def _centre(self, scan: Scan, pose: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Between the scan's middle and a point of a random class."""
        step, reach = len(scan.points) // 1000 + 1, 0.3 * self.window / PITCH
        spots = transform_points(pose, scan.points[::step])[:, :2]
        anchor = spots[_favouring_small_classes(scan.labels[::step], 1, rng)[0][0]]
        towards_middle = (spots.min(axis=0) + spots.max(axis=0)) / 2 - anchor
        return anchor + np.clip(towards_middle * rng.uniform(0, 1), -reach, reach)


def _favouring_small_classes(labels: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rows, and how many points each stands for."""
    chances = np.maximum(np.bincount(labels + 1), 200) ** -0.7
    chances[0] *= 1e-3  # Ignored points teach nothing.
    own = chances[labels + 1]
    total = own.cumsum()
    rows = np.searchsorted(total, (np.arange(count) + rng.random()) * total[-1] / count)
    return rows, (1 / (own[rows] * len(labels) / total[-1])).astype(np.float32)


@kernel
def _window(
    points: np.ndarray,
    bodies: np.ndarray,
    pose: np.ndarray,
    reach: float,
    waves: np.ndarray,
    shares: np.ndarray,
    shakes: np.ndarray,
    deviates: np.ndarray,
    draws: np.ndarray,
    start: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Drawing random numbers for every point would cost more than the rest, so they come from a table."""
    spots, rows, count = np.empty((len(points), 3), np.float32), np.empty(len(points), np.int32), 0
    sines = np.sin(np.arange(256) * np.pi / 128)
    for i in range(len(points)):
        entry = (start + i) & 0xFFFF
        if draws[entry] < shares[bodies[i]]:
            for axis in range(3):
                moved = pose[axis, 0] * points[i, 0] + pose[axis, 1] * points[i, 1] + pose[axis, 2] * points[i, 2]
                spots[count, axis] = (
                    moved + pose[axis, 3] + shakes[bodies[i]] * deviates[entry, axis] * (1 if axis < 2 else 0.4)
                )
            x, y, z = spots[count, 0], spots[count, 1], spots[count, 2]
            for axis in range(2):
                phase = waves[axis, 0] * x + waves[axis, 1] * y + waves[axis, 2] * z + waves[axis, 3]
                spots[count, axis] += waves[axis, 4] * sines[int(phase * (128 / np.pi)) & 255]
            rows[count] = i
            count += abs(spots[count, 0] - 4) < reach and abs(spots[count, 1] - 4) < reach
    return spots[:count], rows[:count]
