"""The cover: a plate over the gear cases with hub, ribs, rings, windows and the seats of its screws."""

import numpy as np
from manifold3d import CrossSection, Manifold

from motorforge.motor.brackets import bracket
from motorforge.motor.gear_container import boss_outline
from motorforge.motor.gears import AXLE_RADIUS
from motorforge.motor.layout import GAP, Case, Layout
from motorforge.solids import carve, cylinder, disc, hull, lathe, polar, rectangle, rib, sector, slab, tube, union

_SMALLEST_FEATURE = 1.5
"""Domes, grooves and collars below this size are left out."""
_ROOT = 0.3
"""How far a rib or ring reaches into what carries it."""


def cover(layout: Layout) -> list[Manifold]:
    parameters, rng = layout.motor.cover, layout.rng(6)
    top, output = layout.plate_top, layout.output
    web, bracket_pieces = bracket(layout)
    windows = _windows(layout, rng)
    bores = [disc(parameters.bore / 2, output.centre)]
    bores += [disc(layout.screw.major_radius + 0.2, boss.centre) for boss in layout.bosses]
    section = _outline(layout) + web - union(bores)
    hollows = _groove(layout)
    if parameters.windows.through:
        section -= windows
    elif not windows.is_empty():
        hollows.append(slab(windows, layout.rim + 0.8, top + 1))
    plate = slab(section, layout.rim + GAP, top)

    dome, level = _dome(layout)
    if dome and not windows.is_empty():
        dome = carve(dome, [slab(windows, top - 1, top + 20)])
    hub = parameters.hub_diameter / 2
    bearings = [cylinder(parameters.bore / 2 - 0.05, layout.rim - 1, top + 80, output.centre)]
    pieces = [*carve([plate], hollows), *dome, *bracket_pieces, *_marks(layout, level, rng)]
    pieces.append(tube(parameters.bore / 2 + 0.05, hub, layout.rim + 0.5, level + parameters.hub_height, output.centre))
    pieces += _ribs_and_rings(layout, output, hub, level, rng)
    if layout.two_gears:
        cap = parameters.cap_diameter / 2
        bearings.append(cylinder(AXLE_RADIUS + 0.1, layout.rim - 1, top + 0.3, layout.lower.centre))
        pieces.append(tube(0, cap, top - _ROOT, top + parameters.cap_height + 0.3, layout.lower.centre))
        pieces += _ribs_and_rings(layout, layout.lower, cap, top, rng)
    pocket_radius = layout.screw.head_radius + rng.uniform(0.25, 0.9)
    pieces += _seats(layout, pocket_radius, rng)
    shank, seat = layout.screw.major_radius + 0.15, layout.seat
    pocket = [(0, layout.rim - 1), (shank, layout.rim - 1), (shank, seat), (pocket_radius, seat)]
    pocket += [(pocket_radius + 0.3, seat + 4), (pocket_radius + 0.3, seat + 80), (0, seat + 80)]
    return carve(pieces, [*bearings, *(lathe(pocket, boss.centre) for boss in layout.bosses)])


def _outline(layout: Layout) -> CrossSection:
    discs = [disc(case.radius, case.centre) for case in layout.cases]
    tabs = [boss_outline(layout, boss) for boss in layout.bosses]
    if not layout.two_gears:
        tabs.append(hull(*(disc(layout.boss_radius + 0.05, boss.centre) for boss in layout.bosses)))
    return union(discs + tabs) ^ rectangle(-200, layout.motor.gear_container.collar_length + 0.25, 200, 200)


def _dome(layout: Layout) -> tuple[list[Manifold], float]:
    """The raised middle of the main disc, if any, and the level that the hub stands on."""
    parameters, top = layout.motor.cover, layout.plate_top
    if parameters.dome_height < _SMALLEST_FEATURE:
        return [], top
    radius = max(parameters.dome_share * layout.output.radius, parameters.hub_diameter / 2 + 1)
    level = top + parameters.dome_height
    return [tube(parameters.bore / 2 + 0.5, radius, top - _ROOT, level, layout.output.centre, draft=25)], level


def _groove(layout: Layout) -> list[Manifold]:
    parameters = layout.motor.cover
    if parameters.groove_width < _SMALLEST_FEATURE or parameters.dome_height >= _SMALLEST_FEATURE:
        return []
    inner = parameters.hub_diameter / 2 - 0.3
    outer = min(inner + parameters.groove_width, layout.output.radius - 2)
    floor, top = layout.rim + 0.7, layout.plate_top + 0.1
    return [lathe([(inner, floor), (outer - 0.4, floor), (outer, top), (inner, top)], layout.output.centre)]


def _uneven(layout: Layout, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` positions in [0, 1), evenly spaced but for the irregularity."""
    return (np.arange(count) + layout.motor.cover.ribs.irregularity * rng.uniform(-0.3, 0.3, count)) / max(count, 1)


def _windows(layout: Layout, rng: np.random.Generator) -> CrossSection:
    parameters, lower = layout.motor.cover, layout.lower
    windows = parameters.windows
    outer = lower.radius - layout.motor.gear_container.wall - 1.3
    boss = parameters.cap_diameter if layout.two_gears else parameters.hub_diameter
    inner = max(outer - windows.width, boss / 2 + 1)
    if not windows.count or outer - inner < 1.5:
        return CrossSection()
    half = min(180 * windows.share / windows.count, 45)
    middles = windows.angle + 360 * _uneven(layout, windows.count, rng)
    openings = union(sector(lower.centre, inner, outer, middle - half, middle + half) for middle in middles)
    if layout.two_gears:
        openings -= disc(layout.upper.radius - 1, layout.upper.centre)
    seats = union(disc(layout.screw.head_radius + 1.5, boss.centre) for boss in layout.bosses)
    return (openings - seats).offset(-0.6, quality=8).offset(0.6, quality=8)


def _ribs_and_rings(layout: Layout, case: Case, inner: float, level: float, rng: np.random.Generator) -> list[Manifold]:
    """`level` is the height of the surface at the hub, which is above the plate on a dome."""
    ribs, top = layout.motor.cover.ribs, layout.plate_top
    outer, foot = case.radius - 0.6, layout.rim + 0.55
    pieces = []
    for angle in ribs.angle + 360 * _uneven(layout, ribs.count, rng):
        height = ribs.height * (1 + ribs.irregularity * rng.uniform(-0.5, 0.3))
        ends = case.centre + polar(inner - 0.6, angle), case.centre + polar(outer, angle)
        crest = level + height, top + height * (1 - 0.7 * ribs.irregularity)
        pieces.append(rib(*ends, ribs.width, (foot, foot), crest))
    for place in _uneven(layout, ribs.rings, rng) + 0.6 / max(ribs.rings, 1):
        radius = min(inner + place * (outer - inner), outer - ribs.width / 2)
        height = ribs.ring_height * (1 + ribs.irregularity * rng.uniform(-0.6, 0.3))
        pieces.append(tube(radius - ribs.width / 2, radius + ribs.width / 2, top - _ROOT, top + height, case.centre))
    return pieces


def _marks(layout: Layout, level: float, rng: np.random.Generator) -> list[Manifold]:
    """Small round features that a network must learn not to call screws."""
    output, pieces = layout.output, []
    for _ in range(layout.motor.cover.marks):
        radius = rng.uniform(1, 3)
        distance = rng.uniform(layout.motor.cover.hub_diameter / 2 - 0.5, output.radius - radius - 0.3)
        height = rng.choice([0.25, 0.4, rng.uniform(0.5, 3)])
        centre = output.centre + polar(distance, rng.uniform(0, 360))
        domed = distance < layout.motor.cover.dome_share * output.radius
        pieces.append(tube(0, radius, layout.rim + 0.6, (level if domed else layout.plate_top) + height, centre))
    return pieces


def _seats(layout: Layout, pocket_radius: float, rng: np.random.Generator) -> list[Manifold]:
    """Pads under raised screws, and walls around sunken ones. The pockets are cut out of them afterwards."""
    collar, foot, pieces = layout.motor.screws.collar_height, layout.rim + 0.4, []
    for boss in layout.bosses:
        if layout.seat > layout.plate_top:
            pieces.append(cylinder(layout.boss_radius - 0.1, foot, layout.seat + 0.01, boss.centre))
        if collar >= _SMALLEST_FEATURE:
            crest = max(layout.seat, layout.plate_top) + collar * rng.uniform(0.5, 1)
            inwards = np.degrees(np.arctan2(*(boss.case.centre - boss.centre)[::-1]))
            half = rng.uniform(70, 175)
            wall = sector(
                boss.centre, layout.screw.major_radius + 0.6, pocket_radius + 1.4, inwards - half, inwards + half
            )
            pieces.append(slab(wall, foot, crest))
    return pieces
