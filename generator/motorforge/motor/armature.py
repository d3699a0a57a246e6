"""The armature: shaft, laminated core, windings, commutator and worm."""

import math

from manifold3d import Manifold

from motorforge.motor.connector import COMMUTATOR_RADIUS, holder_depth
from motorforge.motor.layout import ADDENDUM, DEDENDUM, SHAFT_RADIUS, Layout
from motorforge.motor.pole_pot import along_shaft, armature_radius
from motorforge.solids import bar, cylinder, disc, lathe, polar, slab, thread, union

_BACKLASH = 0.3
"""In modules. A worm is curved where the wheel's teeth are straight, so it needs more than a pair of gears."""


def armature(layout: Layout) -> list[Manifold]:
    pot, slots = layout.motor.pole_pot, layout.motor.internals.armature_slots
    radius = armature_radius(layout)
    start, end = pot.end_radius + pot.wall + 0.5 - pot.length, -0.5
    overhang = min(6.0, (end - start) / 4)
    slits = union(bar(polar(0.6 * radius, 360 * n / slots), polar(30, 360 * n / slots), 1.6) for n in range(slots))
    coil, neck = 0.86 * radius, SHAFT_RADIUS + 0.5
    windings = [(0, start), (neck, start), (0.8 * coil, start + 0.3 * overhang), (coil, start + 0.8 * overhang)]
    windings += [(r, start + end - z) for r, z in reversed(windings)]
    pieces = [
        cylinder(SHAFT_RADIUS, 1.5 - pot.length - pot.boss_length, layout.shaft_end),
        slab(disc(radius) - slits, start + overhang, end - overhang),
        lathe(windings),
        cylinder(COMMUTATOR_RADIUS, 0.5, holder_depth(layout) - 0.5),
        *_worm(layout),
    ]
    return [along_shaft(piece) for piece in pieces]


def _worm(layout: Layout) -> list[Manifold]:
    """A rack wound round the shaft, with a crest facing the wheel's centre."""
    module, middle = layout.wheel.module, layout.motor.gear_container.lower_height
    pitch, flank = math.pi * module, 2 * math.tan(math.radians(20)) * module
    root, crest = layout.worm_radius - DEDENDUM * module, layout.worm_radius + ADDENDUM * module
    thickness = pitch / 2 - _BACKLASH * module
    half_turns = int(9.5 / pitch)
    widths = thickness + flank * (DEDENDUM + 0.15 / module), thickness - flank * ADDENDUM
    ridge = thread(root - 0.15, crest, pitch, widths, middle - half_turns * pitch, 2 * half_turns)
    return [cylinder(root + 0.05, middle - 12, middle + 12), ridge]
