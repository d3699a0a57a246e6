"""Groups of meshes and parametric motors, put together into one scene."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from motorforge.motor.assembly import Motor
from motorforge.parameters import sample
from motorforge.poses import Box, transform_points
from motorforge.scans.classes import MOTOR, ClassSet
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.own.clamped import clamp_around
from motorforge.scenes.own.groups import bounds_of, group_bodies
from motorforge.scenes.own.tables import Group, Jitter, PlacedMotor
from motorforge.scenes.scene import Body, Scene
from motorforge.streams import Streams


class Arrangement:
    """Bodies get their instance ids in the order in which they are added, after those of the clamp `cell`."""

    def __init__(self, classes: ClassSet, cell: Scene | None = None) -> None:
        self.classes = classes
        self.bodies: list[Body] = self._relabelled(cell.bodies, cell.classes) if cell else []
        self.attributes: dict[str, Any] = dict(cell.attributes) if cell else {}
        self._group_poses: list[tuple[str | None, np.ndarray]] = []
        self._motors = int("world_from_motor" in self.attributes)

    def add_group(self, group: Group, rng: np.random.Generator) -> None:
        bodies, pose = group_bodies(group, self.classes), group.pose()
        pivot = np.array(group.pivot) / 1000 if group.pivot else bounds_of(bodies).mean(axis=0)
        self._place(group, sample(Jitter, group.jitter, rng).about(transform_points(pose, pivot)) @ pose)

    def clamp(self, group: Group, parameters: ClampParameters, streams: Streams) -> None:
        product = [body.transformed(group.pose()) for body in group_bodies(group, self.classes)]
        motion, clamp = clamp_around(product, self.classes, parameters, streams)
        self._place(group, motion @ group.pose())
        self.bodies += clamp

    def add_motor(self, motor: Motor, placed: PlacedMotor, rng: np.random.Generator) -> None:
        """Its jitter turns it about its origin: on the shaft, at the pot's mouth."""
        pose = (dict(self._group_poses)[placed.group] if placed.group else np.eye(4)) @ placed.pose()
        pose = sample(Jitter, placed.jitter, rng).about(pose[:3, 3]) @ pose
        self.bodies += self._relabelled((body.transformed(pose) for body in motor.bodies()), MOTOR)
        self._motors += 1
        name = "motor" if self._motors == 1 else f"motor_{self._motors}"
        self.attributes |= {f"world_from_{name}": pose, f"{name}_parameters": motor.parameters.model_dump_json()}

    def product_bounds(self) -> np.ndarray:
        """Of everything that is not of class 0, or of everything if that leaves nothing."""
        return bounds_of([body for body in self.bodies if body.label] or self.bodies)

    def scene(self, crop: Box | None) -> Scene:
        attributes = self.attributes | {"instance_names": {n: body.name for n, body in enumerate(self.bodies)}}
        if self._group_poses:
            attributes["world_from_groups"] = np.array([pose for _, pose in self._group_poses])
        return Scene(tuple(self.bodies), self.classes, crop, attributes)

    def _place(self, group: Group, pose: np.ndarray) -> None:
        self.bodies += [body.transformed(pose) for body in group_bodies(group, self.classes)]
        self._group_poses.append((group.name, pose))

    def _relabelled(self, bodies: Iterable[Body], theirs: ClassSet) -> list[Body]:
        """From their class ids to ours, by name."""
        return [replace(body, label=body.label and self.classes.id_of(theirs.names[body.label])) for body in bodies]
