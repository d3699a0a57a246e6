"""Spinning LiDARs. docs/workcells.md says which figures are estimates."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

LidarName = Literal["ouster-os0-128", "ouster-os1-64", "velodyne-hdl-64e", "velodyne-vlp-16"]


@dataclass(frozen=True)
class LidarModel:
    """Lengths are in metres and angles in degrees. The sensor spins about its z axis; column 0 looks along +x."""

    name: str
    elevations: tuple[float, ...]
    """Of each beam, from the lowest up."""
    columns: int
    working_range: tuple[float, float]
    noise: float
    """Range sigma on a bright, matt surface nearby."""
    beam_bias: float
    """Sigma of each laser's fixed range error."""
    divergence: float
    range_step: float


def _fan(lowest: float, highest: float, beams: int) -> tuple[float, ...]:
    return tuple(np.linspace(lowest, highest, beams).tolist())


LIDARS = {
    model.name: model
    for model in (
        LidarModel("ouster-os0-128", _fan(-45, 45, 128), 1024, (0.3, 50), 0.009, 0.007, 0.35, 0.003),
        LidarModel("ouster-os1-64", _fan(-16.6, 16.6, 64), 1024, (0.8, 120), 0.015, 0.007, 0.13, 0.012),
        LidarModel("velodyne-hdl-64e", _fan(-24.8, 2, 64), 2083, (0.9, 120), 0.01, 0.015, 0.11, 0.002),
        LidarModel("velodyne-vlp-16", _fan(-15, 15, 16), 1800, (0.5, 100), 0.01, 0.012, 0.17, 0.002),
    )
}
