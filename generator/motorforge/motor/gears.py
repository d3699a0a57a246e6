"""Involute gears, phased so that they mesh with the worm and with each other."""

import math

import numpy as np
from manifold3d import CrossSection, Manifold

from motorforge.motor.layout import CLEARANCE, WHEEL_WIDTH, Layout, Teeth
from motorforge.solids import cylinder, disc, polar, polygon, rib, tube

AXLE_RADIUS = 2.0
_PRESSURE_ANGLE = math.radians(20)
_BACKLASH = 0.12
"""In modules, taken off each gear's tooth thickness."""


def involute_outline(teeth: Teeth) -> np.ndarray:
    """(N, 2) points, anticlockwise, with a tooth centred on +x."""
    base = teeth.radius * math.cos(_PRESSURE_ANGLE)
    radii = np.linspace(max(base, teeth.root), teeth.tip, 4)
    pressure = np.arccos(base / radii)
    at_pitch = (math.pi / 2 - _BACKLASH) * teeth.module / (2 * teeth.radius)
    half_angles = at_pitch + math.tan(_PRESSURE_ANGLE) - _PRESSURE_ANGLE - (np.tan(pressure) - pressure)
    if teeth.root < base - 0.05:
        # Below the base circle the flank narrows, to clear the tips of the mating teeth.
        radii, half_angles = np.r_[teeth.root, radii], np.r_[0.85 * half_angles[0], half_angles]
    angles = (
        np.r_[-half_angles, half_angles[::-1]] + 2 * np.pi / teeth.count * np.arange(teeth.count)[:, None]
    ).ravel()
    return np.tile(np.r_[radii, radii[::-1]], teeth.count)[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)


def lower_gear(layout: Layout) -> list[Manifold]:
    wheel, half = layout.wheel, WHEEL_WIDTH / 2
    # A gap faces the worm in its plane, and the teeth lean by the worm's lead angle.
    twist = math.degrees(wheel.module / (2 * layout.worm_radius * wheel.radius))
    facing_worm = 180 + 180 / wheel.count
    if not layout.two_gears:
        pieces = _spoked(layout, wheel, -half, half, facing_worm, twist, 0)
    else:
        pinion, middle = layout.pinion, (layout.gear_bottom + layout.rim) / 2
        lean = _lean(layout, pinion)
        pieces = [
            _helical(polygon(involute_outline(wheel)), -half, half, facing_worm, twist, 0),
            _helical(
                polygon(involute_outline(pinion)), half - 0.3, layout.rim - CLEARANCE, _line(layout), lean, middle
            ),
            tube(0, AXLE_RADIUS, layout.lower.bottom + 0.7, layout.plate_top + 0.2, draft=0),
        ]
    return [piece.translate((*layout.lower.centre, 0)) for piece in pieces]


def upper_gear(layout: Layout) -> list[Manifold]:
    gear, middle = layout.gear, (layout.gear_bottom + layout.rim) / 2
    facing_pinion = _line(layout) + 180 + 180 / gear.count
    pieces = _spoked(
        layout, gear, layout.gear_bottom, layout.rim - CLEARANCE, facing_pinion, -_lean(layout, gear), middle
    )
    return [piece.translate((*layout.upper.centre, 0)) for piece in pieces]


def journal_radius(layout: Layout) -> float:
    """Of the output gear's hollow hub, which runs in the cover's bore and the container's floor."""
    return layout.motor.cover.bore / 2 - 0.2


def _line(layout: Layout) -> float:
    """Direction from the lower gear to the upper."""
    x, y = layout.upper.centre - layout.lower.centre
    return math.degrees(math.atan2(y, x))


def _lean(layout: Layout, teeth: Teeth) -> float:
    """Degrees of turn per millimetre of face width."""
    return math.degrees(math.tan(math.radians(layout.motor.internals.helix_angle)) / teeth.radius)


def _helical(section: CrossSection, bottom: float, top: float, phase: float, twist: float, level: float) -> Manifold:
    """Extrude with `twist` degrees a millimetre, so that the section is turned by `phase` at height `level`."""
    turn = twist * (top - bottom)
    solid = section.extrude(top - bottom, n_divisions=int(abs(turn) / 3.5), twist_degrees=turn)
    return solid.rotate((0, 0, phase + twist * (bottom - level))).translate((0, 0, bottom))


def _spoked(
    layout: Layout, teeth: Teeth, bottom: float, top: float, phase: float, twist: float, level: float
) -> list[Manifold]:
    """The output gear: a toothed rim, a sunken web with spokes, and a hollow hub."""
    internals, rng = layout.motor.internals, layout.rng(2)
    journal = journal_radius(layout)
    bore, hub = max(journal - 1.2, 1.0), journal + 1.5
    rim = max(teeth.root - rng.uniform(1.2, 4), hub + 0.7)
    web = max(top - internals.recess - 0.1, bottom + 1.5)
    # The upper gear's hub ends in its own floor, above the worm.
    foot = bottom - CLEARANCE if layout.two_gears else layout.lower.bottom + 0.2
    pieces = [
        _helical(polygon(involute_outline(teeth)) - disc(rim), bottom, top, phase, twist, level),
        tube(hub - 0.5, rim + 0.4, bottom + 0.1, web, draft=0),
        tube(bore + 0.1, hub, bottom + 0.2, top - 0.05, draft=0),
        cylinder(journal, foot + 0.2, top + rng.uniform(0, layout.plate_top - top)) - cylinder(bore, foot - 1, 99),
    ]
    crest = top - rng.uniform(0.1, 0.4) * (top - web)
    for angle in np.linspace(0, 360, internals.spokes, endpoint=False) + rng.uniform(0, 360):
        pieces.append(rib(polar(hub - 0.4, angle), polar(rim + 0.3, angle), 1.5, (bottom + 0.5,) * 2, (crest, crest)))
    if rim - hub > 6 and rng.random() < 0.6:
        ring = rng.uniform(hub + 2, rim - 3)
        pieces.append(tube(ring, ring + 1.5, bottom + 0.4, top - 0.02))
    return pieces
