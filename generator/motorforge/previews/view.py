"""From where a cloud is best seen, whatever its frame and unit."""

from typing import Literal

import numpy as np

from motorforge.errors import UserError, suggest
from motorforge.poses import basis_around, rotation

View = Literal["auto", "top", "bottom", "front", "side"]

_TOWARDS_EYE = {"top": (0, 0, 1), "bottom": (0, 0, -1), "front": (0, -1, 0), "side": (1, 0, 0)}
_AUTOMATIC_TILT = 25.0


def picture_axes(sample: np.ndarray, view: View | np.ndarray) -> np.ndarray:
    """Rows: the picture's right, its up, and the direction towards the eye. `view` may be that direction."""
    if not isinstance(view, str):
        return _lying_flat(sample, view)
    if view == "auto":
        return rotation(x=-_AUTOMATIC_TILT)[:3, :3] @ _lying_flat(sample, _scanned_side(sample))
    if view not in _TOWARDS_EYE:
        raise UserError(f"Unknown view '{view}'. {suggest(view, ['auto', *_TOWARDS_EYE])}")
    towards = np.array(_TOWARDS_EYE[view], float)
    up = np.array([0.0, 1.0, 0.0] if towards[2] else [0.0, 0.0, 1.0])
    return np.stack([np.cross(up, towards), up, towards])


def _scanned_side(sample: np.ndarray) -> np.ndarray:
    distances = np.linalg.norm(sample, axis=1)
    if np.mean(sample[:, 2] > 0.7 * distances) > 0.99 and np.median(distances) < 20 * np.ptp(sample, axis=0).max():
        return np.array([0.0, 0.0, -1.0])  # All in a cone about +z: a camera's own frame.
    centred = sample - sample.mean(axis=0)
    thinnest = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    if abs(thinnest[2]) > 0.7:
        return np.array([0.0, 0.0, 1.0])
    # Things stand on a table or a floor, so the heights have their long tail on the scanned side.
    return thinnest if np.mean((centred @ thinnest) ** 3) >= 0 else -thinnest


def _lying_flat(sample: np.ndarray, towards: np.ndarray) -> np.ndarray:
    """Turn about the line of sight until the cloud's outline is smallest and wider than tall."""
    basis = basis_around(towards).T
    turns = [rotation(z=angle)[:3, :3] @ basis for angle in range(0, 180, 3)]
    few = sample[:: 1 + len(sample) // 2000]
    sizes = np.array([np.ptp(turn[:2] @ few.T, axis=1) for turn in turns])
    return turns[int(np.argmin(np.where(sizes[:, 0] >= sizes[:, 1], sizes.prod(axis=1), np.inf)))]
