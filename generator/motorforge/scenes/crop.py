"""The box around the product that a scan is cut to."""

import numpy as np

from motorforge.parameters import Parameters, choice, number
from motorforge.poses import Box, translation


class Crop(Parameters):
    enabled: bool = choice(True, None, "Keep only the points inside the box")
    size_x: float = number(170, "mm", (10, 100000), None, "Size across the shaft")
    size_y: float = number(320, "mm", (10, 100000), None, "Size along the shaft")
    size_z: float = number(140, "mm", (10, 100000), None, "Height")
    margin: float = number(40, "mm", (0, 1000), None, "Added to each size, so that training can crop at random")

    def box(self, centre: np.ndarray) -> Box | None:
        size = (np.array([self.size_x, self.size_y, self.size_z]) + self.margin) / 1000
        return Box(translation(*centre), size) if self.enabled else None
