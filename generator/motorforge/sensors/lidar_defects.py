"""How a LiDAR errs. Every function works on the returns of one sweep, in place."""

import functools
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from motorforge.jit import kernel
from motorforge.parameters import Parameters, number
from motorforge.sensors.fields import smooth_noise
from motorforge.sensors.lidar_presets import LidarModel

_PULSE_LENGTH = 0.6
"""Echoes closer together than this many metres merge into one."""
_SAME_SURFACE = 0.12
_ALONG_BEAM = np.array([1, 1, 1, 1, 4, 1, 1, 1, 1], np.float32)


class LidarErrors(Parameters):
    """The sizes of the errors that only LiDARs have. The `noise` switch covers the first three."""

    beam_bias: float = number(1, "", (0, 10), (0.5, 1.5), "Each laser's fixed range error against the preset's")
    registration_shift: float = number(10, "mm", (0, 200), (3, 22), "Sigma of the error in each LiDAR's position")
    registration_turn: float = number(0.2, "deg", (0, 5), (0.05, 0.4), "Sigma of the error in each LiDAR's attitude")
    weakest_echo: float = number(
        0.005, "1/m^2", (0, 1), (0.001, 0.007), "Reflectance x cosine / range^2 at which half the echoes are lost"
    )


@dataclass
class Echoes:
    """One entry for each ray that hit something in or near the crop box."""

    rays: np.ndarray
    """Beam * columns + column."""
    ranges: np.ndarray
    """0 once the echo is lost."""
    triangles: np.ndarray
    """-1 for a stray."""


def widen_beams(
    echoes: Echoes, ranges: np.ndarray, triangles: np.ndarray, model: LidarModel, scale: float, rng: np.random.Generator
) -> None:
    """A beam that grazes an edge returns from it, or from between it and what lies behind."""
    spacing = 360 / model.columns, (model.elevations[-1] - model.elevations[0]) / (len(model.elevations) - 1)
    across, up = (min(scale * model.divergence / step, 1.0) for step in spacing)
    edges = np.flatnonzero(_behind_an_edge(ranges).take(echoes.rays))
    draws, overlap = rng.random((len(edges), 2)), (0.85 * across, 0.85 * up)
    echoes.ranges[edges], echoes.triangles[edges] = _widen(echoes.rays[edges], ranges, triangles, overlap, draws)


def add_noise(echoes: Echoes, strength: np.ndarray, model: LidarModel, scale: float, rng: np.random.Generator) -> None:
    """Partly alike along each beam's line, and greater where the echo is weak."""
    white = rng.standard_normal(len(echoes.rays) + len(_ALONG_BEAM) - 1, np.float32)
    _add_filtered(echoes.ranges, white, strength, np.float32(model.noise * scale / np.linalg.norm(_ALONG_BEAM)))


def blotches(echoes: Echoes, model: LidarModel, size: int, rng: np.random.Generator) -> np.ndarray:
    """A normal deviate for each echo, alike over `size` rays."""
    rays = len(model.elevations) * model.columns
    return _texture(model, size)[rng.integers(3 * rays) :].take(echoes.rays)


@functools.lru_cache(maxsize=8)
def _texture(model: LidarModel, size: int) -> np.ndarray:
    """Each sweep takes a random stretch of it, at a tenth of the cost of a new one."""
    return smooth_noise((4 * len(model.elevations), model.columns), size, np.random.default_rng(size)).ravel()


def lost_echoes(
    strength: np.ndarray, patches: np.ndarray, weakest: float, hole_share: float, rng: np.random.Generator
) -> np.ndarray:
    """Weak echoes fade out, in `patches` as dark hair or paint does, and some patches return nothing at all."""
    odds = np.square(strength * np.exp(np.float32(0.7) * patches))
    lost = rng.random(len(strength), np.float32) * (odds + np.float32(weakest**2)) > odds
    return lost | (patches < NormalDist().inv_cdf(max(hole_share, 1e-12)))


def add_outliers(echoes: Echoes, gloss: np.ndarray, share: float, rng: np.random.Generator) -> None:
    """Echoes that went astray, most of them on shiny surfaces."""
    odds = min(share / max(float(gloss.mean()), 0.01), 1)
    chosen = rng.choice(len(gloss), rng.binomial(len(gloss), odds), replace=False, shuffle=False)
    chosen = chosen[rng.random(len(chosen)) < gloss[chosen]]
    echoes.ranges[chosen] += rng.choice([-1, 1], len(chosen)) * (0.08 + rng.exponential(0.15, len(chosen)))
    echoes.triangles[chosen] = -1


@kernel
def _add_filtered(ranges: np.ndarray, white: np.ndarray, strength: np.ndarray, sigma: np.float32) -> None:
    for echo in range(len(ranges)):
        wavy = np.float32(0)
        for tap in range(len(_ALONG_BEAM)):
            wavy += _ALONG_BEAM[tap] * white[np.uint64(echo + tap)]
        weakness = np.float32(1) + np.float32(0.03) / max(strength[echo], np.float32(0.003))
        ranges[echo] += sigma * np.sqrt(weakness) * wavy


@kernel
def _is_in_front(beside: np.float32, own: np.float32) -> bool:
    return bool((beside > 0) & (beside < np.float32(0.97) * own - np.float32(_SAME_SURFACE)))


@kernel
def _behind_an_edge(ranges: np.ndarray) -> np.ndarray:
    """A quick pass that lets through every ray with a much nearer neighbour, and the rays at the seam."""
    flat, behind = ranges.ravel(), np.zeros(ranges.size, np.bool_)
    for step in (1, ranges.shape[1]):
        first, second, first_behind, second_behind = flat[:-step], flat[step:], behind[:-step], behind[step:]
        for ray in range(len(first)):
            first_behind[ray] |= _is_in_front(second[ray], first[ray])
        for ray in range(len(first)):
            second_behind[ray] |= _is_in_front(first[ray], second[ray])
    behind[:: ranges.shape[1]], behind[ranges.shape[1] - 1 :: ranges.shape[1]] = True, True
    return behind


@kernel
def _widen(
    rays: np.ndarray, ranges: np.ndarray, triangles: np.ndarray, overlap: tuple[float, float], draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    beams, columns = ranges.shape
    new_ranges, new_triangles = ranges.ravel()[rays], triangles.ravel()[rays]
    for echo in range(len(rays)):
        row, column = divmod(np.int64(rays[echo]), columns)
        own = nearest = ranges[row, column]
        for y, x, chance in (
            (row, (column - 1) % columns, overlap[0]),
            (row, (column + 1) % columns, overlap[0]),
            (max(row - 1, 0), column, overlap[1]),
            (min(row + 1, beams - 1), column, overlap[1]),
        ):
            if draws[echo, 0] < chance and ranges[y, x] < nearest and _is_in_front(ranges[y, x], own):
                nearest, new_triangles[echo] = ranges[y, x], triangles[y, x]
        gap = own - nearest
        if gap > 0:
            behind = draws[echo, 1] ** 2 * (gap if gap < _PULSE_LENGTH else 0.06)
            new_ranges[echo] = nearest + behind
            if behind > _SAME_SURFACE:
                new_triangles[echo] = triangles[row, column] if gap - behind < _SAME_SURFACE else -1
    return new_ranges, new_triangles
