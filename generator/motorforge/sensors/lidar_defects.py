"""How a LiDAR errs. Every function works on the returns of one sweep, in place."""

from dataclasses import dataclass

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
    draws = rng.random((len(echoes.rays), 2), np.float32)
    _widen(echoes.rays, ranges, triangles, (0.85 * across, 0.85 * up), draws, echoes.ranges, echoes.triangles)


def add_noise(echoes: Echoes, strength: np.ndarray, model: LidarModel, scale: float, rng: np.random.Generator) -> None:
    """Partly alike along each beam's line, and greater where the echo is weak."""
    white = rng.standard_normal(len(echoes.rays) + len(_ALONG_BEAM) - 1, np.float32)
    wavy = np.convolve(white, _ALONG_BEAM / np.linalg.norm(_ALONG_BEAM), "valid")
    weakness = np.sqrt(np.float32(1) + np.float32(0.03) / np.maximum(strength, np.float32(0.003)))
    echoes.ranges += np.float32(model.noise * scale) * weakness * wavy


def blotches(echoes: Echoes, model: LidarModel, size: float, rng: np.random.Generator) -> np.ndarray:
    """A normal deviate for each echo, alike over `size` rays."""
    return smooth_noise((len(model.elevations), model.columns), size, rng).ravel()[echoes.rays]


def lost_echoes(
    strength: np.ndarray, patches: np.ndarray, weakest: float, hole_share: float, rng: np.random.Generator
) -> np.ndarray:
    """Weak echoes fade out, in `patches` as dark hair or paint does, and some patches return nothing at all."""
    odds = np.square(strength * np.exp(np.float32(0.7) * patches))
    lost = rng.random(len(strength), np.float32) * (odds + np.float32(weakest**2)) > odds
    return lost | (patches < np.quantile(patches[::16], hole_share))


def add_outliers(echoes: Echoes, gloss: np.ndarray, share: float, rng: np.random.Generator) -> None:
    """Echoes that went astray, most of them on shiny surfaces."""
    chosen = np.flatnonzero(rng.random(len(gloss), np.float32) < gloss * np.float32(share / max(gloss.mean(), 0.01)))
    echoes.ranges[chosen] += rng.choice([-1, 1], len(chosen)) * (0.08 + rng.exponential(0.15, len(chosen)))
    echoes.triangles[chosen] = -1


@kernel
def _widen(
    rays: np.ndarray,
    ranges: np.ndarray,
    triangles: np.ndarray,
    overlap: tuple[float, float],
    draws: np.ndarray,
    new_ranges: np.ndarray,
    new_triangles: np.ndarray,
) -> None:
    beams, columns = ranges.shape
    for echo in range(len(rays)):
        row, column = divmod(rays[echo], columns)
        own = nearest = ranges[row, column]
        for y, x, chance in (
            (row, column - 1 if column else columns - 1, overlap[0]),
            (row, column + 1 if column < columns - 1 else 0, overlap[0]),
            (max(row - 1, 0), column, overlap[1]),
            (min(row + 1, beams - 1), column, overlap[1]),
        ):
            beside = ranges[y, x]
            if draws[echo, 0] < chance and 0 < beside < min(nearest, own - _SAME_SURFACE - 0.03 * own):
                nearest, new_triangles[echo] = beside, triangles[y, x]
        gap = own - nearest
        if gap > 0:
            behind = draws[echo, 1] ** 2 * (gap if gap < _PULSE_LENGTH else 0.06)
            new_ranges[echo] = nearest + behind
            if behind > _SAME_SURFACE:
                new_triangles[echo] = triangles[row, column] if gap - behind < _SAME_SURFACE else -1
