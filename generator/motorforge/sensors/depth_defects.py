"""Defects of a depth image. Each function changes `depth` in place; 0 means no measurement."""

import math
from statistics import NormalDist

import numpy as np

from motorforge.jit import kernel
from motorforge.sensors.fields import smooth_noise
from motorforge.sensors.lighting import Lighting
from motorforge.sensors.presets import CameraModel

_BUMPS_PER_METRE = 28
"""Of crease, on a mirror-like surface: two or three on a screw head."""
_STRAY_DISTANCE = (8, 250)
"""How far strays land from their surface, in pixel footprints."""


def warp(
    depth: np.ndarray, lighting: Lighting, footprint: float, height: float, ripple: float, rng: np.random.Generator
) -> np.ndarray:
    """Highlights and reflections bend shiny surfaces where they curve, mostly towards the camera.

    Returns the flat indices of the highlights' centres, which saturate.
    """
    creases = lighting.creases
    chance = lighting.gloss.ravel()[creases] ** 3 * _BUMPS_PER_METRE * footprint
    centres = creases[rng.random(len(creases)) < chance]
    count = len(centres)
    heights = height * rng.lognormal(0, 0.4, count) * rng.choice([-1, 0.7], count, p=[0.65, 0.35])
    radii = rng.uniform(0.5e-3, 1.4e-3, (count, 2)) / footprint
    radii, angles = radii * (1 + ripple, 1 - 0.25 * ripple), rng.uniform(0, np.pi, count)
    _add_bumps(depth, lighting.gloss, centres, heights, radii, angles)
    if ripple:
        beside = np.rint(2 * radii[:, 1:] * np.stack([np.cos(angles), -np.sin(angles)], axis=1)).astype(np.int32)
        troughs = (centres + beside[:, 0] * depth.shape[1] + beside[:, 1]) % depth.size
        _add_bumps(depth, lighting.gloss, troughs.astype(np.int32), -0.8 * ripple * heights, radii, angles)
    return centres[heights < -height]


def round_edges(depth: np.ndarray, facing: np.ndarray, sigma: float, step: float) -> None:
    """Optics and filtering mix neighbouring pixels: their light freely, their depths up to a difference of `step`."""
    if sigma < 0.2:
        return
    weights = np.exp(-0.5 * (np.arange(math.ceil(2.2 * sigma) + 1) / sigma) ** 2).astype(np.float32)
    across = np.empty_like(depth)
    _filter_along(depth, across, False, weights, np.float32(1 / step**2))
    _filter_along(across, depth, True, weights, np.float32(1 / step**2))
    _spread_light(facing, round(1.2 * sigma))


def silhouettes(depth: np.ndarray, creases: np.ndarray, step: float) -> np.ndarray:
    """Flat indices of the near side of each jump in depth greater than `step`."""
    flat, found = depth.ravel(), []
    for stride in (1, depth.shape[1]):
        others = np.maximum(creases - stride, 0)
        here, there = flat[creases], np.where(flat[others] > 0, flat[others], np.inf)
        found.append(np.where(here < there, creases, others)[np.abs(here - there) > step])
    return np.concatenate(found)


def fray(depth: np.ndarray, edges: np.ndarray, length: float, rng: np.random.Generator) -> None:
    """Pixels on a silhouette see a little of what lies behind, and trail off towards it."""
    depth.ravel()[edges] += rng.exponential(length, len(edges))


def drop_out(
    depth: np.ndarray,
    lighting: Lighting,
    saturated: np.ndarray,
    steepest_angle: float,
    hole_share: float,
    rng: np.random.Generator,
) -> None:
    """Too little light comes back from steep faces, sooner if they are dark or shiny. Highlights blind the camera."""
    speckle, patches = smooth_noise(depth.shape, 2.5, rng), smooth_noise(depth.shape, rng.uniform(5, 18), rng)
    hole_level = NormalDist().inv_cdf(1 - hole_share) if hole_share > 1e-9 else math.inf
    weakest = math.cos(math.radians(steepest_angle))
    _drop_weak(depth, lighting.facing, lighting.gloss, lighting.reflectance, speckle, patches, weakest, hole_level)
    for pixel, radius in zip(saturated, rng.integers(0, 3, len(saturated)), strict=True):
        row, column = divmod(int(pixel), depth.shape[1])
        depth[max(row - radius, 0) : row + radius, max(column - 1, 0) : column + radius] = 0


def add_noise(
    depth: np.ndarray, lighting: Lighting, model: CameraModel, scale: float, rng: np.random.Generator
) -> None:
    """Triangulation errs with the square of the range, time of flight in proportion to it."""
    field = smooth_noise(depth.shape, model.correlation, rng)
    squared = model.technique != "time_of_flight"
    _add_noise(depth, lighting.facing, lighting.reflectance, field, model.noise * scale, model.noise_range, squared)


def quantise(depth: np.ndarray, model: CameraModel) -> None:
    if model.disparity_step and model.baseline:
        measured = depth > 0
        steps_at_one_metre = model.focal_x * model.baseline / model.disparity_step
        depth[measured] = steps_at_one_metre / np.maximum(np.rint(steps_at_one_metre / depth[measured]), 1)


def add_outliers(
    depth: np.ndarray,
    true_depth: np.ndarray,
    edges: np.ndarray,
    footprint: float,
    share: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Single strays, mostly at edges, and streaks that slide along the ray. Returns their flat indices."""
    flat, width = depth.ravel(), depth.shape[1]
    measured = np.count_nonzero(flat)
    count = round(share * measured)
    if not count:
        return np.empty(0, np.int64)
    anywhere = rng.integers(flat.size, size=int(0.05 * count * flat.size / measured) + 1)
    sources = edges if len(edges) else rng.integers(flat.size, size=10 * count)
    singles = np.concatenate([anywhere, rng.choice(sources, int(0.5 * count))])
    low, high = np.log(_STRAY_DISTANCE)
    offsets = np.exp(rng.uniform(low, high, len(singles))) * rng.choice([-1, 1], len(singles))

    streaks = max(1, count // 250)
    streak = rng.integers(streaks, size=int(0.45 * count))
    spread = np.rint(rng.normal(0, 1, (len(streak), 2)) * rng.uniform(1.5, 7, (streaks, 2))[streak]).astype(int)
    members = rng.choice(sources, streaks)[streak] + spread[:, 0] * width + spread[:, 1]
    starts = rng.uniform(60, _STRAY_DISTANCE[1], streaks) * rng.choice([-1, -1, 1], streaks)
    slides = starts[streak] * (1 + np.clip(0.04 * spread[:, 0] + rng.normal(0, 0.08, len(streak)), -0.7, 0.7))

    pixels, offsets = np.concatenate([singles, members % flat.size]), np.concatenate([offsets, slides])
    surface = true_depth.ravel()[pixels]
    hit = surface > 0
    flat[pixels[hit]] = np.maximum(surface + offsets * footprint, 0)[hit]
    return pixels[hit]


@kernel
def _add_bumps(
    depth: np.ndarray,
    gloss: np.ndarray,
    centres: np.ndarray,
    heights: np.ndarray,
    radii: np.ndarray,
    angles: np.ndarray,
) -> None:
    rows, columns = depth.shape
    for bump in range(len(centres)):
        row, column = divmod(centres[bump], columns)
        reach = int(2.5 * radii[bump].max()) + 1
        cosine, sine = math.cos(angles[bump]), math.sin(angles[bump])
        for y in range(max(row - reach, 0), min(row + reach + 1, rows)):
            for x in range(max(column - reach, 0), min(column + reach + 1, columns)):
                if depth[y, x] > 0:
                    along = ((x - column) * cosine + (y - row) * sine) / radii[bump, 0]
                    across = ((y - row) * cosine - (x - column) * sine) / radii[bump, 1]
                    depth[y, x] += heights[bump] * gloss[y, x] * math.exp(-0.5 * (along * along + across * across))


@kernel
def _filter_along(source: np.ndarray, target: np.ndarray, down: bool, weights: np.ndarray, falloff: np.float32) -> None:
    """One pass, down or across, in loops over whole rows so that they vectorise."""
    (rows, columns), zero, one = source.shape, np.float32(0), np.float32(1)
    shifts, totals = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for row in range(rows):
        shifts[:], totals[:] = zero, one
        for tap in range(1 - len(weights), len(weights)):
            other, offset = (row + tap, 0) if down else (row, tap)
            low, high, weight = max(0, -offset), min(columns, columns - offset), weights[abs(tap)]
            if tap == 0 or high <= low or not 0 <= other < rows:
                continue
            here, there = source[row, low:high], source[other, low + offset : high + offset]
            shift, total = shifts[low:high], totals[low:high]
            for i in range(len(here)):
                difference = there[i] - here[i]
                likeness = max(one - difference * difference * falloff, zero)
                shift[i] += weight * likeness * likeness * difference
                total[i] += weight * likeness * likeness
        here, out = source[row], target[row]
        for i in range(columns):
            out[i] = here[i] + shifts[i] / totals[i] if here[i] > 0 else zero


@kernel
def _spread_light(facing: np.ndarray, reach: int) -> None:
    """A box filter. Rib flanks and narrow shadows borrow enough light to be measured; wide shadows do not."""
    rows, columns = facing.shape
    source, share = facing.copy(), np.float32(1 / (2 * reach + 1) ** 2)
    sums = np.zeros(columns + 2 * reach, np.float32)
    middle = sums[reach : reach + columns]
    for row in range(rows):
        middle[:] = 0
        for other in range(row - reach, row + reach + 1):
            line = source[min(max(other, 0), rows - 1)]
            for column in range(columns):
                middle[column] += line[column]
        out = facing[row]
        out[:] = 0
        for tap in range(2 * reach + 1):
            line = sums[tap : tap + columns]
            for column in range(columns):
                out[column] += share * line[column]


@kernel
def _drop_weak(
    depth: np.ndarray,
    facing: np.ndarray,
    gloss: np.ndarray,
    reflectance: np.ndarray,
    speckle: np.ndarray,
    patches: np.ndarray,
    weakest: float,
    hole_level: float,
) -> None:
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            darkness = max(0.5 - reflectance[row, column], 0)
            needed = weakest * (0.9 + 0.7 * gloss[row, column] ** 2 + 0.8 * darkness)
            needed *= 1 + 0.2 * speckle[row, column] + 0.15 * patches[row, column]
            lost = (facing[row, column] < needed) | (
                0.98 * patches[row, column] + 0.2 * speckle[row, column] > hole_level
            )
            depth[row, column] = 0 if lost else depth[row, column]


@kernel
def _add_noise(
    depth: np.ndarray,
    facing: np.ndarray,
    reflectance: np.ndarray,
    field: np.ndarray,
    sigma: float,
    at_range: float,
    squared: bool,
) -> None:
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            ratio = depth[row, column] / at_range
            # Shot noise: it falls with the square root of the light that comes back.
            signal = max(facing[row, column], 0.1) ** 2 * (0.45 + reflectance[row, column])
            depth[row, column] += field[row, column] * sigma * ratio * (ratio if squared else 1) / math.sqrt(signal)
