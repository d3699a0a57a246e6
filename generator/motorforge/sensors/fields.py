"""Smooth random images."""

import numpy as np

from motorforge.jit import kernel


def smooth_noise(shape: tuple[int, ...], correlation: float, rng: np.random.Generator) -> np.ndarray:
    """Unit-variance noise that is alike over `correlation` pixels.

    Normal deviates are the dear part, so they are drawn on a coarse grid and interpolated.
    """
    if correlation <= 1:
        return rng.standard_normal(shape, np.float32)
    grid = rng.standard_normal((int(shape[0] / correlation) + 4, int(shape[1] / correlation) + 4), np.float32)
    across = _stretch(np.ascontiguousarray(grid.T), shape[1], correlation)
    return _stretch(np.ascontiguousarray(across.T), shape[0], correlation)


@kernel
def _stretch(grid: np.ndarray, rows: int, factor: float) -> np.ndarray:
    """A quadratic B-spline down the rows, rescaled so that the variance is the same on and between knots."""
    stretched = np.empty((rows, grid.shape[1]), np.float32)
    for row in range(rows):
        knot = int(row / factor)
        t = row / factor - knot
        a, c = (1 - t) ** 2 / 2, t**2 / 2
        b = 1 - a - c
        norm = (a * a + b * b + c * c) ** -0.5
        first, second, third = np.float32(a * norm), np.float32(b * norm), np.float32(c * norm)
        one, two, three, out = grid[knot], grid[knot + 1], grid[knot + 2], stretched[row]
        for column in range(grid.shape[1]):
            out[column] = first * one[column] + second * two[column] + third * three[column]
    return stretched
