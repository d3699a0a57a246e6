"""The clamp itself. Jaws, fingers and pads each advance until they touch the motor as it lies."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from motorforge.mesh import Mesh
from motorforge.scenes.clamp.bolts import bolt_head
from motorforge.scenes.clamp.contact import extent
from motorforge.scenes.clamp.parameters import Jaws
from motorforge.scenes.scene import Body
from motorforge.shapes import box, loft

_FAR = 1e4
_TOUCH = 0.01
_LEAST_GRIP = 14
"""Millimetres of the pot that the jaws hold, even if they must stay low to pass under the cover's arm."""


class Grip:
    def __init__(self, jaws: Jaws, motor: Sequence[Body], cover_height: float, floor: float) -> None:
        """`motor` lies in place; `floor` is the height that the clamp stands on."""
        self.jaws, self.floor = jaws, floor
        outside = {body.name: body.mesh for body in motor if not body.name.startswith(("armature", "magnet"))}
        self.bounds = {name: mesh.bounds() for name, mesh in outside.items()}
        self.triangles = np.concatenate([mesh.vertices[mesh.faces] for mesh in outside.values()])
        pot = self.bounds["pole_pot"]
        self.middle, self.underside = pot.mean(axis=0), min(bounds[0, 2] for bounds in self.bounds.values())
        self.top = max(cover_height + jaws.height, self.middle[2] + 6)

        others = {name: bounds[0, 1] - jaws.gap for name, bounds in self.bounds.items() if name != "pole_pot"}
        barrel_end = outside["pole_pot"].vertices[self._wide(outside["pole_pot"]), 1].min()
        self.front = min(others.values())
        if self.front < barrel_end + _LEAST_GRIP:
            self.front, self.top = barrel_end + _LEAST_GRIP, self.middle[2] + 6
        self.front = min(self.front, barrel_end + jaws.width + 15)
        self.back = self.front - jaws.width
        self.near = self.triangles[self.triangles[:, :, 1].min(axis=1) < self.front + 1]
        self.faces = self._close(self.back, self.front, -_FAR, self.top)

    def _wide(self, pot: Mesh) -> np.ndarray:
        """The pot's vertices that are not on its bearing boss."""
        return np.abs(pot.vertices[:, 2] - self.middle[2]) > 0.3 * np.ptp(pot.vertices[:, 2])

    def _close(self, back: float, front: float, bottom: float, top: float) -> tuple[float, float]:
        """Where plates of this section stop, coming from the left and from the right."""
        left, right = extent(self.near, 0, np.array([-_FAR, back, bottom]), np.array([_FAR, front, top]))
        return min(left - _TOUCH, self.middle[0] - 0.3), max(right + _TOUCH, self.middle[0] + 0.3)

    def _vertical(self, x0: float, y0: float, x1: float, y1: float) -> tuple[float, float]:
        return extent(self.triangles, 2, np.array([x0, y0, -_FAR]), np.array([x1, y1, _FAR]))

    def build(self, rng: np.random.Generator) -> dict[str, list[Mesh]]:
        """Meshes by the name of the part that they make up."""
        if self.jaws.style == "none":
            half, reach = rng.uniform(60, 200), rng.uniform(130, 250)
            return {"tray": [box(-half, -reach, self.floor, half, reach, self.underside - _TOUCH)]}
        parts: dict[str, list[Mesh]] = {"bolts": []}
        setback = rng.uniform(2, 9) if self.jaws.style == "comb" else 0.0
        for name, side, face in (("left_jaw", -1, self.faces[0]), ("right_jaw", 1, self.faces[1])):
            inner, stagger = face + side * setback, rng.uniform(0, 4) * (setback > 0)
            parts[name] = self._jaw(inner, side, self.back - stagger, self.front - stagger, rng)
            spots = rng.uniform((6, self.back + 5), (self.jaws.length - 6, self.front - 9), (self.jaws.bolts, 2))
            parts["bolts"] += [bolt_head((inner + side * x, y, self.top - rng.uniform(0, 1)), rng) for x, y in spots]
            if self.jaws.style == "comb":
                parts[name] += self._fingers(inner, side, rng)
        if self.jaws.style == "strap":
            parts["strap"] = self._strap(rng)
        if self.jaws.pad:
            parts["pad"] = self._pad(rng)
        return parts

    def _jaw(self, inner: float, side: int, back: float, front: float, rng: np.random.Generator) -> list[Mesh]:
        """Two blocks with a seam between them, on a carriage."""
        outer, seam = inner + side * self.jaws.length, inner + side * self.jaws.length * rng.uniform(0.25, 0.8)
        bottom, chamfer = max(self.middle[2] - rng.uniform(18, 40), self.floor + 2), rng.uniform(0.2, 1.2)
        step, inset = rng.choice([0, 0, rng.uniform(0, 1)]), rng.uniform(-12, 6)
        return [
            box(inner, back, bottom, seam, front, self.top, chamfer),
            box(seam, back, bottom, outer, front, self.top - step, chamfer),
            box(inner + side * 10, back + inset, self.floor, outer + side * 8, front - max(inset, 0), bottom + 1, 0.5),
        ]

    def _fingers(self, inner: float, side: int, rng: np.random.Generator) -> list[Mesh]:
        """Each finger is a stack of blades that follow the pot's section, under a rounded back."""
        jaws, meshes = self.jaws, []
        span = jaws.width * jaws.finger_share
        first = self.back + (jaws.width - span) * rng.uniform(0.3, 0.7)
        crest = self.top - rng.uniform(1, 8)
        levels = np.linspace(crest, min(self.middle[2] - 6, crest - 4), 4)
        thickness = jaws.finger_pitch * rng.uniform(0.55, 0.88)
        for back in np.arange(first, first + span - thickness, jaws.finger_pitch):
            front, lift = back + thickness, rng.uniform(-0.4, 0)
            tips = [self._close(back, front, low, high)[side > 0] for high, low in pairwise(levels)]
            meshes += [
                box(inner + side, back, low, tip, front, high)
                for tip, high, low in zip(tips[1:], levels[1:], levels[2:], strict=False)
            ]
            edge, top = min(0.35 * thickness, 0.4 * (crest - levels[1])), crest + lift
            section = [(back, levels[1]), (front, levels[1]), (front, top - edge), (front - edge, top)]
            section += [(back + edge, top), (back, top - edge)]
            meshes.append(loft(np.array([[(x, y, z) for y, z in section] for x in sorted((inner + side, tips[0]))])))
        return meshes

    def _strap(self, rng: np.random.Generator) -> list[Mesh]:
        """A bar that is bolted down across the pot."""
        back = self.front - rng.uniform(0.3, 0.7) * self.jaws.width
        left, right = self.faces[0] - 16, self.faces[1] + 16
        bottom = max(self._vertical(left, back, right, self.front)[1] + _TOUCH, self.top)
        top, y = bottom + rng.uniform(3, 9), (back + self.front) / 2
        posts = [box(x, back + 1, self.top - 1, x + 13, self.front - 1, bottom + 1) for x in (left + 1, right - 14)]
        bolts = [bolt_head((x, y, top), rng) for x in (left + 7, right - 7)]
        return [box(left, back, bottom, right, self.front, top, 0.6), *posts, *bolts]

    def _pad(self, rng: np.random.Generator) -> list[Mesh]:
        low, high = self.bounds["gear_container"]
        x, y = (low[0] + high[0]) / 2, high[1] - 28
        x0, y0, x1, y1 = (
            x - rng.uniform(10, 60),
            y - rng.uniform(5, 20),
            x + rng.uniform(10, 60),
            y + rng.uniform(5, 45),
        )
        top = min(self._vertical(x0, y0, x1, y1)[0], high[2]) - _TOUCH
        return [box(x0, y0, self.floor - 1, x1, y1, top, 1)]
