"""Where everything is. The parts share these figures, which is why they fit; what cannot fit is refused here.

Motor frame, in millimetres and before mirroring: the shaft runs along y with the pot below 0, the gears lie towards
+x and the cover faces +z. The pot's frame is that frame turned about y by `head_turn`, with the flats facing x.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motorforge.errors import UserError
from motorforge.motor.parameters import MotorParameters
from motorforge.motor.screws import ScrewStandard
from motorforge.poses import rotation
from motorforge.solids import polar

GAP = 0.02
"""Between faces that touch, so that rounding never makes them overlap."""
CLEARANCE = 0.5
"""Around anything that turns."""
WHEEL_WIDTH = 8.0
SHAFT_RADIUS = 2.0
COLLAR_STEP = 0.8
"""How far the container's collar stands proud of the pot."""
ADDENDUM, DEDENDUM = 0.85, 1.15
"""In modules. Stub teeth let a nine-tooth pinion turn without undercut."""
_FEWEST_TEETH = 9
_THICKEST_WORM = 6.5


class ImpossibleMotor(UserError):
    """Parameters that are valid one by one but cannot be built together."""

    def __init__(self, reason: str, *parameters: str) -> None:
        super().__init__(reason, *parameters)
        self.reason, self.parameters = reason, parameters

    def __str__(self) -> str:
        return f"{self.reason}: change {' or '.join(self.parameters)}."


@dataclass(frozen=True)
class Case:
    """The round housing of one gear."""

    centre: np.ndarray
    radius: float
    bottom: float


@dataclass(frozen=True)
class Teeth:
    count: int
    module: float

    @property
    def radius(self) -> float:
        return self.count * self.module / 2

    @property
    def tip(self) -> float:
        return self.radius + ADDENDUM * self.module

    @property
    def root(self) -> float:
        return self.radius - DEDENDUM * self.module


@dataclass(frozen=True)
class Boss:
    """A boss beside a gear case."""

    centre: np.ndarray
    case: Case
    depth: float
    """Of its hole."""


def _require(condition: bool, reason: str, *parameters: str) -> None:
    if not condition:
        raise ImpossibleMotor(reason, *parameters)


def _container(*names: str) -> list[str]:
    return [f"gear_container.{name}" for name in names]


class Layout:
    def __init__(self, motor: MotorParameters) -> None:
        self.motor = motor
        case = motor.gear_container
        self.two_gears = motor.family.startswith("A")
        self.screw = ScrewStandard(motor.screws.size, motor.screws.head)
        self.boss_radius = max(motor.screws.boss_diameter / 2, self.screw.major_radius + 1.2)

        bottom = -(WHEEL_WIDTH / 2 + CLEARANCE + case.wall)
        self.rim = bottom + (case.lower_depth if self.two_gears else case.single_depth)
        """z of the face between container and cover."""
        self.plate_top = self.rim + motor.cover.thickness
        self.seat = max(self.plate_top - motor.screws.sink, self.rim + 0.8)
        """z of the cover screws' undersides."""
        self.lower = Case(np.array([case.lower_offset, case.lower_height]), case.lower_diameter / 2, bottom)
        upper_centre = np.array([case.upper_offset, case.upper_height])
        self.upper = Case(upper_centre, case.upper_diameter / 2, self.rim - case.upper_depth)
        self.cases = [self.lower, self.upper] if self.two_gears else [self.lower]
        self.output = self.cases[-1]

        self._fit_pot()
        self._fit_worm()
        if self.two_gears:
            self._fit_second_stage()
        self._fit_hub()
        self.eyes = [] if self.two_gears else self._place_eyes()
        self.bosses: list[Boss] = []
        self._place_screws()

    def rng(self, part: int) -> np.random.Generator:
        """Each part has its own details, so editing one leaves the others alone."""
        return np.random.default_rng([self.motor.detail_seed, part])

    def _fit_pot(self) -> None:
        pot, case = self.motor.pole_pot, self.motor.gear_container
        reason = "The pot is wider over its flats than its diameter"
        _require(pot.across_flats <= pot.diameter, reason, "pole_pot.across_flats", "pole_pot.diameter")
        reason = "The bearing boss is wider than the pot's end"
        fits = pot.boss_diameter + 2 * pot.end_radius < pot.across_flats - 1
        _require(fits, reason, "pole_pot.boss_diameter", "pole_pot.end_radius", "pole_pot.across_flats")
        names = _container("collar_length", "lower_height", "lower_diameter")
        _require(case.collar_length + 0.3 < case.lower_height - self.lower.radius, "The gear cuts the collar", *names)
        self.motor_from_pot = rotation(y=self.motor.head_turn)
        x = max(pot.across_flats / 2 - self.boss_radius, self.boss_radius + 2)
        z = math.sqrt((pot.diameter / 2 + self.screw.head_radius + 0.5) ** 2 - x**2)
        self.side_screws = np.array([(-x, z), (x, -z)])
        """(x, z) in the pot's frame."""

    def _fit_worm(self) -> None:
        case, module = self.motor.gear_container, self.motor.internals.worm_module
        thinnest_worm = SHAFT_RADIUS + DEDENDUM * module
        room = min(self.lower.radius - case.wall - CLEARANCE - ADDENDUM * module, case.lower_offset - thinnest_worm)
        self.wheel = Teeth(int(2 * room / module), module)
        self.worm_radius = case.lower_offset - self.wheel.radius
        names = [*_container("lower_offset", "lower_diameter"), "internals.worm_module"]
        _require(self.worm_radius <= _THICKEST_WORM, "The lower gear does not reach the worm", *names)
        _require(self.wheel.count >= 18, "The lower gear has too few teeth", *names)
        self.tunnel_radius = self.worm_radius + ADDENDUM * module + CLEARANCE
        self.shaft_end = case.lower_height + 15
        names = _container("lower_depth" if self.two_gears else "single_depth", "lower_offset", "lower_diameter")
        _require(self.tunnel_radius + 1 < self.rim, "The worm breaks through the rim", *names)

    def _fit_second_stage(self) -> None:
        case, wanted = self.motor.gear_container, self.motor.internals.gear_module
        distance = math.dist(self.upper.centre, self.lower.centre)
        total = max(round(2 * distance / wanted), 1)
        module = 2 * distance / total or wanted
        room = self.upper.radius - case.wall - CLEARANCE - ADDENDUM * module
        self.gear = Teeth(min(int(2 * room / module), total - _FEWEST_TEETH), module)
        self.pinion = Teeth(total - self.gear.count, module)
        names = _container("upper_height", "lower_height", "upper_diameter")
        _require(self.gear.radius > max(0.8 * room, 12), "The gear axes are too close for this case", *names)
        _require(self.pinion.tip < 0.8 * self.wheel.root, "The gear axes are too far apart to mesh", *names)
        clear_of_collar = case.collar_length + 0.3 < case.upper_height - self.upper.radius
        _require(clear_of_collar, "The upper gear cuts the collar", *names)
        self.gear_bottom = max(self.upper.bottom + case.wall, WHEEL_WIDTH / 2, self.tunnel_radius) + CLEARANCE
        names = _container("lower_depth", "upper_depth")
        _require(self.rim - self.gear_bottom > 5, "There is no room for the upper gear", *names)
        _require(self.upper.bottom > self.lower.bottom + 1, "The upper case is deeper than the lower", *names)

    def _fit_hub(self) -> None:
        cover = self.motor.cover
        _require(cover.bore + 2 <= cover.hub_diameter, "The bore leaves no hub", "cover.bore", "cover.hub_diameter")
        diameter = _container("upper_diameter" if self.two_gears else "lower_diameter")
        output_teeth = self.gear if self.two_gears else self.wheel
        fits = cover.hub_diameter / 2 + 3 < self.output.radius and cover.bore / 2 + 2.5 < output_teeth.root
        _require(fits, "The hub is too wide for its gear", "cover.hub_diameter", "cover.bore", *diameter)
        if self.motor.family in ("A1", "A2"):
            names = ["cover.arm.eye_bore", "cover.arm.eye_diameter"]
            _require(cover.arm.eye_bore + 2 <= cover.arm.eye_diameter, "The bore leaves no eye", *names)
        if self.motor.family == "A2":
            names = ["cover.arm.eye_spacing", "cover.arm.eye_diameter"]
            _require(cover.arm.eye_diameter + 1 <= cover.arm.eye_spacing, "The sleeves touch", *names)

    def _place_eyes(self) -> list[np.ndarray]:
        case = self.motor.gear_container
        radius = case.eye_diameter / 2
        names = _container("eye_1_height", "eye_diameter", "collar_length")
        _require(case.eye_1_height - radius > case.collar_length + 0.3, "A mounting eye cuts the collar", *names)
        pot_side = max(self.motor.pole_pot.diameter / 2, case.lattice_width)
        clear = self.lower.radius + radius + 4
        beside = math.sqrt(max(clear**2 - (case.eye_2_height - case.lower_height) ** 2, 10**2))
        return [
            np.array([-pot_side - radius - 2.5, case.eye_1_height]),
            np.array([case.lower_offset + beside, case.eye_2_height]),
        ]

    def _place_screws(self) -> None:
        screws = self.motor.screws
        slots = [(self.lower, f"lower_angle_{n + 1}") for n in range(2 if self.two_gears else screws.lower_count)]
        slots += [(self.upper, f"upper_angle_{n + 1}") for n in range(screws.upper_count if self.two_gears else 0)]
        for case, name in slots:
            boss = self._boss(case, getattr(screws, name))
            obstacle = self._obstacle(boss, self.bosses)
            _require(not obstacle, f"A cover screw runs into {obstacle}", f"screws.{name}", "screws.size")
            self.bosses.append(boss)

    @cached_property
    def empty_bosses(self) -> list[Boss]:
        rng = self.rng(0)
        spares: list[Boss] = []
        for angle in rng.uniform(0, 360, 12 if self.motor.gear_container.empty_bosses else 0):
            boss = self._boss(self.cases[rng.integers(len(self.cases))], angle)
            if not self._obstacle(boss, self.bosses + spares):
                spares.append(boss)
        return spares[: self.motor.gear_container.empty_bosses]

    def _boss(self, case: Case, angle: float) -> Boss:
        distance = case.radius + max(self.screw.head_radius - 1.5, self.screw.major_radius + 0.3)
        distance += self.motor.screws.standoff
        while True:
            centre = case.centre + polar(distance, angle)
            over_worm = abs(centre[0]) < self.tunnel_radius + self.screw.major_radius + 0.5
            over_worm &= centre[1] < self.shaft_end + self.screw.major_radius + 1
            depth = self.rim - (self.tunnel_radius if over_worm else case.bottom) - 0.8
            if depth >= 4:
                return Boss(centre, case, depth)
            distance += 1  # A shallow case has no room over the worm, so the boss moves on past it.

    def _obstacle(self, boss: Boss, others: list[Boss]) -> str:
        room = max(self.boss_radius, self.screw.head_radius) + 0.5
        eye_room = room + self.motor.gear_container.eye_diameter / 2
        if boss.centre[1] - room - 1.5 < self.motor.gear_container.collar_length:
            return "the collar"
        if any(math.dist(boss.centre, case.centre) < case.radius + self.screw.major_radius for case in self.cases):
            return "the other gear"
        if any(math.dist(boss.centre, other.centre) < 2 * room + 2 for other in others):
            return "another screw"
        return "a mounting eye" if any(math.dist(boss.centre, eye) < eye_room for eye in self.eyes) else ""
