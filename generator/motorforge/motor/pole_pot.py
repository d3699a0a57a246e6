"""The pole pot and the magnets inside it, in the pot's frame."""

import math

import numpy as np
from manifold3d import CrossSection, Manifold

from motorforge.motor.layout import GAP, SHAFT_RADIUS, Layout
from motorforge.solids import carve, disc, hull, lathe, rectangle, sector, slab, union


def along_shaft(solid: Manifold) -> Manifold:
    """Lay a solid that was modelled along z along the shaft. Its y becomes -z."""
    return solid.rotate((-90, 0, 0))


def pot_section(layout: Layout, grown: float = 0.0) -> CrossSection:
    pot = layout.motor.pole_pot
    half = pot.across_flats / 2 + grown
    round_pot = disc(pot.diameter / 2 + grown)
    return round_pot if pot.diameter - pot.across_flats < 0.1 else round_pot ^ rectangle(-half, -50, half, 50)


def side_screw_centres(layout: Layout) -> np.ndarray:
    """In the plane of the sections that `along_shaft` lays down."""
    return layout.side_screws * (1, -1)


def ears(layout: Layout) -> CrossSection:
    """The lugs of the side screws, shared by the pot's flange and the container's collar."""
    radius = layout.boss_radius
    return union(hull(disc(radius, centre), disc(radius, centre * (1, 0.3))) for centre in side_screw_centres(layout))


def armature_radius(layout: Layout) -> float:
    pot = layout.motor.pole_pot
    return min(pot.across_flats / 2 - 0.6, pot.diameter / 2 - 3.5) - pot.wall


def pole_pot(layout: Layout) -> list[Manifold]:
    pot = layout.motor.pole_pot
    end, boss = -pot.length, pot.boss_diameter / 2
    tip = end - pot.boss_length
    bend = [math.radians(angle) for angle in (0, 30, 60, 90)]
    shell = _loft(
        layout, [(0.0, -GAP)] + [(math.cos(a) - 1, end + pot.end_radius * (1 - math.sin(a))) for a in bend], 0
    )
    hollow = _loft(layout, [(0.0, 1.0), (0.0, end + pot.end_radius + pot.wall), (-1.0, end + pot.wall)], pot.wall)
    nose = min(2.5, pot.boss_length / 2)
    bearing = lathe(
        [
            *[(0, tip), (boss - nose, tip), (boss - 0.3 * nose, tip + 0.3 * nose), (boss, tip + nose)],
            *[(boss, end - 0.8), (boss + 0.8, end + 0.1), (0, end + 0.1)],
        ]
    )
    holes = union(disc(layout.screw.major_radius + 0.2, centre) for centre in side_screw_centres(layout))
    flange = slab(ears(layout) - pot_section(layout, -pot.wall / 2) - holes, -pot.wall, -GAP)
    journal = slab(disc(SHAFT_RADIUS + 0.1), tip + 1.2, end + 4)
    return [along_shaft(piece) for piece in (*carve([shell - hollow, bearing], [journal]), flange)]


def magnets(layout: Layout) -> list[Manifold]:
    """Two shells, one in each round side."""
    pot = layout.motor.pole_pot
    inside = pot_section(layout, -pot.wall - 0.1)
    arcs = (sector((0, 0), armature_radius(layout) + 0.6, 60, middle - 58, middle + 58) for middle in (90, 270))
    return [along_shaft(slab(arc ^ inside, pot.end_radius + pot.wall + 1 - pot.length, -4)) for arc in arcs]


def _loft(layout: Layout, stations: list[tuple[float, float]], inset: float) -> Manifold:
    """The hull of pot sections at (growth in end radii, z)."""
    radius = layout.motor.pole_pot.end_radius
    rings = [(pot_section(layout, grown * radius - inset).to_polygons()[0], z) for grown, z in stations]
    return Manifold.hull_points(np.concatenate([np.c_[ring, np.full(len(ring), z)] for ring, z in rings]))
