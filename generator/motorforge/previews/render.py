"""One picture of one cloud."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from motorforge.errors import UserError
from motorforge.previews.splat import shade, splat
from motorforge.previews.view import View, picture_axes
from motorforge.scans.classes import IGNORE, label_colors
from motorforge.scans.cloud import finite_rows
from motorforge.scans.scan import Scan, Screw

BACKGROUND = 250
UNLABELLED = (175, 175, 170)
MAX_SIDE = 8192
_SCREW_COLOR = (20, 60, 255)


def render_points(
    points: np.ndarray,
    labels: np.ndarray | None = None,
    *,
    colors: np.ndarray | None = None,
    screws: Sequence[Screw] = (),
    view: View | np.ndarray = "auto",
    size: tuple[int, int] = (960, 640),
) -> Image.Image:
    """A shaded picture in any frame and unit, coloured by `labels` or else by uint8 `colors`.

    `view` is a name or the direction towards the eye. Screws are in the points' frame and unit. NaN rows are skipped.
    """
    if not 16 <= min(size) <= max(size) <= MAX_SIDE:
        raise UserError(f"A picture's sides must be 16 to {MAX_SIDE} pixels, not {size[0]} x {size[1]}.")
    finite = np.flatnonzero(finite_rows(points))
    if not len(finite):
        return Image.new("RGB", size, (BACKGROUND,) * 3)
    sample = points[np.random.default_rng(0).choice(finite, min(len(finite), 20_000))].astype(float)
    axes = picture_axes(sample, view) * [[1], [-1], [-1]]
    # A few stray points must not shrink everything else.
    low, high = np.quantile(sample @ axes.T, [0.001, 0.999], axis=0)
    scale = 0.92 / (((high - low)[:2] / size).max() or 1.0)
    centre, middle = (low + high) / 2 @ axes, np.array([size[0] / 2, size[1] / 2, 0])

    def project(positions: np.ndarray) -> np.ndarray:
        return (positions - centre) @ (scale * axes.T) + middle

    spots = project(points if len(finite) == len(points) else points[finite])
    image = splat(spots, _point_colors(len(points), labels, colors)[finite], _disc_radius(spots, size), *size)
    picture = Image.fromarray(shade(image, BACKGROUND))
    for screw in screws:
        _draw_screw(picture, project(screw.position)[:2], (axes @ screw.axis)[:2])
    return picture


def render_scan(scan: Scan, *, view: View = "auto", size: tuple[int, int] = (960, 640)) -> Image.Image:
    """A scan in class colours with its visible screws. One camera's scan is seen as that camera saw it."""
    direction: View | np.ndarray = view
    if view == "auto" and len(scan.sensors) == 1 and len(scan.points):
        eye, forward = scan.sensors[0].world_from_sensor[:3, 3], scan.sensors[0].world_from_sensor[:3, 2]
        if ((scan.points[::97] - eye) @ forward > 0).all():
            direction = -forward
    screws = [screw for screw in scan.screws if screw.visible > 0]
    labels = scan.labels if scan.colors is None or (scan.labels != IGNORE).any() else None
    return render_points(scan.points, labels, colors=scan.colors, screws=screws, view=direction, size=size)


def _point_colors(count: int, labels: np.ndarray | None, colors: np.ndarray | None) -> np.ndarray:
    if labels is not None:
        colors = label_colors(labels)
        colors[labels < 0] = UNLABELLED
    return np.full((count, 3), UNLABELLED, np.uint8) if colors is None else np.asarray(colors, np.uint8)


def _disc_radius(spots: np.ndarray, size: tuple[int, int]) -> float:
    """Just wide enough to close the gaps between neighbours, judged by how full the occupied cells are."""
    cell = 12
    cells = np.clip(spots[:, :2] / cell, -1, max(size) / cell).astype(np.int32) + 1
    counts = np.bincount(cells[:, 0] * (max(size) // cell + 2) + cells[:, 1])
    spacing = cell / np.sqrt(np.median(counts[counts > 0]))
    return float(np.clip(1.1 * spacing, 1.0, max(1.5, max(size) / 350)))


def _draw_screw(picture: Image.Image, head: np.ndarray, axis: np.ndarray) -> None:
    draw, radius = ImageDraw.Draw(picture), max(4.0, picture.width / 80)
    if np.abs(head).max() > 2 * max(picture.size):
        return
    for color, width in (((255, 255, 255), round(radius / 6) + 2), (_SCREW_COLOR, round(radius / 6))):
        draw.ellipse([*(head - radius - width / 2), *(head + radius + width / 2)], outline=color, width=width)
        draw.line([*head, *(head + 7 * radius * axis)], fill=color, width=width)
