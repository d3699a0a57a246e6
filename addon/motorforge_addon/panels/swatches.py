"""Icons in the classes' colours, for the legend."""

import functools

import bpy.utils.previews
import numpy as np

from motorforge.scans.classes import label_colors

_SIZE, _MARGIN = 32, 6


@functools.cache
def _icons() -> bpy.utils.previews.ImagePreviewCollection:
    return bpy.utils.previews.new()


def icon(label: int) -> int:
    if str(label) not in _icons():
        pixels = np.zeros((_SIZE, _SIZE, 4))
        pixels[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = *label_colors(np.array([label]))[0] / 255, 1
        swatch = _icons().new(str(label))
        swatch.icon_size, swatch.icon_pixels_float = (_SIZE, _SIZE), pixels.ravel().tolist()
    return int(_icons()[str(label)].icon_id)


def release() -> None:
    bpy.utils.previews.remove(_icons())
    _icons.cache_clear()
