"""The user's product in the parametric clamp."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import cast

import numpy as np

from motorforge.errors import UserError
from motorforge.mesh import Mesh, join
from motorforge.motor.assembly import Motor
from motorforge.poses import scaling, translation
from motorforge.scans.classes import ClassSet
from motorforge.scenes.clamp.cell import clamp_scene
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.crop import Crop
from motorforge.scenes.own.groups import bounds_of
from motorforge.scenes.scene import Body
from motorforge.streams import Streams

_ROOM_BELOW = 0.025
"""Metres under the jaws' axis that are always free."""


def clamp_around(
    product: Sequence[Body], classes: ClassSet, parameters: ClampParameters, streams: Streams
) -> tuple[np.ndarray, list[Body]]:
    """How the product is moved into the jaws, and the clamp with its surroundings.

    The jaws close along x on the parts of the class `pole_pot`, or else on the product's rear half in y.
    """
    if parameters.jaws.empty:
        raise UserError("clamp.jaws.empty would leave the clamped group out. Remove one of the two.")
    pot = [body for body in product if classes.names[body.label] == "pole_pot"]
    head = [body for body in product if classes.names[body.label] not in ("pole_pot", "armature", "magnet")]
    bounds, held = bounds_of(product), bounds_of(pot or product)
    x, y, z = held.mean(axis=0)
    if pot and head:
        y = held[1, 1]
    else:
        # The jaws keep clear of the head, so a flat one at half length tells them where to stop.
        mark = np.array([(x, y, z), (x, bounds[1, 1], z), (x, y, z)])
        pot, head = list(product), [replace(product[0], mesh=Mesh(mark, np.array([[0, 1, 2]], np.int32)))]
    centring = translation(-x, -y, -min(z, bounds[0, 2] + _ROOM_BELOW))
    shapes = {"pole_pot": pot, "gear_container": head}
    outline = [
        replace(bodies[0], name=name, mesh=join([body.mesh for body in bodies]), screw=None).transformed(
            scaling(1000, 1000, 1000) @ centring
        )
        for name, bodies in shapes.items()
    ]
    scene = clamp_scene(cast(Motor, _Outline(outline)), parameters, Crop(), streams)
    return scene.attributes["world_from_motor"] @ centring, list(scene.bodies[len(outline) :])


@dataclass(frozen=True)
class _Outline:
    """As much of a `Motor` as the clamp asks for."""

    parts: list[Body]
    parameters = Crop()

    @property
    def layout(self) -> SimpleNamespace:
        return SimpleNamespace(plate_top=bounds_of(self.parts)[1, 2] - 20)

    def bodies(self, pose: np.ndarray) -> list[Body]:
        return [body.transformed(pose) for body in self.parts]
