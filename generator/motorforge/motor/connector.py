"""The connector: a brush holder inside the collar, and a plug that lies beside the pot. In the pot's frame."""

import numpy as np
from manifold3d import Manifold

from motorforge.motor.layout import COLLAR_STEP, Layout
from motorforge.motor.pole_pot import along_shaft, pot_section
from motorforge.solids import block, disc, rib, slab

COMMUTATOR_RADIUS = 4.0
_NECK_HALF_WIDTH = 2.5


def connector(layout: Layout) -> list[Manifold]:
    holder_section = pot_section(layout, -layout.motor.pole_pot.wall - 0.2) - disc(COMMUTATOR_RADIUS + 0.5)
    holder = along_shaft(slab(holder_section, 0.5, holder_depth(layout) - 0.2))
    return [holder, *(_onto_side(layout, piece) for piece in (_neck(layout, 0), *_plug(layout)))]


def holder_depth(layout: Layout) -> float:
    return layout.motor.gear_container.collar_length - 2.5


def notch(layout: Layout) -> Manifold:
    """The way out of the collar."""
    return _onto_side(layout, _neck(layout, 0.15) + _neck(layout, 0.15).translate((0, -2, 0)))


def _onto_side(layout: Layout, piece: Manifold) -> Manifold:
    return piece.rotate((0, 90, 0)) if layout.motor.connector.side == "flat" else piece


def _place(layout: Layout) -> tuple[float, float]:
    """x of the plug's middle and z of its underside, as if it lay on top."""
    plug, pot = layout.motor.connector, layout.motor.pole_pot
    room = max(layout.boss_radius, layout.screw.head_radius) + 0.4 + plug.shift + plug.width / 2
    x, z = layout.side_screws[0]
    if plug.side == "flat":
        underside = max(pot.across_flats / 2 + COLLAR_STEP, layout.boss_radius - x)
        return min(0.0, z - room), underside + 0.3
    return max(x + room, -2.0), pot.diameter / 2 + COLLAR_STEP + 0.3


def _neck(layout: Layout, grown: float) -> Manifold:
    middle, underside = _place(layout)
    x = float(np.clip(0, middle - layout.motor.connector.width / 2 + 3, middle + layout.motor.connector.width / 2 - 3))
    half = _NECK_HALF_WIDTH + grown
    return block(
        x - half, 1 - grown, COMMUTATOR_RADIUS + 1, x + half, holder_depth(layout) - 0.6 + grown, underside + 0.7
    )


def _plug(layout: Layout) -> list[Manifold]:
    plug, rng = layout.motor.connector, layout.rng(1)
    middle, floor = _place(layout)
    left, right = middle - plug.width / 2, middle + plug.width / 2
    back = layout.motor.gear_container.collar_length - 0.5
    front, top = back - plug.length, floor + plug.height
    deck = floor + (plug.height if plug.style == "shrouded" else max(1.5, plug.height * rng.uniform(0.3, 0.7)))
    body = block(left, front, floor, right, back - 0.2, deck)
    pins = np.linspace(left, right, plug.pins + 2)[1:-1]
    pieces = [block(left + 0.1, back - 1.6, floor + 0.1, right + rng.uniform(0.1, 3), back, top + plug.end_wall + 0.1)]
    if plug.style == "shrouded":
        socket = front + 0.4 * plug.length
        body -= block(left + 1.1, front - 1, floor + 1.1, right - 1.1, socket, top - 1.1)
        blade = (floor + top) / 2
        pieces += [block(x - 0.4, front + 2, blade - 0.6, x + 0.4, socket + 1, blade + 0.6) for x in pins]
        latch = front + rng.uniform(2, 8)
        pieces.append(rib((middle, latch), (middle, latch + 5), 3, (top - 0.2,) * 2, (top + 0.3, top + 2)))
    else:
        for x in pins:
            start = front + plug.length * rng.uniform(0.1, 0.5)
            height = deck + (top - deck) * rng.uniform(0.6, 1)
            pieces.append(rib((x, start), (x, back - 1), rng.uniform(1, 2.4), (deck - 0.2,) * 2, (height, height)))
    for x in (left + 0.9, right - 0.9)[: rng.integers(3)]:
        start = front + plug.length * rng.uniform(0.02, 0.5)
        pieces.append(rib((x, start), (x, back - 1), 1.3, (deck - 0.3,) * 2, (deck + rng.uniform(0.6, 2.5),) * 2))
    for y in rng.uniform(front + 2, back - 5, rng.integers(3)):
        pieces.append(
            rib((left + 0.3, y), (right - 0.3, y), 1.5, (deck - 0.25,) * 2, (deck + rng.uniform(0.6, 3),) * 2)
        )
    return [body, *pieces]
