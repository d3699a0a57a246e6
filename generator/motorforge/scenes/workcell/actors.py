"""What moves. The layout and any encounter are planned for the end of a sequence."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from motorforge.mesh import Mesh, join
from motorforge.poses import transform_points
from motorforge.scenes.scene import Body
from motorforge.scenes.workcell.cobot import Cobot, Link
from motorforge.scenes.workcell.floor_plan import Spot
from motorforge.scenes.workcell.person import Person


class Moment(NamedTuple):
    time: float = 0.0
    """Seconds from the sequence's start."""
    duration: float = 0.0

    @property
    def progress(self) -> float:
        return self.time / self.duration if self.duration else 1.0


END = Moment()


@dataclass(frozen=True)
class Rigid:
    """Keeps its shape, and rides along with its spot."""

    body: Body
    spot: Spot

    def at(self, moment: Moment) -> Body:
        return self.body.transformed(self.spot.pose(moment.progress))


@dataclass(frozen=True)
class Arm:
    cobot: Cobot
    spot: Spot
    spot_from_base: np.ndarray

    def links(self) -> list[Link]:
        """In the world, at the end."""
        pose = self.spot.pose() @ self.spot_from_base
        starts, ends, radii = zip(*self.cobot.links(), strict=True)
        return list(map(Link, transform_points(pose, starts), transform_points(pose, ends), radii))

    def mesh(self, moment: Moment) -> Mesh:
        pose = self.spot.pose(moment.progress) @ self.spot_from_base
        return join(self.cobot.meshes(moment.time - moment.duration)).transformed(pose)


@dataclass(frozen=True)
class Worker:
    person: Person
    spot: Spot
    goal: np.ndarray | None = None
    """Where the right hand arrives at the end, in the spot's frame."""

    def mesh(self, moment: Moment) -> Mesh:
        hand = None
        if self.goal is not None:
            chest = self.person.shoulder(1) + np.array([0.15, 0, -0.15])
            hand = chest + (self.goal - chest) * moment.progress
        return self.person.mesh(self.spot.travel * moment.progress, hand).transformed(self.spot.pose(moment.progress))

    def reaching(self, target: np.ndarray) -> "Worker":
        return replace(self, goal=transform_points(np.linalg.inv(self.spot.pose()), target))
