"""The user's product in the parametric clamp."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motorforge.errors import UserError
from motorforge.mesh import Mesh, join
from motorforge.poses import scaling, translation
from motorforge.scans.classes import ClassSet
from motorforge.scenes.clamp.cell import clamp_bodies
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.own.groups import bounds_of
from motorforge.scenes.scene import Body
from motorforge.streams import Streams

_ROOM_BELOW = 0.025
"""Metres under the jaws' axis that are always free."""
_JAWS_BELOW_TOP = 20
"""Millimetres under the product's top from which the jaws' height counts, so that they hide little of it."""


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
    placed = [body.transformed(parameters.placement.pose()) for body in outline]
    clamp = clamp_bodies(placed, bounds_of(outline)[1, 2] - _JAWS_BELOW_TOP, parameters, streams)
    return parameters.placement.pose(per_millimetre=0.001) @ centring, list(clamp)
