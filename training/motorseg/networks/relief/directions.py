"""Directions that follow from the points alone, whatever their frame."""

import numpy as np

from motorforge.jit import kernel
from motorforge.poses import basis_around

_CELLS = 1 << 15
"""Slots of the hash table. The few cells that share one look like no plane and count for little."""
_SEARCH = ((0.016, 19, 1500, 0.35), (0.005, 4, 8000, 0.15), (0.0015, 3, 8000, 0.1), (0.0005, 2, 8000, 0.1))
"""For each round: the step in slope, the steps to each side, the most points, and the bins' width in pixels."""


def main_normal(points: np.ndarray, cell: float) -> np.ndarray:
    """The direction, up to its sign, that most of the surface faces. `cell` must be well above spacing and noise."""
    return np.linalg.eigh(_normal_scatter(points, cell))[1][:, 2]


def lengthwise_axes(points: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Image axes that look along `normal`, with x along the points' greatest spread."""
    basis = basis_around(normal).T
    flat = (points - points.mean(axis=0)) @ basis[:2].T
    x = np.linalg.eigh(flat.T @ flat)[1][:, 1] @ basis[:2]
    return np.stack([x, np.cross(basis[2], x), basis[2]])


def square_to_faces(trusted: np.ndarray, spots: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """The direction within 17 degrees of `rough` along which heights bunch most: the normal of the flat faces.

    Parallel faces at any level all count, each with its whole width as the lever. The search is dense from the start,
    because with wide bins a tilt that lines up two faces of different levels would win. The `trusted` spots
    pick the faces, and all `spots` refine the direction.
    """
    basis = basis_around(rough)
    (first, rest), slope = ((each - each.mean(axis=0)) @ basis for each in (trusted, spots)), np.zeros(2)
    for number, (step, reach, most, width) in enumerate(_SEARCH):
        local = rest if number else first
        trials = slope + step * np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
        scores = _bunching(local[:: len(local) // most + 1], trials, width)
        # On a noisy scan the peak is flat, and the last round's direction breaks the tie.
        slope = trials[np.argmax(scores * np.exp(-3 * ((trials - slope) ** 2).sum(axis=1)))]
    normal = basis @ np.array([*-slope, 1])
    return normal / np.linalg.norm(normal)


@kernel
def _bunching(local: np.ndarray, slopes: np.ndarray, width: float) -> np.ndarray:
    bins, scores = 768, np.empty(len(slopes))
    histogram, places = np.zeros(bins + 4), np.empty(len(local))
    x, y, z = local[:, 0] * (2 / width), local[:, 1] * (2 / width), local[:, 2] * (2 / width) + bins / 2
    for trial in range(len(slopes)):
        across, along, low, high = slopes[trial, 0], slopes[trial, 1], bins, 0
        for i in range(len(places)):
            places[i] = z[i] - across * x[i] - along * y[i]
        for place in places:
            if 0 <= place < bins:
                below = int(place)
                histogram[np.uint64(below + 1)] += below + 1 - place
                histogram[np.uint64(below + 2)] += place - below
                low, high = min(low, below), max(high, below)
        # Half-width bins, smoothed, so that the score does not depend on where a face falls between them.
        score, before, here = 0.0, 0.0, 0.0
        for slot in range(low + 1, min(high + 5, len(histogram))):
            after, histogram[np.uint64(slot)] = histogram[np.uint64(slot)], 0
            score, before, here = score + (before + 2 * here + after) ** 2, here, after
        scores[trial] = score
    return scores


@kernel
def _normal_scatter(points: np.ndarray, cell: float) -> np.ndarray:
    moments = np.zeros((_CELLS, 10))
    for i in range(len(points)):
        x, y, z = points[i, 0] / cell, points[i, 1] / cell, points[i, 2] / cell
        a, b, c = np.floor(x), np.floor(y), np.floor(z)
        slot = (int(a) * 73856093 ^ int(b) * 19349663 ^ int(c) * 83492791) & (_CELLS - 1)
        x, y, z = x - a, y - b, z - c
        for k, value in enumerate((1.0, x, y, z, x * x, y * y, z * z, x * y, x * z, y * z)):
            moments[slot, k] += value
    scatter = np.zeros((3, 3))
    for m in moments:
        if m[0] >= 6:
            x, y, z = m[1] / m[0], m[2] / m[0], m[3] / m[0]
            xx, yy, zz = m[4] / m[0] - x * x, m[5] / m[0] - y * y, m[6] / m[0] - z * z
            xy, xz, yz = m[7] / m[0] - x * y, m[8] / m[0] - x * z, m[9] / m[0] - y * z
            # The adjugate of a flat cell's covariance is its normal times itself, scaled by its area squared.
            scatter[0, 0] += m[0] * (yy * zz - yz * yz)
            scatter[1, 1] += m[0] * (xx * zz - xz * xz)
            scatter[2, 2] += m[0] * (xx * yy - xy * xy)
            scatter[1, 0] += m[0] * (xz * yz - xy * zz)
            scatter[2, 0] += m[0] * (xy * yz - xz * yy)
            scatter[2, 1] += m[0] * (xy * xz - xx * yz)
    return scatter
