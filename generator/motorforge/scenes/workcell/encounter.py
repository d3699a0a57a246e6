"""Near misses and contact between a person's hand and a robot."""

import math
from collections.abc import Sequence

import numpy as np

from motorforge.mesh import join
from motorforge.poses import rotation
from motorforge.scenes.distance import mesh_distance
from motorforge.scenes.workcell.actors import END, Arm, Worker
from motorforge.scenes.workcell.floor_plan import FloorPlan, Spot
from motorforge.scenes.workcell.parameters import People
from motorforge.scenes.workcell.person import HAND_RADIUS, Person

_TRIES = 400


def stage_encounter(people: People, arms: Sequence[Arm], plan: FloorPlan, rng: np.random.Generator) -> Worker | None:
    """A person on free floor whose hand ends at a robot. None if no robot can be reached."""
    links = [link for arm in arms for link in arm.links()[2:]]
    robots = join([arm.mesh(END) for arm in arms])
    touches = people.encounter == "contact"
    for _ in range(_TRIES):
        person = Person.sample(people, "reach" if people.posture in ("any", "lie") else people.posture, rng)
        link, heading = links[rng.integers(len(links))], rng.uniform(0, 360)
        turn = rotation(z=heading)[:3, :3]
        standoff = link.radius if touches else link.radius + HAND_RADIUS * person.height + people.gap * rng.random()
        target, shoulder = link.end - turn[:, 0] * standoff, person.shoulder(1)
        level_reach = person.arm_length**2 - (target[2] - shoulder[2]) ** 2
        if level_reach < 0.3**2:
            continue
        x, y, _ = target - turn @ (shoulder + np.array([math.sqrt(level_reach) * rng.uniform(0.75, 1), 0, 0]))
        spot = Spot(x, y, heading, *person.footprint)
        if plan.is_inside(spot) and plan.is_free(spot):
            worker = Worker(person, spot).reaching(target)
            distance = mesh_distance(worker.mesh(END), robots)
            if distance == 0 if touches else 0 < distance <= people.gap:
                plan.taken.append(spot)
                return worker
    return None
