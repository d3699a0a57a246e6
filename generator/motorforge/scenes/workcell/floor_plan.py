"""Which floor is taken, and where there is room for more."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motorforge.poses import rotation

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
        pose = rotation(z=self.heading)
        pose[:2, 3] = (self.x, self.y) + pose[:2, 0] * self.travel * (progress - 1)
        return pose

    @cached_property
    def _swept(self) -> tuple[float, ...]:
        """The middle, the direction and the half sizes of all the floor that it passes over."""
        cos, sin, back = math.cos(math.radians(self.heading)), math.sin(math.radians(self.heading)), self.travel / 2
        return self.x - back * cos, self.y - back * sin, cos, sin, self.depth / 2 + back, self.width / 2

    def overlaps(self, other: "Spot", overhang: float = 0.0) -> bool:
        """Two rectangles are apart if they are so along one of their four axes."""
        x, y, cos, sin, a, b = self._swept
        their_x, their_y, their_cos, their_sin, c, d = other._swept
        x, y, a, b = their_x - x, their_y - y, a + overhang, b + overhang
        along, across = abs(cos * their_cos + sin * their_sin), abs(cos * their_sin - sin * their_cos)
        return (
            abs(x * cos + y * sin) <= a + c * along + d * across + _CLEARANCE
            and abs(y * cos - x * sin) <= b + c * across + d * along + _CLEARANCE
            and abs(x * their_cos + y * their_sin) <= c + a * along + b * across + _CLEARANCE
            and abs(y * their_cos - x * their_sin) <= d + a * across + b * along + _CLEARANCE
        )

    def farthest(self) -> tuple[float, float]:
        """How far it gets from the origin along x and along y."""
        x, y, cos, sin, a, b = self._swept
        return abs(x) + abs(a * cos) + abs(b * sin), abs(y) + abs(a * sin) + abs(b * cos)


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
        place = complex(inset + depth / 2 - self.side(number)[0], along) * 1j**number
        return Spot(place.real, place.imag, 90 * number, depth, width)

    def is_free(self, spot: Spot, overhang: float = 0.0) -> bool:
        """What hangs over the spot's edge, such as a hand, may pass over furniture but not into a wall."""
        return not any(map(spot.overlaps, self.taken)) and not any(spot.overlaps(wall, overhang) for wall in self.walls)

    def is_inside(self, spot: Spot) -> bool:
        x, y = spot.farthest()
        return x < self.length / 2 and y < self.width / 2

    def take_side(self, depth: float, width: float, rng: np.random.Generator) -> Spot | None:
        """With its back to a side. On an open side it may stand partly outside the cell."""
        for _ in range(_TRIES):
            number = int(rng.integers(4))
            play = max(self.side(number)[1] - 0.7 * width, 0) / 2
            spot = self.at_side(number, rng.uniform(-0.75 * depth, 0.45), rng.uniform(-play, play), depth, width)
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
