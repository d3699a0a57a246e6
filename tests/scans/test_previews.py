import numpy as np
import pytest

from motorforge.poses import rotation, transform_points
from motorforge.previews import render_points
from motorforge.previews.render import BACKGROUND
from motorforge.scans.scan import Screw

SIZE = (240, 160)
RED, GREEN = 5, 1


def pixels(*arguments, **options):
    return np.asarray(render_points(*arguments, size=SIZE, **options)).astype(int)


def test_the_nearer_surface_hides_the_farther(make_scan):
    plate = make_scan(side=200).points * [1, 1, 0]
    points, labels = np.concatenate([plate, np.add(plate, [0, 0, 0.05])]), np.repeat([GREEN, RED], len(plate))
    assert pixels(points, labels, view="top")[80, 120].argmax() == 0
    assert pixels(points, labels, view="bottom")[80, 120].argmax() == 1


@pytest.mark.parametrize(("angles", "scale", "offset"), [((0, 0, 40), 1, 0), ((85, 10, 70), 1000, 5e6)])
def test_any_frame_and_unit_fills_the_picture_and_shows_shape(make_scan, angles, scale, offset):
    points = transform_points(rotation(*angles), make_scan(side=200).points) * scale + offset
    points[:2] = [np.nan] * 3, [1e9] * 3
    grey = pixels(points)[..., 0]
    assert np.mean(grey != BACKGROUND) > 0.5
    assert np.ptp(grey[80, 40:200]) > 25


def test_a_screw_is_drawn_along_its_axis(make_scan):
    points = make_scan(side=200).points
    screw = Screw("side", np.array([0.1, 0.05, 0]), np.array([1.0, 0, 0]))
    rows, columns = np.nonzero((pixels(points, screws=[screw], view="top") != pixels(points, view="top")).any(axis=2))
    assert abs(rows.mean() - 80) < 2
    assert 110 < columns.min() < 120 < 140 < columns.max()


@pytest.mark.parametrize("count", [0, 1, 2])
def test_clouds_with_next_to_nothing(count):
    assert (pixels(np.ones((count, 3))) != BACKGROUND).any() == bool(count)
