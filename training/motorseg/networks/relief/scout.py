"""A coarse look at the whole scan, from both sides, that finds the side it was seen from and the products in it."""

import math

import numpy as np
import torch
from scipy import ndimage
from torch import nn

from motorforge.errors import UserError
from motorseg.networks.relief.directions import lengthwise_axes, main_normal
from motorseg.networks.relief.raster import IMAGE_CHANNELS, Relief
from motorseg.networks.relief.view import View, thinned
from motorseg.networks.unet import UNet

COARSENESS = 4
"""The scout's pixels against those of the main U-Net, in which the other lengths here are given."""
SCAN_CELL, PRODUCT_CELL = 24, 12
"""For `main_normal`."""
_LINK = 110
"""Pieces this near belong to one product, such as the two ends of a pot that jaws hide."""
_MARGINS = np.array([44, 26])
_LEAST_AREA = 700
_MOST_POINTS = 300_000
_MOST_PIXELS = 2_000_000


class Scout(nn.Module):
    """Per cell of 2 x 2 pixels, the logit that it shows the product from the front."""

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet(IMAGE_CHANNELS, (16, 32, 48, 64))
        self.logit = nn.Linear(16, 1)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.logit(self.unet(images))[..., 0].float()

    def find(self, points: np.ndarray, pitch: float, stride: int) -> list[View]:
        """A view of each product, with sides that are multiples of `stride`."""
        axes, marked, chances, groups = self._better_side(points, pitch)
        products = [groups == group for group in np.unique(groups)]
        return [product_view(marked[own], marked[own & (chances > 0.5)], axes[2], pitch, stride) for own in products]

    def facing(self, points: np.ndarray, pitch: float) -> np.ndarray:
        """Roughly, the direction from which the scan was taken."""
        return self._better_side(points, pitch)[0][2]

    def _better_side(self, points: np.ndarray, pitch: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """That side's image axes, and the points that it takes for product, with their chance and their group."""
        points = points.take(thinned(len(points), _MOST_POINTS, np.random.default_rng(0)), axis=0)
        few = points[:: len(points) // 40_000 + 1]
        front = lengthwise_axes(few, main_normal(few, SCAN_CELL * pitch))
        views = [self._whole_view(few, axes, pitch) for axes in (front, front * [[1], [-1], [-1]])]
        projected = [view.project(points) for view in views]
        reliefs = [Relief.of(spots, views[0].size) for spots, _ in projected]
        images = np.stack([relief.image for relief in reliefs])
        chances = self(torch.as_tensor(images, device=self.logit.weight.device)).sigmoid().cpu().numpy()
        chances *= images[:, ::2, ::2, 0]
        side = int(np.argmax((chances**3).sum(axis=(1, 2))))
        chances, (spots, kept) = chances[side], projected[side]

        cell = 2 * COARSENESS
        groups, count = ndimage.label(ndimage.maximum_filter(chances > 0.3, _LINK // cell))
        areas = np.bincount(groups.ravel(), (chances > 0.5).ravel(), count + 1) * cell**2
        groups[(chances <= 0.3) | (areas[groups] < _LEAST_AREA)] = 0
        columns, rows = spots[:, 0].astype(np.int32), spots[:, 1].astype(np.int32)
        marked = np.flatnonzero(groups[rows // 2, columns // 2])
        marked = marked[spots[marked, 2] > reliefs[side].heights[0, rows[marked] + 2, columns[marked] + 2] - 4]
        cells = rows[marked] // 2, columns[marked] // 2
        return views[side].axes, points[kept[marked]], chances[cells], groups[cells]

    def _whole_view(self, points: np.ndarray, axes: np.ndarray, pitch: float) -> View:
        low, middle, high = np.quantile(points[::4] @ axes.T, [0.0005, 0.5, 0.9995], axis=0)
        columns, rows = _padded((high - low)[:2] / (COARSENESS * pitch) + 8, self.unet.stride)
        across = math.hypot(*(high - low)[:2])
        if columns * rows > _MOST_PIXELS:
            raise UserError(
                f"The scan is room-sized, {across:.3g} m across. Check its unit, or crop it to the product."
            )
        if across < 10 * pitch and len(points) > 1000:
            raise UserError(f"The scan is only {1000 * across:.2g} mm across. Check its unit.")
        return View(axes, np.array([*(low + high)[:2] / 2, middle[2]]) @ axes, COARSENESS * pitch, (columns, rows))


def product_axes(product: np.ndarray, facing: np.ndarray, pitch: float) -> np.ndarray:
    """Image axes that look square at a product's main faces, from the side that `facing` points to."""
    normal = main_normal(product, PRODUCT_CELL * pitch)
    agreement = float(normal @ facing)
    # A direction far from the scan's own is a side wall or an artefact of too few points.
    return lengthwise_axes(product, normal * np.sign(agreement) if abs(agreement) > 0.6 else facing)


def product_view(marked: np.ndarray, sure: np.ndarray, facing: np.ndarray, pitch: float, stride: int) -> View:
    """Square to the points that are `sure` to be the product, and wide enough for all that are `marked`."""
    core = sure if len(sure) else marked
    core = core[:: len(core) // 20_000 + 1]
    axes = product_axes(core, facing, pitch)
    low, high = np.quantile(marked[:: len(marked) // 20_000 + 1] @ axes[:2].T, [0.0005, 0.9995], axis=0)
    centre = np.array([*(low + high) / 2, np.median(core @ axes[2])]) @ axes
    return View(axes, centre, pitch, _padded((high - low) / pitch + 2 * _MARGINS, stride))


def _padded(size: np.ndarray, stride: int) -> tuple[int, int]:
    return math.ceil(size[0] / stride) * stride, math.ceil(size[1] / stride) * stride
