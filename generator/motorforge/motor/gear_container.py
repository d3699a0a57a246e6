"""The gear container: collar, worm tunnel, gear cases, screw bosses, lattice and mounting eyes."""

import math

import numpy as np
from manifold3d import CrossSection, Manifold

from motorforge.motor.connector import holder_depth, notch
from motorforge.motor.gears import AXLE_RADIUS, journal_radius
from motorforge.motor.layout import COLLAR_STEP, Boss, Layout
from motorforge.motor.pole_pot import along_shaft, ears, pot_section, side_screw_centres
from motorforge.solids import bar, carve, cylinder, disc, hull, polar, rectangle, rib, slab, tube, union


def gear_container(layout: Layout) -> list[Manifold]:
    case, rim = layout.motor.gear_container, layout.rim
    hollows = [disc(each.radius - case.wall, each.centre) for each in layout.cases]
    cavities = [
        slab(hollow, each.bottom + case.wall, rim + 1) for hollow, each in zip(hollows, layout.cases, strict=True)
    ]
    tunnel = along_shaft(cylinder(layout.tunnel_radius, holder_depth(layout) - 1, layout.shaft_end + 0.5))
    bosses = layout.bosses + layout.empty_bosses
    pilots = union(disc(layout.screw.pilot_radius, boss.centre) for boss in bosses)
    holes = [cylinder(layout.screw.pilot_radius, rim - boss.depth, rim + 1, boss.centre) for boss in bosses]
    housing_radius = min(layout.tunnel_radius + case.wall, rim - 0.2)
    housing = along_shaft(tube(0, housing_radius, case.collar_length - 1, layout.shaft_end + 3, draft=0))
    pieces = [
        *_cases(layout, cavities),
        *carve([housing], cavities + holes),
        *_lattice(layout, union(hollows) + pilots),
        *_eyes(layout, union(hollows) + pilots),
    ]
    lugs = [
        slab(boss_outline(layout, boss) - union(hollows), rim - boss.depth - 0.6, rim) - hole
        for boss, hole in zip(bosses, holes, strict=True)
    ]
    return carve([*_collar(layout), *pieces, *lugs], [tunnel])


def boss_outline(layout: Layout, boss: Boss) -> CrossSection:
    """A boss and the flare that joins it to its case; the cover's tab has the same shape."""
    outwards = (boss.centre - boss.case.centre) / math.dist(boss.centre, boss.case.centre)
    half_width = min(layout.boss_radius + layout.motor.screws.boss_flare - 0.1, 0.6 * boss.case.radius)
    root = boss.case.centre + outwards * math.sqrt((boss.case.radius - 0.4) ** 2 - half_width**2)
    flare = hull(disc(layout.boss_radius, boss.centre), bar(root - outwards * 0.5, root, 2 * half_width))
    return flare ^ rectangle(-200, layout.motor.gear_container.collar_length + 0.2, 200, 200)


def _cases(layout: Layout, cavities: list[Manifold]) -> list[Manifold]:
    """Each case is a drafted cup with stiffening ribs underneath."""
    lower, wall = layout.lower, layout.motor.gear_container.wall
    if layout.two_gears:
        bearings = [
            cylinder(AXLE_RADIUS + 0.1, lower.bottom + 0.5, 0, lower.centre),
            cylinder(journal_radius(layout) + 0.2, layout.upper.bottom - 1, layout.rim, layout.upper.centre),
        ]
    else:
        bearings = [cylinder(journal_radius(layout) + 0.2, lower.bottom - 1, 0, lower.centre)]
    pieces = []
    for case in layout.cases:
        draft = math.degrees(math.atan(0.3 * wall / (layout.rim - case.bottom)))
        cup = tube(0, case.radius, -layout.rim, -case.bottom, draft=draft).mirror((0, 0, 1))
        pieces += carve([cup.translate((*case.centre, 0))], cavities + bearings)
    for angle in np.arange(0, 360, 60) + layout.rng(3).uniform(0, 60):
        ends = [lower.centre + polar(r, angle) for r in (journal_radius(layout) + 1, lower.radius - 2)]
        heights = (-lower.bottom - 0.3,) * 2, (2.5 - lower.bottom, 0.6 - lower.bottom)
        pieces.append(rib(ends[0], ends[1], 1.5, *heights).mirror((0, 0, 1)))
    return pieces


def _collar(layout: Layout) -> list[Manifold]:
    length = layout.motor.gear_container.collar_length
    pilots = union(disc(layout.screw.pilot_radius, centre) for centre in side_screw_centres(layout))
    outline = pot_section(layout, COLLAR_STEP) + ears(layout) - pilots
    pocket = slab(pot_section(layout, -layout.motor.pole_pot.wall), -1, holder_depth(layout))
    collar = along_shaft(slab(outline, 0, length) - pocket) - notch(layout)
    return [collar.transform(layout.motor_from_pot[:3])]


def _lattice(layout: Layout, keep_out: CrossSection) -> list[Manifold]:
    """Open cells over the worm, between the collar and the gear cases."""
    case, rng = layout.motor.gear_container, layout.rng(4)
    start, far = case.collar_length - 0.3, -case.lattice_width
    end = layout.output.centre + polar(layout.output.radius - 2.5, 200 if layout.two_gears else 130)
    shoulder = start + rng.uniform(4, 16)
    pot_side = layout.motor.pole_pot.across_flats / 2
    field = hull(
        rectangle(far, start, rng.uniform(0.4, 1) * pot_side, shoulder), disc(2, end), disc(8, layout.lower.centre)
    )
    width = rng.uniform(1.2, 2)
    walls = [field - field.offset(-width)]
    for y in np.linspace(start, end[1], case.lattice_ribs + 2)[1:-1] + rng.uniform(-2, 2, case.lattice_ribs):
        walls.append(bar((far, y - rng.uniform(-3, 6)), (case.lower_offset, y), width))
    for x in rng.uniform(far + 5, case.lower_offset / 2, rng.integers(1, 4)):
        walls.append(bar((x, start), (x + rng.uniform(0, 10), end[1]), width))
    # The collar's pocket ends below `start`, and its neighbours lie beyond `collar_length`.
    allowed = field - keep_out.offset(0.3) - rectangle(-200, -200, 200, case.collar_length)
    allowed += field ^ rectangle(-7, start, 7, case.collar_length + 0.1)
    top = max(layout.rim - case.lattice_drop - 0.05, 3.0)
    return [
        slab(union(walls) ^ allowed, -1, top),
        slab(allowed.offset(-0.2), -1.5, rng.uniform(0.5, max(0.6, top - 8))),
    ]


def _eyes(layout: Layout, keep_out: CrossSection) -> list[Manifold]:
    """Family B's two mounting eyes and the plate that carries them."""
    if not layout.eyes:
        return []
    case, rng = layout.motor.gear_container, layout.rng(5)
    radius, bore = case.eye_diameter / 2, case.eye_diameter * rng.uniform(0.18, 0.28)
    top = layout.rim - rng.uniform(0.3, 4)
    plate = hull(disc(layout.lower.radius - 1, layout.lower.centre), *(disc(radius - 1, eye) for eye in layout.eyes))
    plate -= rectangle(-200, -200, 200, case.collar_length + 0.2)
    plate -= keep_out.offset(0.3) + union(disc(bore + 0.4, eye) for eye in layout.eyes)
    border = plate - plate.offset(-rng.uniform(1.3, 2))
    deck = top - rng.uniform(0.3, 3)
    eyes = [
        tube(bore, radius, layout.lower.bottom + 2, rng.uniform(top + 0.1, layout.rim - 0.1), eye)
        for eye in layout.eyes
    ]
    return [slab(plate.offset(-0.2), deck - 2.5, deck), slab(border, deck - 2, top), *eyes]
