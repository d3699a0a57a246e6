"""Training samples: one window of a scan for the U-Net, a wider one for the scout, and close-ups of its screws."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from motorforge.poses import basis_around
from motorforge.scans.scan import Scan
from motorseg.networks.network import Sample, Task
from motorseg.networks.relief import close_up
from motorseg.networks.relief.directions import main_normal
from motorseg.networks.relief.raster import IMAGE_CHANNELS, Relief
from motorseg.networks.relief.scout import COARSENESS, SCAN_CELL, product_axes
from motorseg.networks.relief.view import View, thinned, turned

NO_SCREW, POSE_UNKNOWN = -1, -2
"""In place of a point's screw kind."""
_POINTS = 5000
_SCOUT_SIZE = (112, 112)
_CLOSE_UPS = 6


@dataclass
class ReliefSampler:
    task: Task
    pitch: float
    window: tuple[int, int]
    teacher: Callable[[Scan], Scan] | None = None
    """Adds the side that a scan was seen from, and its screws' poses, to an imported scan that has only labels."""
    _taught: dict[int, Scan] = field(default_factory=dict)

    def __call__(self, scan: Scan, rng: np.random.Generator) -> Sample:
        scan = self._completed(scan)
        few = thinned(len(scan.points), int(rng.uniform(30_000, 100_000)), rng)
        points, labels = scan.points.take(few, axis=0), scan.labels[few]
        product = points[labels > 0]
        normal = main_normal(points[::3], SCAN_CELL * self.pitch)
        eye = _towards_eye(scan, points, labels, normal)
        normal = normal * np.sign(normal @ eye) if abs(normal @ eye) > 0.5 else eye
        # Without its product a scene must give nothing, although the product's shadow is still there.
        emptied = rng.random() < 0.03
        if emptied:
            points, labels = points[labels <= 0], labels[labels <= 0]
        view = self._view(product if len(product) > 30 else points, normal, rng)
        return self._main(scan, view, emptied, rng) | self._scout(points, labels, view.centre, normal, rng)

    def _completed(self, scan: Scan) -> Scan:
        if scan.sensors or self.teacher is None:
            return scan
        key = zlib.crc32(scan.points.tobytes())
        if key not in self._taught:
            self._taught = self._taught if len(self._taught) < 200 else {}
            self._taught[key] = self.teacher(scan)
        return self._taught[key]

    def _view(self, product: np.ndarray, normal: np.ndarray, rng: np.random.Generator) -> View:
        """As the scout would frame the product, with its errors and more."""
        if not len(product):
            return View(basis_around(normal).T, np.zeros(3), self.pitch, self.window)
        axes = product_axes(product, normal, self.pitch)
        axes = _tilted(axes, rng.normal(0, rng.choice([0.03, 0.03, 0.12]), 2))
        angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.15 else rng.normal(0, 0.15) + np.pi * rng.integers(2)
        axes = turned(axes, angle, rng.random() < 0.5)
        low, middle, high = np.quantile(product[:: len(product) // 2000 + 1] @ axes.T, [0.003, 0.5, 0.997], axis=0)
        slack = np.abs((high - low)[:2] - self.pitch * np.array(self.window)) / 2 + np.array([36, 20]) * self.pitch
        slack *= 4 if rng.random() < 0.06 else 1
        centre = [*(low + high)[:2] / 2 + rng.uniform(-slack, slack), middle[2] + rng.normal(0, 3 * self.pitch)]
        return View(axes, centre @ axes, self.pitch * np.exp(rng.normal(0, 0.04)), self.window)

    def _main(self, scan: Scan, view: View, emptied: bool, rng: np.random.Generator) -> Sample:
        spots, kept = view.project(scan.points)
        keep = scan.labels[kept] <= 0 if emptied else np.ones(len(kept), bool)
        if rng.random() < 0.2:
            keep &= spots[:, 2] > -rng.uniform(40, 200)
        if rng.random() < 0.15:
            keep &= rng.random(len(kept), np.float32) < max(
                rng.uniform(0.12, 0.6), 0.25 * np.prod(view.size) / (len(kept) + 1)
            )
        spots, kept = _noisy(spots.compress(keep, axis=0), view.size, rng), kept[keep]
        if not len(kept):
            spots, kept, scan = np.zeros((1, 3), np.float32), np.zeros(1, int), _blank(scan)
        relief, labels = Relief.of(spots, view.size), scan.labels[kept]

        owners = np.full(int(scan.instances.max(initial=0)) + 2, NO_SCREW)
        screws = [s for s in scan.screws if s.kind in self.task.screw_kinds and 0 <= s.instance < len(owners) - 1]
        owners[[screw.instance for screw in screws]] = np.arange(len(screws))
        owner = owners[scan.instances[kept]]
        if "screw" in self.task.classes.names:
            owner[(owner < 0) & (labels == self.task.classes.id_of("screw"))] = POSE_UNKNOWN
        chosen, weights = _choose(labels, owner != NO_SCREW, rng)

        # Two more rows, so that NO_SCREW and POSE_UNKNOWN index something.
        centres = np.array([view.to_spots(screw.position) for screw in screws] + [np.zeros(3)] * 2)
        axes = np.array([view.axes @ screw.axis for screw in screws] + [np.zeros(3)] * 2)
        kinds = np.array([self.task.screw_kinds.index(screw.kind) for screw in screws] + [POSE_UNKNOWN, NO_SCREW])
        seen = np.flatnonzero(np.bincount(owner[owner >= 0], minlength=len(screws)) > 15)
        owner = owner[chosen]
        return {
            "image": relief.image,
            "spots": spots[chosen],
            "features": relief.describe(spots[chosen]),
            "labels": labels[chosen].astype(np.int64),
            "weights": weights,
            "kinds": kinds[owner],
            "offsets": (centres[owner] - spots[chosen]).astype(np.float32),
            "axes": axes[owner].astype(np.float32),
        } | _close_ups(spots, centres[seen], rng)

    def _scout(
        self, points: np.ndarray, labels: np.ndarray, centre: np.ndarray, normal: np.ndarray, rng: np.random.Generator
    ) -> Sample:
        behind = rng.random() < 0.25
        if len(points) and rng.random() < 0.55:  # A whole frame holds much that lies far from the product.
            centre = points[rng.integers(len(points))]
        axes = _tilted(basis_around(-normal if behind else normal).T, rng.normal(0, 0.1, 2))
        axes = turned(axes, rng.uniform(0, 2 * np.pi), rng.random() < 0.5)
        pitch = COARSENESS * self.pitch * np.exp(rng.normal(0, 0.08))
        level = np.median(points[::20] @ axes[2]) if len(points) else 0.0
        middle = np.array([*axes[:2] @ centre + rng.normal(0, 18 * pitch, 2), level + rng.normal(0, 12 * pitch)])
        spots, kept = View(axes, middle @ axes, pitch, _SCOUT_SIZE).project(points)
        spots, labels = _noisy(spots, _SCOUT_SIZE, rng, 1 / COARSENESS), labels[kept]
        shape = _SCOUT_SIZE[1] // 2, _SCOUT_SIZE[0] // 2
        cells = spots[:, 1].astype(np.int32) // 2 * shape[1] + spots[:, 0].astype(np.int32) // 2
        known, product = (np.bincount(cells, mask, shape[0] * shape[1]) for mask in (labels >= 0, labels > 0))
        return {
            "scout_image": Relief.of(spots, _SCOUT_SIZE).image,
            "scout_target": (np.minimum(2 * product / np.maximum(known, 1), 1) * (not behind))
            .reshape(shape)
            .astype(np.float32),
            "scout_known": (known > 0).reshape(shape),
        }


def _blank(scan: Scan) -> Scan:
    """One ignored point, for a window that shows nothing."""
    return replace(scan, labels=np.array([-1]), instances=np.array([-1]), screws=())


def _towards_eye(scan: Scan, points: np.ndarray, labels: np.ndarray, normal: np.ndarray) -> np.ndarray:
    if scan.sensors:
        eye = -np.sum([sensor.world_from_sensor[:3, 2] for sensor in scan.sensors], axis=0)
        return eye / np.linalg.norm(eye) if np.linalg.norm(eye) > 0.1 else normal
    if "facing" in scan.attributes:
        return scan.attributes["facing"]
    # A product stands in front of most of its background.
    heights = points @ normal
    return normal if not (labels > 0).any() or heights[labels > 0].mean() >= heights.mean() else -normal


def _tilted(axes: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    z = axes[2] + slopes @ axes[:2]
    x = np.cross(axes[1], z)
    return np.stack([v / np.linalg.norm(v) for v in (x, np.cross(z, x), z)])


def _noisy(spots: np.ndarray, size: tuple[int, int], rng: np.random.Generator, scale: float = 1.0) -> np.ndarray:
    """A quarter of the samples get white noise of up to three pixels, in all directions or mostly in depth."""
    if rng.random() > 0.25:
        return spots
    sigma = scale * rng.choice([rng.uniform(0.1, 2), rng.uniform(1, 2), rng.uniform(0.1, 3.4)])
    sideways = rng.choice([1, 1, 0.3])
    spots = spots + rng.standard_normal(spots.shape, np.float32) * np.float32(sigma * np.array([sideways, sideways, 1]))
    for axis in range(2):
        spots[:, axis] = spots[:, axis].clip(0, size[axis] - 0.01)
    return spots


def _choose(labels: np.ndarray, on_screw: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The points to learn from, mostly screws, small classes and borders, and how many points each stands for."""
    sizes = np.bincount(labels + 1)
    chances = (np.maximum(sizes, 300) ** -0.5).astype(np.float32)[labels + 1] * np.where(on_screw, 2, 1)
    border = np.flatnonzero(labels[1:] != labels[:-1])  # Scans come row by row, so these are neighbours.
    chances[border] *= 3
    chances[border + 1] *= 3
    cumulative = np.cumsum(chances, dtype=np.float64)
    chosen = np.searchsorted(cumulative, (np.arange(_POINTS) + rng.random(_POINTS)) * (cumulative[-1] / _POINTS))
    chosen = np.minimum(chosen, len(labels) - 1)
    weights = 1 / chances[chosen]
    return chosen, (weights / weights.mean()).astype(np.float32)


def _close_ups(spots: np.ndarray, centres: np.ndarray, rng: np.random.Generator) -> Sample:
    images = np.zeros((_CLOSE_UPS, close_up.SIZE, close_up.SIZE, IMAGE_CHANNELS), np.float32)
    shifts = np.zeros((_CLOSE_UPS, 3), np.float32)
    for slot, centre in enumerate(np.resize(rng.permutation(centres), (_CLOSE_UPS, 3)) if len(centres) else ()):
        error = rng.normal(0, rng.choice([0.6, 1.5]), 3)
        images[slot], axes = close_up.close_up(spots, centre + error, rng.uniform(0, 2 * np.pi), rng.random() < 0.5)
        shifts[slot] = axes @ -error
    return {"close_ups": images, "shifts": shifts, "has_screws": np.full(_CLOSE_UPS, len(centres) > 0)}
