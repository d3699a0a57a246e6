"""From where a cloud is best seen, whatever its frame and unit."""

from typing import Literal

import numpy as np

from motorforge.errors import UserError, suggest
from motorforge.poses import basis_around, rotation

View = Literal["auto", "top", "bottom", "front", "side"]

_TOWARDS_EYE = {"top": (0, 0, 1), "bottom": (0, 0, -1), "front": (0, -1, 0), "side": (1, 0, 0)}
_DIRECTIONS = 120


def picture_axes(sample: np.ndarray, view: View | np.ndarray) -> np.ndarray:
    """Rows: the picture's right, its up, and the direction towards the eye. `view` may be that direction."""
    if not isinstance(view, str):
        return _lying_flat(sample, view)
    if view == "auto":
        return _lying_flat(sample, _scanned_side(sample))
    if view not in _TOWARDS_EYE:
        raise UserError(f"Unknown view '{view}'. {suggest(view, ['auto', *_TOWARDS_EYE])}")
    towards = np.array(_TOWARDS_EYE[view], float)
    return _upright(towards, np.array([0.0, 1.0, 0.0] if towards[2] else [0.0, 0.0, 1.0]))


def _upright(towards: np.ndarray, up: np.ndarray) -> np.ndarray:
    right = np.cross(up, towards) / np.linalg.norm(np.cross(up, towards))
    return np.stack([right, np.cross(towards, right), towards])


def _scanned_side(sample: np.ndarray) -> np.ndarray:
    centred = (sample - np.median(sample, axis=0))[:8000].T
    radius = np.quantile(np.linalg.norm(centred, axis=0), 0.98) or 1.0
    # No point hides another from where the sensor stood, so from there they cover the most cells.
    heights, turns = np.linspace(1, 0, _DIRECTIONS), np.arange(_DIRECTIONS) * np.pi * (3 - np.sqrt(5))
    widths = np.sqrt(1 - heights**2)
    directions = np.stack([widths * np.cos(turns), widths * np.sin(turns), heights], axis=1)
    covered = []
    for direction in directions:
        cells = np.clip(basis_around(direction).T[:2] @ centred * (50 / radius) + 64, 0, 127).astype(np.intp)
        covered.append(np.count_nonzero(np.bincount(cells[0] * 128 + cells[1])))
    best = directions[np.argmax(covered)]
    # In a camera's own frame, all points lie in a cone about +z and are seen from below.
    in_cone = np.mean(sample[:, 2] > 0.7 * np.linalg.norm(sample, axis=1)) > 0.99
    if best[2] > 0.5 and not in_cone:
        return best
    # With no z axis to go by: what a scan is aimed at lies in its middle, and stands out towards the sensor.
    along = best @ centred
    off_centre = np.linalg.norm(centred - np.outer(best, along), axis=0)
    return best if along[off_centre <= np.median(off_centre)].mean() >= along.mean() else -best


def _lying_flat(sample: np.ndarray, towards: np.ndarray) -> np.ndarray:
    """Turn about the line of sight until the outline is smallest and wider than tall, with z rather up than down."""
    basis = basis_around(towards).T
    if 0.5 < basis[2, 2] < 0.8:
        return _upright(basis[2], np.array([0.0, 0.0, 1.0]))  # Seen so far from the side, walls should stand.
    turns = [rotation(z=angle)[:3, :3] @ basis for angle in range(0, 180, 3)]
    few = sample[:: 1 + len(sample) // 2000]
    sizes = np.array([np.ptp(turn[:2] @ few.T, axis=1) for turn in turns])
    axes = turns[int(np.argmin(np.where(sizes[:, 0] >= sizes[:, 1], sizes.prod(axis=1), np.inf)))]
    return axes if axes[1, 2] >= 0 else axes * [[-1], [-1], [1]]
