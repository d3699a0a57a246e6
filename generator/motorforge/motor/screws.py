"""Machine screws in standard sizes. A screw's own frame has z along its axis and the underside of its head at 0."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from manifold3d import CrossSection, Manifold

from motorforge.motor.parameters import Drive, Head, Size
from motorforge.solids import lathe, polygon, rectangle, thread

# (diameter, height) after ISO 4762, ISO 1207, ISO 7045, ISO 7380-1 and ISO 7380-2.
_HEADS: dict[Head, dict[Size, tuple[float, float]]] = {
    "socket_cap": {"M3": (5.5, 3.0), "M4": (7.0, 4.0), "M5": (8.5, 5.0)},
    "cheese": {"M3": (5.5, 2.0), "M4": (7.0, 2.6), "M5": (8.5, 3.3)},
    "pan": {"M3": (5.6, 2.4), "M4": (8.0, 3.1), "M5": (9.5, 3.7)},
    "button": {"M3": (5.7, 1.65), "M4": (7.6, 2.2), "M5": (9.5, 2.75)},
    "flanged": {"M3": (6.9, 1.65), "M4": (9.4, 2.2), "M5": (11.8, 2.75)},
}
# Outline of a head from its rim to its flat top, as shares of radius and height.
_HEAD_PROFILES: dict[Head, tuple[tuple[float, float], ...]] = {
    "socket_cap": ((1, 0.88), (0.97, 0.96), (0.88, 1)),
    "cheese": ((0.96, 0.8), (0.91, 0.95), (0.8, 1)),
    "pan": ((0.99, 0.55), (0.92, 0.75), (0.76, 0.92), (0.58, 1)),
    "button": ((1, 0.17), (0.88, 0.52), (0.72, 0.82), (0.54, 1)),
    "flanged": ((1, 0.28), (0.78, 0.34), (0.7, 0.62), (0.58, 0.86), (0.44, 1)),
}
# (major diameter, coarse pitch)
_THREADS: dict[Size, tuple[float, float]] = {"M3": (3.0, 0.5), "M4": (4.0, 0.7), "M5": (5.0, 0.8)}
# Over the lobes (T10, T20, T25), slot width, over the wings, across flats.
_DRIVES: dict[Drive, dict[Size, float]] = {
    "torx": {"M3": 2.8, "M4": 3.95, "M5": 4.5},
    "slot": {"M3": 0.8, "M4": 1.2, "M5": 1.2},
    "cross": {"M3": 3.0, "M4": 4.4, "M5": 4.9},
    "hex_socket": {"M3": 2.5, "M4": 3.0, "M5": 4.0},
}


@dataclass(frozen=True)
class ScrewStandard:
    size: Size
    head: Head

    @property
    def head_radius(self) -> float:
        return _HEADS[self.head][self.size][0] / 2

    @property
    def head_height(self) -> float:
        return _HEADS[self.head][self.size][1]

    @property
    def major_radius(self) -> float:
        return _THREADS[self.size][0] / 2

    @property
    def minor_radius(self) -> float:
        diameter, pitch = _THREADS[self.size]
        return diameter / 2 - 0.6134 * pitch

    @property
    def pilot_radius(self) -> float:
        """Of the hole in a boss: it clears the core, and only the thread cuts in."""
        return self.minor_radius + 0.1


@functools.lru_cache(maxsize=512)
def screw_pieces(standard: ScrewStandard, drive: Drive, length: int, threads: bool) -> tuple[Manifold, ...]:
    radius, height, core = standard.head_radius, standard.head_height, standard.minor_radius
    head = [(radius * r, height * z) for r, z in _HEAD_PROFILES[standard.head]]
    outline = [(0, -length), (0.8 * core, -length), (core, 0.4 - length), (core, 0), (radius, 0), *head, (0, height)]
    body = lathe(outline) - _recess(standard, drive)
    if not threads:
        return (body,)
    pitch = _THREADS[standard.size][1]
    turns = int((length - 0.5) / pitch) - 1
    return body, thread(
        core - 0.1, standard.major_radius, pitch, (0.87 * pitch, pitch / 8), 0.5 + pitch / 2 - length, turns
    )


def _recess(standard: ScrewStandard, drive: Drive) -> Manifold:
    size, height = _DRIVES[drive][standard.size], standard.head_height
    depth, taper = 0.6 * height, 1.0
    if drive == "slot":
        section, depth = rectangle(-10, -size / 2, 10, size / 2), 0.45 * height
    elif drive == "hex_socket":
        section = CrossSection.circle(size / math.sqrt(3), 6)
    elif drive == "cross":
        wing = rectangle(-size / 2, -size / 9, size / 2, size / 9)
        section, depth, taper = wing + wing.rotate(90) + CrossSection.circle(size / 3, 4), 0.75 * height, 0.3
    else:
        angles = np.arange(36) * np.pi / 18
        radii = size / 2 * (0.86 + 0.14 * np.cos(6 * angles))
        section = polygon(np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=1))
    return section.extrude(depth + 0.01, scale_top=(taper, taper)).rotate((180, 0, 0)).translate((0, 0, height + 0.01))
