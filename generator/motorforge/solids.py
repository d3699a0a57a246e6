"""Modelling words on manifold3d. Sections lie in the xy plane; angles are in degrees."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from manifold3d import CrossSection, Manifold, Mesh64, OpType

from motorforge.mesh import Mesh, join

Point = Any
"""x and y, as a tuple or an array."""


def segments(radius: float) -> int:
    """Enough for a circle in millimetres to stay within 0.05 of round, below a camera's noise."""
    return 4 * min(24, max(3, math.ceil(2.5 * math.sqrt(radius))))


def polar(radius: float, angle: float) -> np.ndarray:
    return radius * np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle))])


def disc(radius: float, centre: Point = (0, 0)) -> CrossSection:
    return CrossSection.circle(radius, segments(radius)).translate(tuple(centre))


def rectangle(x0: float, y0: float, x1: float, y1: float) -> CrossSection:
    return CrossSection.square((abs(x1 - x0), abs(y1 - y0))).translate((min(x0, x1), min(y0, y1)))


def polygon(points: Any) -> CrossSection:
    return CrossSection.non_zero([np.array(points, float)])


def bar(start: Point, end: Point, width: float) -> CrossSection:
    start, end = np.asarray(start, float), np.asarray(end, float)
    side = _sideways(start, end) * width / 2
    return polygon([start - side, end - side, end + side, start + side])


def sector(centre: Point, inner: float, outer: float, start: float, end: float) -> CrossSection:
    angles = np.radians(np.linspace(start, end, 2 + int(abs(end - start) / 8)))
    arc = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return polygon(np.concatenate([outer * arc, inner * arc[::-1]]) + centre)


def hull(*sections: CrossSection) -> CrossSection:
    return CrossSection.batch_hull(sections)


def union(sections: Iterable[CrossSection]) -> CrossSection:
    return CrossSection.batch_boolean(list(sections), OpType.Add)


def slab(section: CrossSection, bottom: float, top: float) -> Manifold:
    return section.extrude(top - bottom).translate((0, 0, bottom))


def block(x0: float, y0: float, z0: float, x1: float, y1: float, z1: float) -> Manifold:
    size = abs(x1 - x0), abs(y1 - y0), abs(z1 - z0)
    return Manifold.cube(size).translate((min(x0, x1), min(y0, y1), min(z0, z1)))


def cylinder(radius: float, bottom: float, top: float, centre: Point = (0, 0)) -> Manifold:
    return Manifold.cylinder(top - bottom, radius, radius, segments(radius)).translate((*centre, bottom))


def lathe(profile: Sequence[tuple[float, float]], centre: Point = (0, 0)) -> Manifold:
    """Revolve a closed outline of (radius, z) points about a vertical axis."""
    return polygon(profile).revolve(segments(max(radius for radius, _ in profile))).translate((*centre, 0))


def tube(inner: float, outer: float, bottom: float, top: float, centre: Point = (0, 0), draft: float = 3.0) -> Manifold:
    """A moulded ring, or a stud if `inner` is 0: drafted outside, with broken top edges."""
    height, wall = top - bottom, outer - inner
    edge = min(0.5, 0.25 * wall, 0.4 * height)
    crown = outer - min(height * math.tan(math.radians(draft)), 0.25 * wall)
    inside = [(inner + edge, top), (inner, top - edge)] if inner else [(0.0, top)]
    return lathe([(inner, bottom), (outer, bottom), (crown, top - edge), (crown - edge, top), *inside], centre)


def rib(start: Point, end: Point, width: float, bottoms: tuple[float, float], tops: tuple[float, float]) -> Manifold:
    """A drafted wall with a broken crest. Heights are given at the start and at the end."""
    ends = np.array([start, end], float)
    side = _sideways(*ends) * width / 2
    corners = []
    for point, bottom, top in zip(ends, bottoms, tops, strict=True):
        shoulder = top - min(0.25 * width, 0.4 * (top - bottom))
        for spread, z in ((1.1, bottom), (0.95, shoulder), (0.5, top)):
            corners += [(*(point + spread * side), z), (*(point - spread * side), z)]
    return Manifold.hull_points(np.array(corners))


def thread(root: float, crest: float, pitch: float, widths: tuple[float, float], start: float, turns: int) -> Manifold:
    """A right-handed ridge about z, `widths` wide at root and crest, that crosses +x at `start` and every pitch on."""
    steps = 20
    angles = np.arange(turns * steps + 1) * 2 * np.pi / steps
    radii = np.array([root, crest, crest, root])
    lifts = np.array([-widths[0], -widths[1], widths[1], widths[0]]) / 2
    z = start + angles[:, None] * pitch / (2 * np.pi) + lifts
    vertices = np.stack([np.outer(np.cos(angles), radii), np.outer(np.sin(angles), radii), z], axis=-1).reshape(-1, 3)
    here = np.arange(4 * turns * steps)
    above = here - here % 4 + (here + 1) % 4
    last = 4 * turns * steps
    caps = [(0, 1, 2), (0, 2, 3), (last, last + 2, last + 1), (last, last + 3, last + 2)]
    faces = np.concatenate([np.stack([here, here + 4, above], 1), np.stack([above, here + 4, above + 4], 1), caps])
    return Manifold(Mesh64(vertices, faces.astype(np.uint64)))


def carve(pieces: Iterable[Manifold], cutters: Sequence[Manifold]) -> list[Manifold]:
    """Subtract from each piece only the cutters whose bounds reach it: booleans are most of a motor's cost."""
    bounds = np.array([cutter.bounding_box() for cutter in cutters]).reshape(-1, 6)
    carved = []
    for piece in pieces:
        box = np.array(piece.bounding_box())
        near = np.flatnonzero(((bounds[:, :3] < box[3:]) & (bounds[:, 3:] > box[:3])).all(axis=1)).tolist()
        carved.append(Manifold.batch_boolean([piece, *(cutters[i] for i in near)], OpType.Subtract))
    return carved


def fuse(pieces: Sequence[Manifold]) -> Manifold:
    """One watertight solid. Crumbs that a cutter left floating, and sealed bubbles, are dropped."""
    whole = Manifold.batch_boolean(list(pieces), OpType.Add).as_original().simplify(1e-3)
    return max(whole.decompose(), key=Manifold.volume)


def to_mesh(pieces: Iterable[Manifold]) -> Mesh:
    """The pieces' shells side by side. From outside they look exactly like their union."""
    shells = (piece.to_mesh64() for piece in pieces)
    return join([Mesh(shell.vert_properties[:, :3], shell.tri_verts.astype(np.int32)) for shell in shells])


def _sideways(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    along = end - start
    return np.array([-along[1], along[0]]) / math.hypot(*along)
