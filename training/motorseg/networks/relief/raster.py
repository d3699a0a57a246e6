"""The relief of projected points: what the U-Net and the point head are given. Lengths are in pixels."""

import math
from dataclasses import dataclass

import numpy as np

from motorforge.jit import kernel

IMAGE_CHANNELS, POINT_CHANNELS = 8, 16
_LAYER = 6.0
"""Points this near to a pixel's highest belong to its top surface."""
_EMPTY = -1e9


@dataclass(frozen=True)
class Relief:
    image: np.ndarray
    """(rows, columns, IMAGE_CHANNELS)."""
    heights: np.ndarray
    """Three planes with a border of two pixels: the top surface, that surface smoothed, and the lowest point."""

    @classmethod
    def of(cls, spots: np.ndarray, size: tuple[int, int]) -> "Relief":
        top, low, counts = _top_surface(spots, *size)
        heights = np.stack([top, _smoothed(top), low])
        return cls(_channels(heights, counts, _typical(counts)), heights)

    def describe(self, spots: np.ndarray) -> np.ndarray:
        """(N, POINT_CHANNELS): where each point lies against the surface around it."""
        return _describe(spots, self.heights)


@kernel
def _squash(value: np.floating) -> np.floating:
    """Linear for the fractions of a pixel that shape a screw, and bounded for the drop to the table."""
    return value / (np.float32(1.5) + np.float32(0.3) * abs(value))


@kernel
def _top_surface(spots: np.ndarray, columns: int, rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shape = (rows + 4, columns + 4)
    peak, low = np.full(shape, _EMPTY, np.float32), np.full(shape, -_EMPTY, np.float32)
    counts, totals = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    top_counts, top_totals = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for i in range(len(spots)):
        y, x, h = int(spots[i, 1]) + 2, int(spots[i, 0]) + 2, spots[i, 2]
        peak[y, x], low[y, x] = max(peak[y, x], h), min(low[y, x], h)
        counts[y, x] += 1
        totals[y, x] += h
    for i in range(len(spots)):
        y, x, h = int(spots[i, 1]) + 2, int(spots[i, 0]) + 2, spots[i, 2]
        if h > peak[y, x] - _LAYER:
            top_counts[y, x] += 1
            top_totals[y, x] += h
    for y in range(2, rows + 2):
        for x in range(2, columns + 2):
            if top_counts[y, x] == 1 and counts[y, x] >= 3:  # A lone point above a surface is a stray.
                peak[y, x] = (totals[y, x] - top_totals[y, x]) / (counts[y, x] - 1)
            elif top_counts[y, x]:
                peak[y, x] = top_totals[y, x] / top_counts[y, x]
    top = peak.copy()
    for y in range(2, rows + 2):
        for x in range(2, columns + 2):
            if counts[y, x] == 0:  # Sparse scans leave gaps between their points.
                highest, total, count = np.float32(_EMPTY), np.float32(0), 0
                for tap in range(9):
                    highest = max(highest, peak[y + tap // 3 - 1, x + tap % 3 - 1])
                if highest > _EMPTY:
                    for tap in range(9):
                        other = peak[y + tap // 3 - 1, x + tap % 3 - 1]
                        if other > highest - _LAYER:
                            total, count = total + other, count + 1
                    top[y, x] = low[y, x] = total / count if count else highest
    return top, low, counts


@kernel
def _typical(counts: np.ndarray) -> int:
    """The median number of points in a pixel that has any."""
    histogram = np.zeros(1024, np.int64)
    for count in counts.ravel():
        histogram[min(int(count), 1023)] += 1
    below = np.cumsum(histogram[1:])
    return 1 + int(np.searchsorted(below, below[-1] / 2))


@kernel
def _smoothed(top: np.ndarray) -> np.ndarray:
    """The mean over 5 x 5 pixels of the same layer."""
    rows, columns = top.shape[0] - 4, top.shape[1] - 4
    smooth, layer = top.copy(), np.float32(_LAYER)
    shifts, counts = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for y in range(2, rows + 2):
        here, out = top[y, 2:], smooth[y, 2:]
        shifts[:], counts[:] = 0, 0
        for tap in range(25):
            there = top[y + tap // 5 - 2, tap % 5 :]
            for x in range(columns):
                difference = there[x] - here[x]
                alike = np.float32(abs(difference) < layer)
                shifts[x] += alike * difference
                counts[x] += alike
        for x in range(columns):
            out[x] += shifts[x] / counts[x]
    return smooth


@kernel
def _channels(heights: np.ndarray, counts: np.ndarray, typical: float) -> np.ndarray:
    top, smooth, low = heights[0], heights[1], heights[2]
    image = np.zeros((top.shape[0] - 4, top.shape[1] - 4, IMAGE_CHANNELS), np.float32)
    for y in range(2, top.shape[0] - 2):
        for x in range(2, top.shape[1] - 2):
            h = top[y, x]
            if h > _EMPTY:
                image[y - 2, x - 2, 0] = 1
                image[y - 2, x - 2, 1] = min(math.sqrt(counts[y, x] / typical), 2) - 1
                image[y - 2, x - 2, 2] = 2 * _squash(top[y, x + 1] - h) if top[y, x + 1] > _EMPTY else 0
                image[y - 2, x - 2, 3] = 2 * _squash(top[y + 1, x] - h) if top[y + 1, x] > _EMPTY else 0
                image[y - 2, x - 2, 4] = 3 * _squash(h - smooth[y, x])
                image[y - 2, x - 2, 5] = 2 * _squash(h / 8)
                image[y - 2, x - 2, 6] = _squash(h / 50)
                image[y - 2, x - 2, 7] = _squash((h - low[y, x]) / 4)
    return image


@kernel
def _describe(spots: np.ndarray, heights: np.ndarray) -> np.ndarray:
    features = np.empty((len(spots), POINT_CHANNELS), np.float32)
    for i in range(len(spots)):
        u, v, h = spots[i, 0], spots[i, 1], spots[i, 2]
        y, x, gaps = int(v) + 2, int(u) + 2, 0
        for tap in range(9):
            other = heights[0, y + tap // 3 - 1, x + tap % 3 - 1]
            features[i, tap] = _squash(h - other) if other > _EMPTY else 0
            gaps += other <= _EMPTY
        features[i, 9] = _squash(h - heights[1, y, x])
        features[i, 10] = _squash((h - heights[0, y, x]) / 6)
        features[i, 11] = _squash((h - heights[2, y, x]) / 6)
        features[i, 12] = 2 * _squash(h / 8)
        features[i, 13], features[i, 14], features[i, 15] = 2 * (u - x) + 3, 2 * (v - y) + 3, gaps / 3
    return features
