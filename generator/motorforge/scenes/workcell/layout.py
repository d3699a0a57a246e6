"""A random arrangement of a workcell's contents. What matters most takes its floor first."""

from typing import NamedTuple, TypeVar

import numpy as np

from motorforge.mesh import Mesh
from motorforge.poses import rotation, transform_points, translation
from motorforge.scenes.workcell import agv, furniture
from motorforge.scenes.workcell.actors import END, Arm, Rigid, Worker
from motorforge.scenes.workcell.cobot import Cobot
from motorforge.scenes.workcell.encounter import stage_encounter
from motorforge.scenes.workcell.floor_plan import FloorPlan, Spot
from motorforge.scenes.workcell.parameters import Load, Mount, WorkcellParameters
from motorforge.scenes.workcell.person import POSTURES, Person
from motorforge.scenes.workcell.surfaces import body
from motorforge.streams import Streams

_MOUNTS: dict[Mount, int] = {"line": 6, "bench": 2, "trolley": 5, "agv": 1}
Choice = TypeVar("Choice", bound=str)


class Top(NamedTuple):
    """A surface that things stand on."""

    name: str
    class_name: str
    spot: Spot
    height: float


class Layout:
    def __init__(self, parameters: WorkcellParameters, plan: FloorPlan, duration: float, streams: Streams) -> None:
        self.parameters, self.plan, self.duration = parameters, plan, duration
        self.rigid: list[Rigid] = []
        self.arms: list[Arm] = []
        self.workers: list[Worker] = []
        self.tops: list[Top] = []

        rng = streams("lines")
        for _ in range(parameters.furniture.assembly_lines):
            self._add_line(rng)
        rng = streams("robots")
        for _ in range(parameters.robots.count):
            self._add_robot(rng)
        self._add_people(streams("people"))
        rng = streams("agvs")
        for _ in range(parameters.agvs.count):
            self._add_agv(_pick(parameters.agvs.load, agv.LOADS, rng), rng)
        rng = streams("tables")
        for _ in range(parameters.furniture.tables):
            self._add_table(rng)
        rng = streams("terminals")
        for _ in range(parameters.furniture.terminals):
            self._add_terminal(rng)
        rng = streams("clutter")
        for _ in range(parameters.furniture.clutter):
            self._add_clutter(rng)
        self._add_stations(streams("stations"))

    def _add(
        self, kind: str, meshes: list[Mesh], class_name: str, spot: Spot, rng: np.random.Generator, finish: str = ""
    ) -> str:
        name = f"{kind}_{1 + sum(item.body.name.rpartition('_')[0] == kind for item in self.rigid)}"
        self.rigid.append(Rigid(body(name, meshes, class_name, finish or "equipment", rng), spot))
        return name

    def _take(self, depth: float, width: float, side_share: float, rng: np.random.Generator) -> Spot | None:
        take = self.plan.take_side if rng.random() < side_share else self.plan.take_anywhere
        return take(depth, width, rng)

    def _add_line(self, rng: np.random.Generator) -> Top | None:
        depth, width, height = rng.uniform((0.6, 1.6, 0.75), (1.1, 3.6, 1.05)).tolist()
        if spot := self._take(depth, width, 0.9, rng):
            meshes = furniture.assembly_line(depth, width, height, rng)
            name = self._add("assembly_line", meshes, "assembly_line", spot, rng)
            self.tops.append(Top(name, "assembly_line", spot, height))
        return self.tops[-1] if spot else None

    def _add_table(self, rng: np.random.Generator) -> Top | None:
        depth, width, height = rng.uniform((0.55, 0.7, 0.68), (0.9, 1.7, 1.15)).tolist()
        if spot := self._take(depth, width, 0.7, rng):
            name = self._add("table", furniture.table(depth, width, height, rng), "table", spot, rng)
            self.tops.append(Top(name, "other", spot, height))
        return self.tops[-1] if spot else None

    def _add_trolley(self, rng: np.random.Generator) -> Top | None:
        depth, width, height = rng.uniform((0.38, 0.5, 0.6), (0.65, 0.95, 1.0)).tolist()
        if spot := self._take(depth, width, 0.3, rng):
            name = self._add("trolley", furniture.trolley(depth, width, height, rng), "other", spot, rng)
            return Top(name, "other", spot, height)
        return None

    def _add_agv(self, load: Load, rng: np.random.Generator, pedestal: float = 0.0) -> Top | None:
        length, width, deck = agv.agv_size(rng)
        travel = self.parameters.agvs.speed * self.duration
        spot = self.plan.take_anywhere(length + 0.1, width + 0.2, rng, travel, overhang=0.2)
        if spot is None:
            return None
        name = self._add("agv", agv.chassis(length, width, deck, rng), "agv", spot, rng)
        carried = agv.cargo(load, length, width, deck, rng)
        if pedestal:
            carried.append(furniture.slab(0, 0, 0.8 * length, 0.85 * width, deck, deck + pedestal))
        if carried:
            self._add("agv_load", carried, "agv", spot, rng, "casing")
        return Top(name, "agv", Spot(spot.x, spot.y, spot.heading, 0.8 * length, 0.4, spot.travel), deck + pedestal)

    def _add_terminal(self, rng: np.random.Generator) -> None:
        depth, width, height = rng.uniform((0.3, 0.35, 1.1), (0.7, 0.8, 1.8)).tolist()
        if spot := self._take(depth, width, 0.85, rng):
            self._add("terminal", furniture.terminal(depth, width, height, rng), "other", spot, rng)

    def _add_clutter(self, rng: np.random.Generator) -> None:
        kind = str(rng.choice(list(furniture.CLUTTER)))
        build, least, most = furniture.CLUTTER[kind]
        depth, width, height = rng.uniform(least, most).tolist()
        if spot := self._take(depth, width, 0.8, rng):
            self._add(kind, build(depth, width, height, rng), "other", spot, rng)

    def _mount(self, mount: Mount, rng: np.random.Generator) -> Top | None:
        lines = [top for top in self.tops if top.class_name == "assembly_line"]
        if mount == "line" and lines:
            return lines[rng.integers(len(lines))]
        if mount == "line" and self.parameters.robots.mount == "line":
            return self._add_line(rng)
        if mount == "agv":
            return self._add_agv("none", rng, pedestal=rng.uniform(0.25, 0.5))
        return self._add_trolley(rng) if mount == "trolley" else self._add_table(rng)

    def _add_robot(self, rng: np.random.Generator) -> None:
        """Turned so that it stays inside the cell and clear of the other arms."""
        top = self._mount(_pick(self.parameters.robots.mount, _MOUNTS, rng), rng)
        if top is None:
            return
        cobot, others = Cobot.sample(self.parameters.robots, rng), self._joints()
        inside = np.array([self.plan.length, self.plan.width]) / 2 - 0.2
        for _ in range(30):
            x, y = rng.uniform(-0.5, 0.5, 2) * (top.spot.depth - 0.2, top.spot.width - 0.15)
            arm = Arm(cobot, top.spot, translation(x, y, top.height) @ rotation(z=rng.uniform(0, 360)))
            joints = np.array([link.end for link in arm.links()])
            if (abs(joints[:, :2]) < inside).all() and (np.linalg.norm(joints[:, None] - others, axis=2) > 0.4).all():
                self.arms.append(arm)
                return

    def _joints(self) -> np.ndarray:
        """Points along every arm."""
        links = [link for arm in self.arms for link in arm.links()]
        return np.reshape([(link.end, (link.start + link.end) / 2) for link in links], (-1, 3))

    def _add_people(self, rng: np.random.Generator) -> None:
        people = self.parameters.people
        staged = people.count and self.arms and people.encounter != "none"
        if staged and (worker := stage_encounter(people, self.arms, self.plan, rng)):
            self.workers.append(worker)
        for arm in self.arms:
            ends = transform_points(np.linalg.inv(arm.spot.pose()), [link.end for link in arm.links()])
            low, high = ends.min(axis=0), ends.max(axis=0)
            (x, y, _), (depth, width, _) = transform_points(arm.spot.pose(), (low + high) / 2), high - low + 0.15
            self.plan.taken.append(Spot(x, y, arm.spot.heading, depth, width, arm.spot.travel))
        for _ in range(people.count - len(self.workers)):
            person = Person.sample(people, _pick(people.posture, POSTURES, rng), rng)
            travel = people.speed * self.duration if person.posture == "walk" else 0.0
            if spot := self.plan.take_anywhere(*person.footprint, rng, travel, person.overhang):
                self.workers.append(Worker(person, spot))

    def _add_stations(self, rng: np.random.Generator) -> None:
        """Fill the lines and tables, wherever no robot or reaching hand is in the way."""
        reaching = [worker.mesh(END).vertices for worker in self.workers if worker.goal is not None]
        occupied = np.concatenate([self._joints(), *reaching])
        for top in self.tops:
            local = transform_points(np.linalg.inv(top.spot.pose()), occupied)
            for _ in range(rng.poisson(top.spot.width * (3.5 if top.class_name == "assembly_line" else 1.6))):
                x, y = rng.uniform(-0.5, 0.5, 2) * (top.spot.depth - 0.25, top.spot.width - 0.3)
                mesh = furniture.station(rng).transformed(translation(x, y, top.height))
                low, high = mesh.bounds()
                if not ((local > low - 0.07) & (local < high + 0.07)).all(axis=1).any():
                    self._add(f"{top.name}_item", [mesh], top.class_name, top.spot, rng)


def _pick(rule: str, weights: dict[Choice, int], rng: np.random.Generator) -> Choice:
    choices = [choice for choice, weight in weights.items() for _ in range(weight)]
    drawn = choices[rng.integers(len(choices))]
    return next((choice for choice in choices if choice == rule), drawn)
