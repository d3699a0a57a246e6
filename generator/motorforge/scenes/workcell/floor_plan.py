"""Which floor is taken, and where there is room for more."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from motorforge.poses import rotation, translation

_TRIES = 30
_CLEARANCE = 0.04


@dataclass(frozen=True)
class Spot:
    """A rectangle on the floor. Its front is its own +x."""

    x: float
    y: float
    heading: float
    """Degrees from the world's x."""
    depth: float
    width: float
    travel: float = 0.0
    """How far its occupant comes from behind during a sequence."""

    def pose(self, progress: float = 1.0) -> np.ndarray:
        return translation(self.x, self.y) @ rotation(z=self.heading) @ translation(self.travel * (progress - 1))

    @cached_property
    def _reach(self) -> float:
        return math.hypot(self.depth / 2 + self.travel, self.width / 2)

    @cached_property
    def corners(self) -> list[tuple[float, float]]:
        cos, sin = math.cos(math.radians(self.heading)), math.sin(math.radians(self.heading))
        along, across = (-self.depth / 2 - self.travel, self.depth / 2), (-self.width / 2, self.width / 2)
        return [(self.x + a * cos - b * sin, self.y + a * sin + b * cos) for a in along for b in across]

    def overlaps(self, other: "Spot") -> bool:
        if math.hypot(self.x - other.x, self.y - other.y) > self._reach + other._reach + 2 * _CLEARANCE:
            return False
        mine, theirs = self.corners, other.corners
        for heading in (self.heading, self.heading + 90, other.heading, other.heading + 90):
            cos, sin = math.cos(math.radians(heading)), math.sin(math.radians(heading))
            one, two = [x * cos + y * sin for x, y in mine], [x * cos + y * sin for x, y in theirs]
            if max(one) + _CLEARANCE < min(two) or max(two) + _CLEARANCE < min(one):
                return False
        return True


class FloorPlan:
    """Side 0 is at -x and faces +x; the others follow anticlockwise."""

    def __init__(self, length: float, width: float) -> None:
        self.length, self.width = length, width
        self.taken: list[Spot] = []
        self.walls: list[Spot] = []

    def side(self, number: int) -> tuple[float, float]:
        """A side's distance from the middle, and its length."""
        return (self.width / 2, self.length) if number % 2 else (self.length / 2, self.width)

    def at_side(self, number: int, inset: float, along: float, depth: float, width: float) -> Spot:
        """Facing the middle, with its back `inset` inside the cell."""
        x, y, _ = rotation(z=90 * number)[:3, :3] @ (inset + depth / 2 - self.side(number)[0], along, 0)
        return Spot(float(x), float(y), 90 * number, depth, width)

    def is_free(self, spot: Spot, overhang: float = 0.0) -> bool:
        """What hangs over the spot's edge, such as a hand, may pass over furniture but not into a wall."""
        wider = replace(spot, depth=spot.depth + 2 * overhang, width=spot.width + 2 * overhang)
        return not any(spot.overlaps(other) for other in self.taken) and not any(map(wider.overlaps, self.walls))

    def is_inside(self, spot: Spot) -> bool:
        return all(abs(x) < self.length / 2 and abs(y) < self.width / 2 for x, y in spot.corners)

    def take_side(self, depth: float, width: float, rng: np.random.Generator) -> Spot | None:
        """With its back to a side. On an open side it may stand partly outside the cell."""
        for _ in range(_TRIES):
            number = int(rng.integers(4))
            play = max(self.side(number)[1] - 0.7 * width, 0) / 2
            spot = self.at_side(number, rng.uniform(-0.5 * depth, 0.45), rng.uniform(-play, play), depth, width)
            if self.is_free(spot):
                self.taken.append(spot)
                return spot
        return None

    def take_anywhere(
        self, depth: float, width: float, rng: np.random.Generator, travel: float = 0.0, overhang: float = 0.0
    ) -> Spot | None:
        """Wholly inside the cell. The way is shortened until it fits."""
        for attempt in range(2 * _TRIES):
            x, y, heading = ((rng.random(3) - 0.5) * (self.length, self.width, 360)).tolist()
            spot = Spot(x, y, heading, depth, width, min(travel, self.length) * min(max(1.6 - attempt / _TRIES, 0), 1))
            if self.is_inside(spot) and self.is_free(spot, overhang):
                self.taken.append(spot)
                return spot
        return None
