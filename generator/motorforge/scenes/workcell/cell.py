"""The whole workcell scene."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from motorforge.mesh import join
from motorforge.scans.classes import WORKCELL
from motorforge.scans.scan import Scan
from motorforge.scenes.distance import mesh_distance
from motorforge.scenes.scene import Body, Scene
from motorforge.scenes.workcell.actors import END, Moment
from motorforge.scenes.workcell.floor_plan import FloorPlan
from motorforge.scenes.workcell.layout import Layout
from motorforge.scenes.workcell.parameters import WorkcellParameters
from motorforge.scenes.workcell.room import crop_box, room_bodies
from motorforge.scenes.workcell.surfaces import body
from motorforge.streams import Streams


def workcell_scene(parameters: WorkcellParameters, streams: Streams, moment: Moment = END, crop: bool = True) -> Scene:
    """The same `streams` give the same bodies in the same order at every moment of a sequence."""
    room = parameters.room
    plan = FloorPlan(room.length, room.width)
    bodies = room_bodies(room, plan, streams("room"))
    layout, rng = Layout(parameters, plan, moment.duration, streams), streams("surfaces")
    bodies += [item.at(moment) for item in layout.rigid]
    for class_name, finish, actors in (("robot", "casing", layout.arms), ("human", "cloth", layout.workers)):
        for number, actor in enumerate(actors, start=1):
            bodies.append(body(f"{class_name}_{number}", [actor.mesh(moment)], class_name, finish, rng))
    attributes: dict[str, Any] = {
        "human_robot_distance": human_robot_distance(bodies),
        "floor_band": room.floor_band,
        "workcell_parameters": parameters.model_dump_json(),
    }
    return Scene(tuple(bodies), WORKCELL, crop_box(room) if crop else None, attributes)


def human_robot_distance(bodies: Sequence[Body]) -> float:
    """Between the nearest surfaces of any person and any robot, seen or not. Infinite if either is missing."""
    humans, robots = ([b.mesh for b in bodies if b.label == WORKCELL.id_of(name)] for name in ("human", "robot"))
    return mesh_distance(join(humans), join(robots)) if humans and robots else float("inf")


def with_floor_band(scan: Scan) -> Scan:
    """Label as floor whatever lies in the scene's floor band. Instances still name the true body."""
    if not (band := scan.attributes.get("floor_band")):
        return scan
    floor = scan.labels.dtype.type(WORKCELL.id_of("floor"))
    return replace(scan, labels=np.where(scan.points[:, 2] < band, floor, scan.labels))
