"""A person of rounded limbs, facing +x. Lengths are in body heights until the mesh is made."""

import math
from dataclasses import dataclass

import numpy as np

from motorforge.mesh import Mesh, join
from motorforge.poses import rotation, scaling, transform_points, translation
from motorforge.scenes.workcell.limbs import bend, limb
from motorforge.scenes.workcell.parameters import People, Posture
from motorforge.shapes import turned

POSTURES: dict[Posture, int] = {"walk": 6, "stand": 5, "reach": 3, "bend": 2, "crouch": 2, "lie": 1}
"""How often each is drawn."""
HAND_RADIUS = 0.022
_ARM_LINK, _LEG_LINK, _ANKLE, _SHOULDER, _STRIDE = 0.205, 0.245, 0.04, 0.285, 0.8
_TRUNK = [(-0.16, 0.06), (0.0, 0.1), (0.35, 0.092), (0.75, 0.107), (0.94, 0.105), (1.06, 0.04)]
# Ranges of the hips' height and of the trunk's lean in degrees.
_STANCES = {
    "stand": ((0.52, 0.53), (-3, 10)),
    "walk": ((0.505, 0.52), (0, 10)),
    "reach": ((0.51, 0.53), (5, 32)),
    "bend": ((0.46, 0.52), (35, 85)),
    "crouch": ((0.17, 0.33), (10, 45)),
    "lie": ((0.5, 0.53), (-3, 3)),
}


@dataclass(frozen=True)
class Person:
    posture: Posture
    height: float
    girth: float
    thickness: float
    """The trunk's depth against its width."""
    hips: float
    lean: float
    twist: float
    phase: float
    feet: np.ndarray
    """(2, 3), left first."""
    hands: np.ndarray
    """(2, 3) from each shoulder."""

    @classmethod
    def sample(cls, people: People, posture: Posture, rng: np.random.Generator) -> "Person":
        hips, lean = (rng.uniform(*limits) for limits in _STANCES[posture])
        mirror = np.array([(1, 1, 1), (1, -1, 1)])
        feet = rng.uniform((-0.05, 0.04, _ANKLE), (0.07, 0.1, _ANKLE), (2, 3)) * mirror
        hanging = rng.uniform((-0.04, 0.01, -0.41), (0.08, 0.05, -0.38), (2, 3))
        working = rng.uniform((0.1, -0.1, -0.25), (0.28, 0.08, -0.05), (2, 3))
        stretched = rng.uniform((0.2, -0.08, -0.2), (0.42, 0.3, 0.25), (2, 3))
        hands = np.where(rng.random((2, 1)) < (0 if posture == "lie" else 0.35), working, hanging)
        if posture == "reach":
            hands = np.where(rng.permutation([[1.0], [rng.random()]]) > 0.6, stretched, hands)
        height, girth = people.height * rng.uniform(0.94, 1.06), people.girth * rng.uniform(0.88, 1.12)
        thickness, twist, phase = rng.uniform(0.58, 0.8), rng.uniform(-20, 20), rng.uniform(0, 2 * math.pi)
        twist = 0 if posture == "lie" else twist
        return cls(posture, height, girth, thickness, hips, lean, twist, phase, feet, hands * mirror)

    @property
    def footprint(self) -> tuple[float, float]:
        """Depth and width in metres of the floor that it needs. A reaching arm may pass over a table."""
        depth = {"lie": 1.08, "bend": 0.55, "crouch": 0.42, "walk": 0.36}.get(self.posture, 0.2)
        return depth * self.height, 0.3 * self.height

    @property
    def overhang(self) -> float:
        """How far its hands can get beyond the footprint."""
        return self.height * {"reach": 0.42, "lie": 0.03}.get(self.posture, 0.22)

    @property
    def arm_length(self) -> float:
        return 2 * _ARM_LINK * self.height

    def shoulder(self, side: int) -> np.ndarray:
        """In metres; side 0 is the left."""
        return self.height * transform_points(
            self._trunk(), (0, (0.1 - 0.2 * side) * self.girth**0.5, _SHOULDER - 0.02)
        )

    def mesh(self, walked: float = 0.0, right_hand: np.ndarray | None = None) -> Mesh:
        """After `walked` metres, with the right hand brought to a point if one is given."""
        trunk, girth = self._trunk(), self.girth
        swing = math.sin(self.phase + 2 * math.pi * walked / (_STRIDE * self.height)) if self.posture == "walk" else 0
        chest = turned((0, 0, 0), (0, 0, _SHOULDER), _TRUNK, sides=12)
        neck, chin, crown = transform_points(trunk, [(0, 0, _SHOULDER), (0.015, 0, 0.385), (0.01, 0, 0.415)])
        parts = [
            chest.transformed(trunk @ scaling(self.thickness * girth, girth**0.7, 1)),
            limb(neck, chin, 0.036, 0.032),
            limb(chin, crown, 0.05, 0.056),
        ]
        for side, sign in enumerate((1, -1)):
            hip = trunk[:3, 3] + (0, 0.048 * sign, 0)
            step = np.array([0.16 * sign * swing, 0, 0])
            knee, ankle = bend(hip, self.feet[side] + step, _LEG_LINK, np.array([1, 0.2 * sign, 0.1]))
            shoulder = self.shoulder(side) / self.height
            goal = (
                right_hand / self.height if side and right_hand is not None else shoulder + self.hands[side] - step / 2
            )
            elbow, hand = bend(shoulder, goal, _ARM_LINK, np.array([-0.6, 0.4 * sign, -0.7]))
            parts += [
                limb(hip, knee, 0.052 * girth, 0.036 * girth),
                limb(knee, ankle, 0.036 * girth, 0.026),
                limb(ankle - (0.01, 0, 0.012), ankle + np.array([0.09, 0.01 * sign, -0.018]), 0.027, 0.021),
                limb(shoulder, elbow, 0.032 * girth, 0.026 * girth),
                limb(elbow, hand, 0.026 * girth, HAND_RADIUS),
            ]
        fallen = translation(0.5, 0, 0.1 * self.thickness * girth) @ rotation(y=-90)
        pose = scaling(*[self.height] * 3) @ (fallen if self.posture == "lie" else np.eye(4))
        return join(parts).transformed(pose)

    def _trunk(self) -> np.ndarray:
        """The hips go back as the trunk leans, to keep the balance."""
        back = 0.17 * math.sin(math.radians(self.lean))
        return translation(-back, 0, self.hips) @ rotation(y=self.lean) @ rotation(z=self.twist)
