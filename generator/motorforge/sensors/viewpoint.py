"""Where a camera stands over what it looks at."""

import numpy as np

from motorforge.parameters import Parameters, number
from motorforge.poses import look_at, rotation


class Viewpoint(Parameters):
    distance: float = number(840, "mm", (50, 20000), (750, 900), "Distance from the camera to the product")
    tilt: float = number(15, "deg", (0, 180), (0, 28), "Angle between the line of sight and the vertical")
    azimuth: float = number(0, "deg", (-360, 360), (-180, 180), "Side that the camera leans to, from +x")
    roll: float = number(0, "deg", (-360, 360), (-180, 180), "Turn about the line of sight")
    aim_x: float = number(0, "mm", (-2000, 2000), (-25, 25), "How far along x the camera looks past the product")
    aim_y: float = number(0, "mm", (-2000, 2000), (-25, 25), "How far along y the camera looks past the product")

    def world_from_sensor(self, target: np.ndarray) -> np.ndarray:
        aim = target + np.array([self.aim_x, self.aim_y, 0]) / 1000
        return look_at(aim + rotation(y=self.tilt, z=self.azimuth)[:3, 2] * self.distance / 1000, aim, self.roll)
