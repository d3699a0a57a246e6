"""What sets the covers apart: A1's arm, A2's wide bracket and B1's side bracket."""

import itertools
import math

import numpy as np
from manifold3d import CrossSection, Manifold

from motorforge.motor.connector import connector
from motorforge.motor.layout import COLLAR_STEP, Layout
from motorforge.solids import disc, hull, polygon, rectangle, rib, slab, tube, union


def bracket(layout: Layout) -> tuple[CrossSection, list[Manifold]]:
    """What the family adds to the cover's plate, and the pieces that stand on it."""
    arm, lower, hub = layout.motor.cover.arm, layout.lower, layout.motor.cover.hub_diameter / 2
    eye_radius, y = arm.eye_diameter / 2, -arm.reach
    sideways = np.array([1.0, 0.0])
    if layout.motor.family == "A1":
        eye = np.array([arm.eye_offset, y])
        elbow = lower.centre + np.array([lower.radius + arm.elbow, -2])
        left = [layout.upper.centre - sideways * (hub - 1), eye - sideways * (eye_radius - 1.5)]
        right = [layout.upper.centre + (hub - 1) * np.array([0.8, 0.6]), elbow, eye + sideways * (eye_radius - 1.5)]
        return _Arm(layout, left, right, [eye]).build()
    if layout.motor.family == "A2":
        eyes = [np.array([lower.centre[0] / 4 + side * arm.eye_spacing / 2, y]) for side in (-1, 1)]
        edges = []
        for side, eye in zip((-1, 1), eyes, strict=True):
            corner = eye + side * sideways * (eye_radius - 1.5)
            shoulder = np.array([corner[0], lower.centre[1] - 6])
            edges.append([layout.upper.centre + side * sideways * (hub - 1), shoulder, corner])
        return _Arm(layout, edges[0], edges[1], eyes).build()
    return _side_bracket(layout) if layout.motor.family == "B1" else (CrossSection(), [])


class _Arm:
    """A web at the cover's level that steps up before the collar and slopes on to its eyes, edged with ribs."""

    def __init__(self, layout: Layout, left: list[np.ndarray], right: list[np.ndarray], eyes: list[np.ndarray]) -> None:
        self.layout, self.left, self.right, self.eyes = layout, left, right, eyes
        self.arm, self.ribs = layout.motor.cover.arm, layout.motor.cover.ribs
        self.outline = hull(*(disc(self.ribs.width, point) for point in left + right))
        self.step = layout.motor.gear_container.collar_length + 3
        """y of the wall between the web and the raised deck."""
        self.underside = max(layout.rim + self.arm.rise, self._obstacle_height() + 0.5)
        self.slope = math.tan(math.radians(self.arm.slope))

    def build(self) -> tuple[CrossSection, list[Manifold]]:
        layout, arm, rng = self.layout, self.arm, self.layout.rng(7)
        bores = union(disc(arm.eye_bore / 2 + 0.4, eye) for eye in self.eyes)
        deck = slab(
            (self.outline ^ rectangle(-200, -200, 200, self.step)) - bores, self.underside, self._deck(self.step)
        )
        shear = np.eye(4)[:3]
        shear[2, 1], shear[2, 3] = -self.slope, self.slope * self.step
        riser = self.outline.offset(-0.1) ^ rectangle(-200, self.step - 2, 200, self.step - 0.2)
        pieces = [deck.transform(shear), slab(riser, layout.rim + 0.3, self._deck(self.step) + 0.3)]
        for eye in self.eyes:
            bottom, top = self._deck(eye[1]) - 2.2, self._deck(eye[1] - arm.eye_diameter / 2) + arm.eye_height
            pieces.append(tube(arm.eye_bore / 2, arm.eye_diameter / 2, max(bottom, self.underside), top, eye))
        for edge in (self.left, self.right):
            pieces += [piece for start, end in itertools.pairwise(edge) for piece in self._rib(start, end, 1)]
        first, last = (
            layout.upper.centre[1] - layout.motor.cover.hub_diameter / 2,
            self.eyes[0][1] + arm.eye_diameter / 2,
        )
        for share in rng.uniform(0.25, 0.75, rng.integers(3)):
            pieces += self._rib(self._across(first, share), self._across(last, share), rng.uniform(0.7, 1))
        for y in np.linspace(first, last, arm.cross_ribs + 2)[1:-1]:
            skew = self.ribs.irregularity * rng.uniform(-4, 4)
            if abs(y - self.step) > abs(skew) + 2.5:
                pieces += self._rib(self._across(y - skew, 0), self._across(y + skew, 1), rng.uniform(0.3, 0.9))
        return self.outline ^ rectangle(-200, self.step - 1.8, 200, 200), pieces

    def _obstacle_height(self) -> float:
        """The top of whatever lies under the deck: pot, collar, side screws and connector."""
        layout, pot = self.layout, self.layout.motor.pole_pot
        upright = layout.motor.head_turn % 180 == 0
        heights = [(pot.diameter if upright else pot.across_flats) / 2 + COLLAR_STEP]
        reach = (self.outline + union(disc(self.arm.eye_diameter / 2, eye) for eye in self.eyes)).offset(0.5)
        boxes = [piece.transform(layout.motor_from_pot[:3]).bounding_box() for piece in connector(layout)]
        room = max(layout.boss_radius, layout.screw.head_radius)
        for x, z in layout.side_screws @ layout.motor_from_pot[np.ix_((0, 2), (0, 2))].T:
            boxes.append((min(x, 0) - room, -12, 0, max(x, 0) + room, self.step - 2, z + room))
        heights += [box[5] for box in boxes if not (reach ^ rectangle(box[0], box[1], box[3], box[4])).is_empty()]
        return max(heights)

    def _deck(self, y: float) -> float:
        return self.underside + 2.4 + self.slope * (self.step - y)

    def _across(self, y: float, share: float) -> np.ndarray:
        left, right = (np.interp(-y, [-p[1] for p in edge], [p[0] for p in edge]) for edge in (self.left, self.right))
        return np.array([left + share * (right - left), y])

    def _rib(self, start: np.ndarray, end: np.ndarray, share: float) -> list[Manifold]:
        """On the web a rib climbs from the hub to the deck, by `share` of the way; on the deck it stays low."""
        layout, middle = self.layout, self.step - 1
        if min(start[1], end[1]) < middle - 0.1 and middle + 0.1 < max(start[1], end[1]):
            crossing = start + (end - start) * (middle - start[1]) / (end[1] - start[1])
            return self._rib(start, crossing, share) + self._rib(crossing, end, share)
        ys, height = np.array([start[1], end[1]]), share * min(self.ribs.height, 2) + 0.3
        if ys.mean() < middle:
            bottoms = np.array([self._deck(y) - 1 for y in ys])
            tops = bottoms + 1 + height
        else:
            bottoms = np.full(2, layout.rim + 0.5)
            climb = np.interp(ys, [middle, layout.upper.centre[1]], [max(self._deck(middle) - layout.plate_top, 0), 0])
            tops = layout.plate_top + height + share * climb
        return [rib(start, end, self.ribs.width * 1.1, tuple(bottoms), tuple(tops))]


def _side_bracket(layout: Layout) -> tuple[CrossSection, list[Manifold]]:
    """A tapering shelf away from the shaft that ends in an upright lip, braced by ribs."""
    arm, ribs, case = layout.motor.cover.arm, layout.motor.cover.ribs, layout.lower
    x, y = case.centre
    lip, wide, narrow = x + case.radius + arm.elbow, 0.85 * case.radius, 0.5 * case.radius
    shelf = polygon([(x, y - wide), (lip, y - narrow), (lip, y + narrow), (x, y + wide)])
    foot, top = layout.rim + 0.5, layout.plate_top + arm.rise
    pieces = [rib((lip - 1.3, y - narrow + 0.2), (lip - 1.3, y + narrow - 0.2), 2.2, (foot, foot), (top, top))]
    for share in np.linspace(-0.9, 0.9, arm.cross_ribs + 2):
        ends = (x + 0.55 * case.radius, y + share * (0.7 * wide)), (lip - 1.2, y + share * narrow)
        pieces.append(rib(*ends, ribs.width, (foot + 0.1,) * 2, (layout.plate_top + 0.5, top - 0.3)))
    return shelf, pieces
