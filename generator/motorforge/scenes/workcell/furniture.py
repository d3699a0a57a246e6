"""Tables, assembly lines and clutter, each centred on the origin with its front to +x."""

from collections.abc import Callable

import numpy as np

from motorforge.mesh import Mesh, join
from motorforge.poses import rotation, translation
from motorforge.scenes.workcell.jumble import jumble
from motorforge.scenes.workcell.limbs import limb
from motorforge.shapes import box, rod

Size = tuple[float, float, float]
"""Depth, width and height."""
Builder = Callable[[float, float, float, np.random.Generator], list[Mesh]]
_UNIT = box(-0.5, -0.5, 0, 0.5, 0.5, 1)


def slab(x: float, y: float, depth: float, width: float, bottom: float, top: float) -> Mesh:
    return Mesh(_UNIT.vertices * (depth, width, top - bottom) + (x, y, bottom), _UNIT.faces)


def legs(depth: float, width: float, bottom: float, top: float, thickness: float, pairs: int = 2) -> list[Mesh]:
    x, y = (depth - thickness) / 2, (width - thickness) / 2
    return [slab(a, b, thickness, thickness, bottom, top) for a in (-x, x) for b in np.linspace(-y, y, pairs).tolist()]


def table(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    meshes = [slab(0, 0, depth, width, height - rng.uniform(0.025, 0.08), height)]
    if rng.random() < 0.3:
        x, column = rng.uniform(-0.3, 0.3) * depth, rng.uniform(0.05, 0.14)
        return meshes + [slab(x, y * width, column, column, 0, height - 0.02) for y in (-0.35, 0.35)]
    meshes += legs(depth - 0.04, width - 0.04, 0, height - 0.02, rng.uniform(0.03, 0.07))
    if rng.random() < 0.35:
        shelf = rng.uniform(0.15, 0.5)
        meshes.append(slab(0, 0, depth - 0.05, width - 0.05, shelf, shelf + 0.03))
    if rng.random() < 0.3:
        meshes.append(slab(0, width * rng.choice([-0.3, 0.3]), 0.9 * depth, 0.35 * width, 0.05, height - 0.1))
    return meshes


def trolley(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    """A frame on castors, with the robot's controller on its shelf or behind panels."""
    shelf = rng.uniform(0.12, 0.5)
    meshes = [slab(0, 0, depth, width, z - 0.04, z) for z in (shelf, height)]
    meshes += legs(depth, width, 0.08, height, rng.uniform(0.025, 0.05)) + legs(depth, width, 0, 0.08, 0.07)
    fill = 0.98 if rng.random() < 0.25 else rng.uniform(0.3, 0.9)
    return [*meshes, slab(0, 0, depth * fill, width * fill, shelf, shelf + (height - shelf) * fill**2)]


def assembly_line(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    """A conveyor on legs or cabinets, perhaps with uprights and an overhead rail."""
    meshes = [slab(0, 0, depth, width, height - rng.uniform(0.05, 0.15), height)]
    meshes += legs(depth, width, 0, height, rng.uniform(0.04, 0.09), pairs=2 + int(width / 1.1))
    belt, half = rng.uniform(-0.3, 0.3) * depth, rng.uniform(0.06, 0.16)
    meshes += [slab(belt + x, 0, 0.03, width, height, height + 0.06) for x in (-half, half)]
    bays = 1 + int(width / 0.9)
    closed, recess = rng.random() * 1.4, rng.uniform(0, 0.3)
    for y in ((np.arange(bays) + 0.5) / bays - 0.5) * width:
        if rng.random() < closed:
            meshes.append(slab(0, y, depth * (1 - recess), width / bays - 0.03, 0.1, height - 0.05))
    for x in (-0.47 * depth, 0.47 * depth):
        if rng.random() < 0.5:
            top, thickness = rng.uniform(1.4, 2.3), rng.uniform(0.04, 0.15)
            meshes += [slab(x, y * width, thickness, thickness, 0, top) for y in (-0.49, 0.49)]
            if rng.random() < 0.3:
                meshes.append(slab(x, 0, thickness, width, top - thickness, top))
            for y in (-0.49 * width, 0.49 * width):
                if rng.random() < 0.4:
                    z = rng.uniform(1.3, top)
                    meshes.append(slab(0, y, depth, 0.04, z - 0.04, z))
    return meshes


def terminal(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    """A slanted desk or control panel on a column or a cabinet, perhaps with a screen above it."""
    column = np.minimum(0.04 + 0.4 * rng.random(2) ** 2, (depth, width))
    x, y = rng.uniform((-0.5, -0.3), (0.1, 0.3)) * ((depth, width) - column)
    desk = min(rng.uniform(0.75, 1.35), height - 0.1)
    panel = slab(0, 0, 0.9 * depth, width * rng.uniform(0.6, 1), -rng.uniform(0.03, 0.22), 0)
    meshes = [
        slab(x, y, column[0], column[1], 0, desk),
        panel.transformed(translation(z=desk) @ rotation(y=rng.uniform(0, 60))),
    ]
    if rng.random() < 0.3:
        meshes.append(slab(x, 0, rng.uniform(0.04, 0.2), width * rng.uniform(1, 2.5), desk, desk + 0.05))
    if rng.random() < 0.4:
        meshes.append(slab(x, y, 0.05, 0.05, desk, height))
        meshes.append(slab(x, 0, 0.06, width * rng.uniform(0.5, 1), height - rng.uniform(0.2, 0.4), height))
    if rng.random() < 0.5:
        meshes.append(slab(0, 0, 0.8 * depth, 0.8 * width, 0, 0.05))
    return meshes


def bundle(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    """Soft, rounded things that are no person: bags, or a cover or coat over a chair or stand."""
    radius = min(depth, width) / 2
    meshes = [rod((0, 0, 0), (0, 0, 0.9 * height), rng.uniform(0.02, 0.08), 6)]
    for _ in range(rng.integers(2, 5)):
        ends = rng.uniform((-0.4, -0.4, 0.3), (0.4, 0.4, 0.95), (2, 3)) * (depth, width, height)
        radii = radius * rng.uniform(0.25, 0.7, 2)
        meshes.append(limb(ends[0], ends[1], radii[0], radii[1], dome=0.5))
    return meshes


def station(rng: np.random.Generator) -> Mesh:
    """Something that stands on a line or table: a crate, a machine, a screen, a portal, a press, a post or a bag."""
    depth, width, height = rng.uniform((0.12, 0.15, 0.25), (0.4, 0.5, 0.95)).tolist()
    thickness, kind = rng.uniform(0.03, 0.12), rng.integers(12)
    if kind < 2:
        meshes = [slab(0, 0, depth, width, 0, height * (0.25, 0.9)[kind])]
    elif kind == 2:
        top = 0.25 + height / 2
        meshes = [slab(0, 0, 0.05, 0.06, 0, top), slab(0.04, 0, 0.04, width + 0.1, top - 0.3, top)]
    elif kind == 3:
        meshes = [slab(0, y, thickness, thickness, 0, height) for y in (-width / 2, width / 2)]
        meshes.append(slab(0, 0, 1.5 * thickness, width + thickness, height - thickness, height))
    elif kind == 4:
        head = rng.uniform(0.08, 0.25)
        meshes = [slab(-depth / 2, 0, thickness, thickness, 0, height), slab(0, 0, depth, head, height - head, height)]
    elif kind == 5:
        meshes = [*legs(depth, width, 0, height, 0.04), slab(0, 0, depth, width, height - thickness, height)]
        meshes.append(slab(0, 0, depth / 2, width / 2, 0, height * rng.random()))
    elif kind == 6:
        meshes = [rod((0, 0, 0), (0, 0, height), thickness / 2, 8)]
    else:
        meshes = bundle(depth, width, height / 3, rng) if kind == 7 else jumble(1.2 * depth, 1.2 * width, height, rng)
    return join(meshes).transformed(rotation(z=90 * rng.integers(4) + rng.normal(0, 8)))


def shelves(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    meshes = legs(depth, width, 0, height, 0.04)
    for z in np.linspace(0.12, height - 0.03, rng.integers(3, 6)).tolist():
        meshes.append(slab(0, 0, depth, width, z, z + 0.03))
        if z < height - 0.3:
            meshes.append(slab(0, width * rng.uniform(-0.25, 0.25), 0.8 * depth, 0.4 * width, z, z + 0.22))
    return meshes


def cabinet(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    return [slab(0, 0, depth, width, 0, height)]


def chair(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    seat = rng.uniform(0.42, 0.6)
    meshes = [
        slab(0, 0, depth, width, seat - 0.06, seat),
        slab(0.03 - depth / 2, 0, 0.06, 0.9 * width, seat + 0.1, seat + height / 2),
        slab(0.02 - depth / 2, 0, 0.03, 0.08, seat, seat + 0.1),
    ]
    if rng.random() < 0.5:
        return meshes + legs(depth, width, 0, seat, 0.03)
    feet = [rod((0, 0, 0.1), (0.28 * np.cos(a), 0.28 * np.sin(a), 0.04), 0.02, 4) for a in np.arange(5) * 0.4 * np.pi]
    return [*meshes, *feet, rod((0, 0, 0.08), (0, 0, seat), 0.03, 6)]


def stand(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    """A tripod with a lamp, a sign or a camera."""
    fork = height * rng.uniform(0.2, 0.7)
    feet = [rod((0, 0, fork), (depth / 2 * np.cos(a), width / 2 * np.sin(a), 0), 0.015, 4) for a in (0, 2.1, 4.2)]
    head = slab(0, 0, 0.08, rng.uniform(0.08, 0.4), -rng.uniform(0.08, 0.3), 0).transformed(translation(z=height))
    return [*feet, rod((0, 0, fork), (0, 0, height), 0.02, 6), head]


def drum(depth: float, width: float, height: float, rng: np.random.Generator) -> list[Mesh]:
    return [rod((0, 0, 0), (0, 0, height), min(depth, width) / 2, 12)]


CLUTTER: dict[str, tuple[Builder, Size, Size]] = {
    "shelves": (shelves, (0.3, 0.7, 1.0), (0.55, 1.4, 1.85)),
    "cabinet": (cabinet, (0.35, 0.4, 0.6), (0.65, 1.1, 1.6)),
    "crate": (cabinet, (0.2, 0.25, 0.15), (0.5, 0.6, 0.6)),
    "chair": (chair, (0.4, 0.4, 0.75), (0.52, 0.52, 1.2)),
    "stand": (stand, (0.4, 0.4, 1.0), (0.7, 0.7, 1.85)),
    "drum": (drum, (0.25, 0.25, 0.3), (0.55, 0.55, 1.0)),
    "machine": (jumble, (0.3, 0.3, 0.5), (0.8, 1.0, 1.9)),
    "rig": (jumble, (0.3, 0.5, 1.1), (0.7, 1.6, 1.9)),
    "bundle": (bundle, (0.3, 0.3, 0.4), (0.6, 0.7, 1.2)),
    "trolley": (trolley, (0.4, 0.5, 0.7), (0.6, 0.9, 1.05)),
}
"""How to build each kind, and its least and greatest size."""
