"""Six- and seven-axis collaborative arms, standing on z = 0."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from motorforge.jit import kernel
from motorforge.mesh import Mesh
from motorforge.scenes.workcell.limbs import limb
from motorforge.scenes.workcell.parameters import Robots
from motorforge.shapes import rod


class Joint(NamedTuple):
    axis: str
    limits: tuple[float, float]
    """Degrees, from the arm standing straight up."""
    path: tuple[tuple[float, float, float], ...]
    """The steps of the link that follows, in reaches."""
    radius: float
    """Of that link, against the base's."""


# Six axes: three parallel joints, with the links side by side. Seven: twists and bends in turn, in line.
_CHAINS = {
    "six": (
        Joint("z", (-180, 180), ((0, 0, 0.17),), 1.0),
        Joint("y", (-45, 75), ((0, 0.15, 0), (0, 0, 0.47)), 0.9),
        Joint("y", (15, 150), ((0, -0.13, 0), (0, 0, 0.43)), 0.72),
        Joint("y", (-100, 100), ((0, 0.11, 0), (0, 0, 0.11)), 0.62),
        Joint("z", (-180, 180), ((0, 0.08, 0),), 0.62),
        Joint("y", (-180, 180), ((0, 0.04, 0),), 0.55),
    ),
    "seven": (
        Joint("z", (-170, 170), ((0, 0, 0.18), (0, -0.03, 0.2)), 1.05),
        Joint("y", (-50, 75), ((0, 0.06, 0.22),), 1.0),
        Joint("z", (-50, 50), ((0.04, 0, 0.2),), 0.92),
        Joint("y", (20, 150), ((-0.04, -0.06, 0.2),), 0.9),
        Joint("z", (-60, 60), ((0, 0.03, 0.24),), 0.78),
        Joint("y", (-40, 110), ((0.03, 0, 0.11),), 0.78),
        Joint("z", (-170, 170), ((0, 0, 0.04),), 0.6),
    ),
}
_WORKING_SHARE = 0.7
"""Of the arms, that are folded over their work with the tool pointing down."""
_HOSED_SHARE = 0.5
_SWING = 25
"""The most that a joint moves either way in a sequence, in degrees."""


class Link(NamedTuple):
    start: np.ndarray
    end: np.ndarray
    radius: float


@dataclass(frozen=True)
class Cobot:
    chain: tuple[Joint, ...]
    reach: float
    radius: float
    tool: tuple[float, float]
    """Length and width of the gripper."""
    angles: np.ndarray
    """At time 0."""
    swings: np.ndarray
    """Each joint swings this far about its angle."""
    pace: float
    """Of the swing, in radians a second."""
    hose: np.ndarray | None = None
    """From each link's end to a hose that runs along the arm."""
    housings: tuple[tuple[int, float], ...] = ()
    """The link and the half width of each camera, valve block or gripper body."""

    @classmethod
    def sample(cls, robots: Robots, rng: np.random.Generator) -> "Cobot":
        """At random joint angles that keep the arm above what it stands on, all through its swing."""
        chain = _CHAINS[str(rng.choice(list(_CHAINS))) if robots.axes == "any" else robots.axes]
        reach = robots.reach * rng.uniform(0.85, 1.15)
        radius, tool = reach**0.3 * rng.uniform(0.062, 0.12), (rng.uniform(0.06, 0.38), rng.uniform(0.05, 0.2))
        low, high = np.array([joint.limits for joint in chain]).T
        pace, working = robots.joint_speed / _SWING, rng.random() < _WORKING_SHARE
        if working:
            shoulder, elbow = [number for number, joint in enumerate(chain) if joint.axis == "y"][:2]
            low[shoulder], high[shoulder], low[elbow] = -35, 40, 55
        while True:
            swings = rng.uniform(-_SWING, _SWING, len(chain)) * rng.random()
            cobot = cls(chain, reach, radius, tool, rng.uniform(low, high, len(chain)), swings, pace)
            flange, tip, _ = cobot.links()[-1]
            if working and flange[2] - tip[2] < 0.7 * tool[0]:
                continue
            if all(cobot._clears_its_mount(share) for share in (0, -1, 1)):
                return cobot._dressed(rng)

    def links(self, time: float = 0.0) -> list[Link]:
        return self._links(math.sin(self.pace * time)) if time else self._planned_links

    def meshes(self, time: float = 0.0) -> list[Mesh]:
        links = self.links(time)
        foot = limb(np.array([0, 0, 0.005]), np.array([0, 0, 0.05]), 1.35 * self.radius, 1.15 * self.radius, 0.04)
        meshes = [foot, *(limb(start, end, radius, 0.92 * radius, 0.75) for start, end, radius in links)]
        for number, half in self.housings:
            start, end, _ = links[number]
            meshes.append(rod(start + 0.1 * (end - start), start + 0.7 * (end - start), 1.4 * half, 4))
        if self.hose is not None:
            path = np.array([link.end for link in links[:-2]]) + self.hose
            meshes += [limb(start, end, 0.025, 0.025) for start, end in itertools.pairwise(path[::2])]
        return meshes

    def _dressed(self, rng: np.random.Generator) -> "Cobot":
        count = len(self._planned_links)
        hose = rng.normal(0, 0.06, 3) + rng.normal(0, 0.04, (count - 2, 3))
        numbers = rng.choice([count - 1, count - 1, count - 1, *range(2, count - 3)], rng.integers(3)).tolist()
        housings = tuple((number, rng.uniform(0.05, 0.11)) for number in numbers)
        return replace(self, hose=hose if rng.random() < _HOSED_SHARE else None, housings=housings)

    @cached_property
    def _planned_links(self) -> list[Link]:
        return self._links(0)

    def _clears_its_mount(self, share: float) -> bool:
        return all(link.end[2] > link.radius for link in (self._links(share) if share else self._planned_links))

    def _links(self, share: float) -> list[Link]:
        axes, flange, links = np.eye(3), np.array([0, 0, 0.05]), []
        for joint, angle in zip(self.chain, self.angles + share * self.swings, strict=True):
            axes = axes @ _turn(joint.axis == "z", angle)
            for step in joint.path:
                links.append(Link(flange, flange := flange + axes @ step * self.reach, joint.radius * self.radius))
        length, width = self.tool
        out, across = axes[:, "xyz".index(self.chain[-1].axis)], axes[:, 0] * width / 2
        palm = flange + out * length / 2
        return [
            *links,
            Link(palm - across, palm + across, 0.04),
            Link(flange, flange + out * length, 0.48 * self.radius),
        ]


@kernel
def _turn(about_z: bool, degrees: float) -> np.ndarray:
    """Or else about y. Finding a valid pose takes hundreds of these, at which `rotation` is too slow."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    if about_z:
        return np.array(((cos, -sin, 0.0), (sin, cos, 0.0), (0.0, 0.0, 1.0)))
    return np.array(((cos, 0.0, sin), (0.0, 1.0, 0.0), (-sin, 0.0, cos)))
