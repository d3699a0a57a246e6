"""The papers' operations on clouds and class counts, as plain functions."""

import numpy as np
from scipy.spatial import KDTree

_STATIC_RATE, _MOVING_RATE = 10, 2


def one_sub_cloud(count: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """The rows of a whole sub-cloud of a fresh split, never of its remainder. Too small a cloud is filled up."""
    return rng.choice(count, size, replace=False) if count >= size else split(count, size, rng)[0]


def split(count: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """Rows 0 to `count` - 1, dealt at random into sub-clouds of `size`. The last is filled up with rows drawn again."""
    order, missing = rng.permutation(count), -count % size
    others = order[: count - count % size] if count >= size else order
    return np.concatenate([order, rng.choice(others, missing, replace=missing > len(others))]).reshape(-1, size)


def normalised(clouds: np.ndarray) -> np.ndarray:
    """Each (N, 3) cloud centred and scaled into the unit sphere, as float32."""
    centred = clouds - clouds.mean(axis=-2, keepdims=True, dtype=float)
    radius = np.linalg.norm(centred, axis=-1, keepdims=True).max(axis=-2, keepdims=True)
    return (centred / np.maximum(radius, 1e-12)).astype(np.float32)


def focused_points(points: np.ndarray) -> np.ndarray:
    """Focused sampling: a new point for each of a class's points, on the way to its nearest fellow.

    It lies a third of the way there if the two are each other's nearest, and two thirds otherwise.
    """
    if len(points) < 2:
        return points[:0]
    nearest = KDTree(points).query(points, 2)[1][:, 1]
    share = np.where(nearest[nearest] == np.arange(len(points)), 1 / 3, 2 / 3)
    return (points + share[:, None] * (points[nearest] - points)).astype(points.dtype)


def thinned(moving: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The rows of one in two points that are `moving`, and of one in ten others."""
    groups = ((moving, _MOVING_RATE), (~moving, _STATIC_RATE))
    return np.concatenate([rng.permutation(np.flatnonzero(members))[::rate] for members, rate in groups])


def cube_root_weights(counts: np.ndarray) -> np.ndarray:
    """The motor paper's class weights, from counts above zero. Its factor f is in them, though the loss cancels it."""
    ratios = counts / counts.sum()
    roots = np.cbrt(ratios.max() / ratios)
    scaled = roots / roots.sum()
    return scaled * (ratios @ scaled)
