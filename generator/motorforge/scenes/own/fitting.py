"""A crop box and a viewpoint that suit the product, wherever the config leaves them open."""

import math

import numpy as np

from motorforge.parameters import Rules, declarations, sample
from motorforge.poses import Box
from motorforge.scenes.crop import Crop
from motorforge.sensors.presets import CameraModel
from motorforge.sensors.viewpoint import Viewpoint

_CONTEXT = 0.2
"""How much of the product's longest side the box adds to every side, to show what it lies on."""
_SMALLEST_FILL = 0.4
"""A product that fills less of the picture than this at the usual distance draws the camera closer."""


def fitted_crop(crop: Crop, rules: Rules, bounds: np.ndarray) -> Box | None:
    sizes = 1000 * np.ptp(bounds, axis=0)
    fitted = dict(zip(("size_x", "size_y", "size_z"), (sizes + _CONTEXT * sizes.max()).tolist(), strict=True))
    return crop.model_copy(update={key: size for key, size in fitted.items() if key not in rules}).box(bounds.mean(0))


def fitted_viewpoint(rules: Rules, bounds: np.ndarray, model: CameraModel, rng: np.random.Generator) -> Viewpoint:
    """The usual range of distances, scaled so that the whole product is in the picture and in working range."""
    viewpoint = sample(Viewpoint, rules, rng)
    radius = 500 * float(np.linalg.norm(np.ptp(bounds, axis=0)))
    # The usual aim wanders by a quarter of a motor's radius.
    fitted = {key: getattr(viewpoint, key) * radius / 150 for key in ("aim_x", "aim_y") if key not in rules}
    if "distance" not in rules:
        half_view = math.atan(min(model.width / model.focal_x, model.height / model.focal_y) / 2)
        whole = 1.25 * radius / math.sin(half_view)
        usual, farthest = declarations(Viewpoint)["distance"].sampled
        near, far = (1000 * limit for limit in model.working_range)
        nearest = usual if _SMALLEST_FILL * usual <= whole <= usual else whole
        nearest = max(min(nearest, (far - radius) * usual / farthest), near + 1.25 * radius)
        fitted["distance"] = viewpoint.distance * nearest / usual
    return viewpoint.model_copy(update=fitted)
