"""The box around the clamp that the motor paper crops to. It is fixed in the frame of the training scans."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveFloat

from motorforge.errors import UserError
from motorforge.jit import kernel
from motorforge.scans.scan import Scan

_JITTER = 1 / 8
"""Of the longest side: the paper's 40 mm on 320."""


class Cuboid(BaseModel):
    """Along the frame's axes, in metres."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    centre: tuple[float, float, float]
    size: tuple[PositiveFloat, PositiveFloat, PositiveFloat]

    @classmethod
    def around(cls, scans: Sequence[Scan]) -> Self:
        """The scans' crop boxes less the room for jitter, or their products with that room; it holds every product."""
        corners = []
        for scan in scans:
            product = scan.points[scan.labels > 0] if (scan.labels > 0).any() else scan.points
            bounds = np.quantile(product[:: len(product) // 5000 + 1], [0.001, 0.999], axis=0)
            if scan.crop is None:
                corners.append(bounds + np.array([[-1], [1]]) * (_JITTER * np.ptp(bounds, axis=0).max() + 1e-6))
            else:
                box = scan.crop.corners()
                room = _JITTER / (1 + _JITTER) * np.ptp(box, axis=0).max() / 2
                corners += [bounds, np.clip([box.min(axis=0) + room, box.max(axis=0) - room], box.min(0), box.max(0))]
        low, high = np.concatenate(corners).min(axis=0), np.concatenate(corners).max(axis=0)
        return cls(centre=((low + high) / 2).round(6).tolist(), size=np.maximum(high - low, 1e-6).round(6).tolist())

    def jittered(self, rng: np.random.Generator) -> "Cuboid":
        size = np.array(self.size)
        changed = size + rng.uniform(-1, 1, 3) * np.minimum(_JITTER * size.max(), size / 2)
        return Cuboid(centre=self.centre, size=changed.tolist())

    def rows(self, points: np.ndarray) -> np.ndarray:
        """Of the points inside. A scan from another frame is taken whole if it has been cropped already."""
        inside = _inside(points, np.array(self.centre), np.array(self.size) / 2)
        if 3 * len(inside) >= len(points):
            return inside
        extent = np.ptp(np.quantile(points[:: len(points) // 5000 + 1], [0.002, 0.998], axis=0), axis=0)
        if np.linalg.norm(extent) < 1.3 * np.linalg.norm(self.size):
            return np.arange(len(points))
        if not len(inside):
            raise UserError(
                f"No point lies in the model's cuboid around {self.centre} m. Give scans in the frame that it was "
                "trained in, crop them to the motor first, or fine-tune it on scans in this frame."
            )
        return inside


@kernel
def _inside(points: np.ndarray, centre: np.ndarray, reach: np.ndarray) -> np.ndarray:
    rows, found = np.empty(len(points), np.int64), 0
    for i in range(len(points)):
        x, y, z = points[i, 0] - centre[0], points[i, 1] - centre[1], points[i, 2] - centre[2]
        rows[found] = i
        found += (abs(x) <= reach[0]) & (abs(y) <= reach[1]) & (abs(z) <= reach[2])
    return rows[:found]
