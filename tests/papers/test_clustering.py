"""The motor paper's post-processing."""

import os
from dataclasses import replace

import numpy as np
import pytest

from motorforge.errors import UserError
from motorforge.poses import rotation, transform_points, translation
from motorforge.scans.classes import MOTOR, WORKCELL
from motorseg.clustering import clustered_screws
from motorseg.detector import Detector
from motorseg.metrics import Scores, angle_between
from motorseg.model import Model
from motorseg.networks.network import Prediction, Task
from motorseg.networks.papers.configs import DGCNNConfig


def plate(x, y, z, label):
    """Ranges and height in millimetres, at a spacing of 0.5."""
    grid = np.mgrid[x[0] : x[1] + 0.1 : 0.5, y[0] : y[1] + 0.1 : 0.5].reshape(2, -1).T
    return np.column_stack([grid / 1000, np.full(len(grid), z / 1000), np.full(len(grid), label)])


def screws_of(*plates, **options):
    rows = np.concatenate(plates)
    return clustered_screws(rows[:, :3], rows[:, 3], MOTOR, **options)


def test_a_screw_is_at_its_clusters_centre_or_above_it_and_square_to_the_cover():
    motor = plate((0, 30), (0, 30), 0, 1), plate((0, 30), (31, 40), -20, 2)
    head = plate((8, 12), (18, 22), 1, 5), plate((8, 12), (18, 22), 3, 5)
    strays = plate((25, 26), (2, 3), 1, 5)
    (centre,), (top,) = (screws_of(*motor, *head, strays, to_top=to_top) for to_top in (False, True))
    np.testing.assert_allclose([centre.position, top.position], [[0.01, 0.02, 0.002], [0.01, 0.02, 0.003]])
    np.testing.assert_allclose(top.axis, [0, 0, 1], atol=1e-9)
    assert (top.kind, top.confidence) == ("cover", 1)


def test_the_axis_points_away_from_the_container_even_where_the_pot_stands_higher():
    parts = plate((0, 30), (0, 30), 0, 1), plate((0, 30), (31, 40), -20, 2), plate((0, 30), (50, 90), 8, 4)
    np.testing.assert_allclose(screws_of(*parts, plate((8, 12), (18, 22), 1, 5))[0].axis, [0, 0, 1], atol=1e-9)


def test_a_cover_too_noisy_for_the_papers_radius_still_gives_its_axis():
    cover = plate((0, 20), (0, 30), 0, 1)
    cover[:, 2] += np.random.default_rng(0).normal(0, 0.0003, len(cover))
    (screw,) = screws_of(cover, plate((0, 30), (31, 40), -20, 2), plate((8, 12), (18, 22), 1, 5))
    assert angle_between(screw.axis, np.array([0, 0, 1])) < 1.5


def test_no_screw_is_trusted_without_a_cover_or_in_a_wide_blot():
    motor = plate((0, 30), (0, 30), 0, 1), plate((0, 30), (31, 40), -20, 2)
    assert screws_of(*motor) == screws_of(plate((8, 12), (18, 22), 1, 5)) == ()
    assert screws_of(*motor, plate((5, 25), (5, 25), 1, 5))[0].confidence < 0.1


@pytest.mark.parametrize("pose", [np.eye(4), translation(1, 2, 3) @ rotation(170, 40, 10)])
def test_true_labels_give_the_screws_in_any_frame(motor_scan, pose):
    screws = tuple(screw.transformed(pose) for screw in motor_scan.screws)
    scan, scores = replace(motor_scan, points=transform_points(pose, motor_scan.points), screws=screws), Scores(MOTOR)
    scores.add(scan, Prediction(scan.labels, clustered_screws(scan.points, scan.labels, MOTOR)))
    cover = scores.summary()["screws"]["cover"]
    assert cover["found"] == cover["visible"] >= 3 and not cover["wrong"]
    assert cover["position_error_mm"]["max"] < 2 and cover["axis_error_degrees"]["max"] < 1


def test_the_real_scans_side_screw_is_told_apart_though_it_is_not_the_lowest(benchmarks):
    if "MOTORFORGE_REAL_DATA" not in os.environ:
        pytest.skip("MOTORFORGE_REAL_DATA does not name the folder of real scans")
    import real_scans

    cloud = real_scans.load("cover_on")
    found = [replace(s, position=1000 * s.position) for s in clustered_screws(cloud.points / 1000, cloud.labels, MOTOR)]
    assert real_scans.tally(found) == (4, 0)
    (side,) = (screw for screw in found if screw.kind == "side")
    assert angle_between(side.axis, real_scans.COVER_AXIS) == pytest.approx(90, abs=5)


def model_that_answers(labels, classes):
    network = DGCNNConfig().build(Task(classes))
    network.predict = lambda points: Prediction(labels)
    return Model("dgcnn", DGCNNConfig(), Task(classes), network, 0.4)


def test_a_detector_applies_it_to_any_models_labels(motor_scan):
    model = model_that_answers(motor_scan.labels, MOTOR)
    assert not Detector(model, unit="mm")(1000 * motor_scan.points).screws
    found = [s for s in Detector(model, unit="mm", dbscan=True)(1000 * motor_scan.points).screws if s.kind == "cover"]
    truth = 1000 * np.array([screw.position for screw in motor_scan.screws])
    assert len(found) >= 3 and all(np.linalg.norm(truth - s.position, axis=1).min() < 2 for s in found)
    with pytest.raises(UserError, match="needs a model with the classes"):
        Detector(model_that_answers(motor_scan.labels, WORKCELL), dbscan=True)
