"""Random surfaces. A LiDAR loses the dark ones first, and is least exact on the shiny ones."""

import colorsys
import math
from collections.abc import Sequence

import numpy as np

from motorforge.materials import Material
from motorforge.mesh import Mesh, join
from motorforge.scans.classes import WORKCELL
from motorforge.scenes.scene import Body

# Ranges of reflectance and gloss.
_FINISHES = {
    "flooring": ((0.08, 0.5), (0.1, 0.5)),
    "plaster": ((0.5, 0.9), (0.0, 0.15)),
    "cloth": ((0.12, 0.8), (0.0, 0.2)),
    "casing": ((0.3, 0.9), (0.1, 0.8)),
    "equipment": ((0.06, 0.8), (0.1, 1.0)),
}


def body(name: str, meshes: Sequence[Mesh], class_name: str, finish: str, rng: np.random.Generator) -> Body:
    (darkest, brightest), glosses = _FINISHES[finish]
    reflectance = math.exp(rng.uniform(math.log(darkest), math.log(brightest)))
    color = colorsys.hsv_to_rgb(rng.random(), 0.6 if finish == "cloth" else 0.1, math.sqrt(reflectance))
    material = Material(finish, color, reflectance, rng.uniform(*glosses))
    return Body(name, join(meshes), WORKCELL.id_of(class_name), material, closed=True)
