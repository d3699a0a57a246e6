"""The whole workcell scene."""

import math
from dataclasses import replace

import numpy as np

from motorforge.mesh import join
from motorforge.scans.classes import WORKCELL
from motorforge.scans.scan import Scan
from motorforge.scenes.distance import mesh_distance
from motorforge.scenes.scene import Scene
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
    bodies += [body(f"robot_{n}", [arm.mesh(moment)], "robot", "casing", rng) for n, arm in enumerate(layout.arms, 1)]
    bodies += [body(f"human_{n}", [one.mesh(moment)], "human", "cloth", rng) for n, one in enumerate(layout.workers, 1)]
    attributes = {"floor_band": room.floor_band, "workcell_parameters": parameters.model_dump_json()}
    return with_distance(Scene(tuple(bodies), WORKCELL, crop_box(room) if crop else None, attributes))


def with_distance(scene: Scene) -> Scene:
    """Store the gap between the nearest person and robot, seen or not. It is infinite if either is missing."""
    if not WORKCELL.is_start_of(scene.classes):
        return scene
    humans, robots = ([b.mesh for b in scene.bodies if b.label == WORKCELL.id_of(name)] for name in ("human", "robot"))
    distance = mesh_distance(join(humans), join(robots)) if humans and robots else math.inf
    return replace(scene, attributes=scene.attributes | {"human_robot_distance": distance})


def with_floor_band(scan: Scan) -> Scan:
    """Label as floor whatever lies in the scene's floor band. Instances still name the true body."""
    if not (band := scan.attributes.get("floor_band")):
        return scan
    floor = scan.labels.dtype.type(WORKCELL.id_of("floor"))
    return replace(scan, labels=np.where(scan.points[:, 2] < band, floor, scan.labels))
