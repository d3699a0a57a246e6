"""Which unit a scan is in. Files rarely say, but a motor is never 300 metres long."""

from dataclasses import dataclass

import numpy as np

from motorforge.errors import UserError, suggest
from motorforge.scans.classes import MOTOR, WORKCELL, ClassSet
from motorforge.scans.cloud import measured_rows

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_INFERRED = ("m", "mm")
"""Centimetres are never inferred: a room in metres has the same numbers as a motor in centimetres."""


@dataclass(frozen=True)
class Plausible:
    """What scans of one subject are like, in metres."""

    subject: str
    across: tuple[float, float]
    spacing: tuple[float, float] = (0.0, np.inf)

    def allows(self, across: float, spacing: float) -> bool:
        # A thinned scan may be sparser, as long as it is too small to be a room.
        dense_enough = spacing <= self.spacing[1] or across < _ROOM.across[0] / 2
        return self.across[0] <= across <= self.across[1] and spacing >= self.spacing[0] and dense_enough


_ROOM = Plausible("workcell", (2.0, 100.0))
_KNOWN = {MOTOR: Plausible("motor", (0.08, 3.0), (0.0001, 0.003)), WORKCELL: _ROOM}


@dataclass(frozen=True)
class Unit:
    name: str
    metres: float
    """Multiply coordinates by this to get metres."""
    note: str = ""
    """For the user: why this unit was taken, or why the given one looks wrong. Empty if there is nothing to say."""


def metres_per(unit: str) -> float:
    if unit not in METRES_PER_UNIT:
        raise UserError(f"Unknown unit '{unit}'. {suggest(unit, METRES_PER_UNIT)}")
    return METRES_PER_UNIT[unit]


def resolve_unit(points: np.ndarray, classes: ClassSet | Plausible, unit: str | None = None) -> Unit:
    """The given unit, or the only one that is plausible for the class set; else a `UserError` that asks for it.

    `points` is (N, 3) and may hold rows with no measurement. For classes of your own, pass a `Plausible`.
    """
    plausible = classes if isinstance(classes, Plausible) else _plausible_for(classes)
    if plausible is None:
        if unit is None:
            raise UserError("The unit cannot be inferred for your own classes. Pass --unit m, cm or mm.")
        return Unit(unit, metres_per(unit))
    points = points.compress(measured_rows(points), axis=0)
    sides = _sides(points)
    across = float(np.linalg.norm(sides))
    usual = f"{plausible.subject} scans are {plausible.across[0]:g} to {plausible.across[1]:g} m across"
    if unit is not None:
        metres = metres_per(unit)
        if plausible.across[0] <= across * metres <= plausible.across[1]:
            return Unit(unit, metres)
        size = "room-sized, " if plausible.across[1] < across * metres <= _ROOM.across[1] else ""
        return Unit(unit, metres, f"In {unit} the scan is {size}{across * metres:.3g} m across, but {usual}.")

    spacing = _spacing(points, sides)
    scales = {name: METRES_PER_UNIT[name] for name in _INFERRED}
    fitting = [name for name, metres in scales.items() if plausible.allows(across * metres, spacing * metres)]
    if len(fitting) == 1:
        name = fitting[0]
        return Unit(name, scales[name], f"Unit taken as {name}, the only one that fits a {plausible.subject} scan.")
    found = f"The scan is {across:.4g} units across, with points {spacing:.2g} apart"
    rooms = [name for name, metres in scales.items() if _ROOM.allows(across * metres, spacing * metres)]
    if rooms and not fitting:
        raise UserError(
            f"{found}: in {rooms[0]} that is room-sized, and no {plausible.subject} scan. For a room, use the workcell "
            "classes or model. Otherwise crop the scan, or pass --unit m, cm or mm."
        )
    raise UserError(f"{found}, and {usual}, so its unit is unclear. Pass --unit m, cm or mm.")


def _plausible_for(classes: ClassSet) -> Plausible | None:
    return next((plausible for known, plausible in _KNOWN.items() if classes.is_start_of(known)), None)


def _sides(points: np.ndarray) -> np.ndarray:
    """Of the bounds without stray points."""
    if not len(points):
        raise UserError("The scan holds no measured point: every row is NaN, zero or the same.")
    rows = np.random.default_rng(0).integers(len(points), size=20_000)
    return np.ptp(np.quantile(points if len(points) <= len(rows) else points[rows], [0.005, 0.995], axis=0), axis=0)


def _spacing(points: np.ndarray, sides: np.ndarray) -> float:
    """The median distance to the nearest neighbour."""
    across, longest = float(np.linalg.norm(sides)), int(np.argmax(sides))
    along, reach, distances = np.ascontiguousarray(points[:, longest]), across / 100, []
    for probe in points[np.random.default_rng(0).integers(len(points), size=25)]:
        near = np.flatnonzero((along > probe[longest] - reach) & (along < probe[longest] + reach))
        offsets = points.take(near, axis=0) - probe
        squares = np.einsum("ij,ij->i", offsets, offsets)
        distances.append(np.sqrt(squares[squares > 0].min(initial=across**2)))
    return float(np.median(distances))
