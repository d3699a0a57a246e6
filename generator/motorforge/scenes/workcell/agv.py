"""Automated guided vehicles and what they carry, driving along +x."""

import numpy as np

from motorforge.mesh import Mesh
from motorforge.poses import rotation, translation
from motorforge.scenes.workcell.furniture import legs, slab
from motorforge.scenes.workcell.parameters import Load
from motorforge.shapes import loft, rod

LOADS: dict[Load, int] = {"mast": 7, "none": 2, "boxes": 1, "rack": 1}
"""How often each is drawn."""


def agv_size(rng: np.random.Generator) -> tuple[float, float, float]:
    """Length, width and the height of the deck."""
    length = rng.uniform(0.58, 0.95)
    return length, length * rng.uniform(0.58, 0.8), rng.uniform(0.24, 0.44)


def chassis(length: float, width: float, deck: float, rng: np.random.Generator) -> list[Mesh]:
    """A low body with rounded corners, on wheels."""
    angles = (np.arange(16) + 0.5) * np.pi / 8
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    outline = np.sign(circle) * np.abs(circle) ** rng.uniform(0.25, 0.7) * (length / 2, width / 2)
    levels = ((0.04, 1.0), (deck - 0.04, 1.0), (deck, 0.92))
    shell = loft(np.array([np.c_[outline * scale, np.full(16, z)] for z, scale in levels]))
    return [shell, *(rod((x, -0.4 * width, 0.06), (x, 0.4 * width, 0.06), 0.06, 8) for x in (-length / 4, length / 4))]


def cargo(load: Load, length: float, width: float, deck: float, rng: np.random.Generator) -> list[Mesh]:
    if load == "mast":
        return _mast(length, width, deck, rng)
    if load == "boxes":
        heights = deck + np.cumsum([0, *rng.uniform(0.12, 0.3, rng.integers(1, 3))])
        sizes = rng.uniform(0.45, 0.85, (2, 2)) * (length, width)
        return [slab(0, 0, a, b, low, high) for (a, b), low, high in zip(sizes, heights, heights[1:], strict=False)]
    if load == "rack":
        top = rng.uniform(0.75, 1.3)
        shelves = [slab(0, 0, 0.8 * length, 0.8 * width, z - 0.03, z) for z in np.linspace(top, deck, 3)[:2]]
        return shelves + legs(0.8 * length, 0.8 * width, deck, top, 0.03)
    return []


def _mast(length: float, width: float, deck: float, rng: np.random.Generator) -> list[Mesh]:
    """A post near one end, with a screen, and perhaps a beacon and a bar or tray across it."""
    x, top = rng.choice([-1, 1]) * length * rng.uniform(0.25, 0.52), rng.uniform(0.95, 1.5)
    post = rng.uniform(0.04, 0.15, 2)
    meshes = [slab(x, 0, post[0], post[1], deck - 0.1, top - 0.05)]
    if rng.random() < 0.85:
        screen = slab(0, 0, rng.uniform(0.03, 0.14), rng.uniform(0.18, 0.45), -rng.uniform(0.1, 0.25), 0)
        meshes.append(screen.transformed(translation(x, 0, top) @ rotation(y=rng.uniform(-40, 40))))
    if rng.random() < 0.4:
        meshes.append(rod((x, 0, top - 0.05), (x, 0, top + rng.uniform(0.06, 0.16)), 0.03, 6))
    if rng.random() < 0.6:
        z = deck + rng.uniform(0.08, 0.4)
        meshes.append(slab(x, 0, rng.uniform(0.04, 0.2), width * rng.uniform(0.7, 2), z, z + rng.uniform(0.03, 0.08)))
    return meshes
