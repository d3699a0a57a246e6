"""Crops, sub-clouds and augmentations."""

from dataclasses import replace

import numpy as np
import pytest

from motorforge.errors import UserError
from motorforge.scans.classes import MOTOR, WORKCELL
from motorforge.scans.dataset import Dataset
from motorforge.simulation import set_up
from motorseg.ablation.motor import paper_scenes
from motorseg.networks.network import Task
from motorseg.networks.papers.configs import DGCNNConfig
from motorseg.networks.papers.cuboid import Cuboid
from motorseg.networks.papers.sampler import SubCloudSampler

STILL = dict.fromkeys(("random_cuboid", "rotation", "jitter", "flips", "scaling", "thinning"), False)


def sample(scan, seed=0, **switches):
    return SubCloudSampler(DGCNNConfig(**STILL | switches).fitted([scan]))(scan, np.random.default_rng(seed))


def test_the_cuboid_is_the_papers_and_its_sides_vary_by_40_mm(motor_scan):
    cuboid, rng = Cuboid.around([motor_scan]), np.random.default_rng(0)
    np.testing.assert_allclose(cuboid.size, (0.17, 0.32, 0.14), atol=1e-5)
    changes = np.array([cuboid.jittered(rng).size for _ in range(300)]) - cuboid.size
    np.testing.assert_allclose([changes.min(axis=0), changes.max(axis=0)], [[-0.04] * 3, [0.04] * 3], atol=0.002)


def test_scans_without_a_crop_box_get_one_around_the_product(motor_scan):
    moved = replace(motor_scan, points=motor_scan.points + np.float32([1, 2, 3]), crop=None)
    settings = DGCNNConfig().fitted([motor_scan]).refitted([moved])
    assert np.isin(np.flatnonzero(moved.labels > 0), settings.rows(moved.points)).all()
    np.testing.assert_allclose(settings.cuboid.centre, (1, 2, 3), atol=0.05)


def test_points_outside_the_cuboid_are_background_and_all_others_are_labelled():
    cuboid = Cuboid(centre=(0, 0, 0), size=(1, 1, 1))
    network = DGCNNConfig(points=64, cuboid=cuboid).build(Task(MOTOR))
    network._labels = lambda clouds: np.where(clouds[..., 0] > 0, 3, 4)
    points = np.random.default_rng(0).uniform(-1, 1, (3000, 3)).astype(np.float32)
    expected = np.where(points[:, 0] > 0, 3, 4) * (np.abs(points) <= 0.5).all(axis=1)
    np.testing.assert_array_equal(network.predict(points).labels, expected)
    assert len(cuboid.rows(points / 2 + 9)) == len(points)
    with pytest.raises(UserError, match="No point lies in the model's cuboid"):
        cuboid.rows(points * 3 + 9)


def test_a_workcell_frame_takes_the_labels_of_one_sub_cloud():
    network = DGCNNConfig(paper="workcell", points=1000, crop=False).build(Task(WORKCELL))
    network._labels = lambda clouds: np.where(clouds[..., 0] > 0, 3, 4)
    points = np.random.default_rng(0).uniform(-1, 1, (9000, 3)).astype(np.float32)
    clear = np.abs(points[:, 0]) > 0.3
    np.testing.assert_array_equal(network.predict(points).labels[clear], np.where(points[clear, 0] > 0, 3, 4))


def test_the_stored_rotation_undoes_the_augmentation(motor_scan):
    still, turned = sample(motor_scan), sample(motor_scan, rotation=True)
    assert still["points"].shape == (2048, 3)
    assert np.abs(turned["points"] - still["points"]).max() > 0.1
    np.testing.assert_allclose(turned["points"] @ turned["rotation"], still["points"], atol=1e-5)


def test_jitter_scaling_and_flips_each_do_their_one_thing(motor_scan):
    still = sample(motor_scan)["points"]
    assert (sample(motor_scan, jitter=True)["points"] - still).std() == pytest.approx(0.002, rel=0.05)
    scales = sample(motor_scan, scaling=True)["points"] / still
    assert scales.std() < 1e-5 and 0.8 <= scales.mean() <= 1.2 and scales.mean() != pytest.approx(1)
    flips = [sample(motor_scan, n, flips=True)["points"][0] / sample(motor_scan, n)["points"][0] for n in range(12)]
    assert set(map(tuple, flips)) == {(1, 1, 1), (1, -1, 1), (-1, 1, 1), (-1, -1, 1)}


def test_focused_sampling_doubles_the_screws_share(motor_scan):
    plain, focused = (sample(motor_scan, points=100_000, focused_sampling=on)["labels"] for on in (False, True))
    assert (focused == 5).mean() / (plain == 5).mean() == pytest.approx(2, rel=0.15)


def test_class_weights_come_from_the_scans(motor_scan):
    weights = DGCNNConfig(weighted_loss=True, crop=False).fitted([motor_scan]).class_weights
    counts = np.bincount(motor_scan.labels)
    assert weights["screw"] / weights["background"] == pytest.approx((counts[0] / counts[5]) ** (1 / 3))


def test_workcells_get_their_papers_settings_and_more_moving_points(workcell_data):
    scan = Dataset(workcell_data)[0]
    settings = DGCNNConfig().fitted([scan])
    assert (settings.paper, settings.points, settings.k, settings.cuboid) == ("workcell", 11_000, 10, None)
    moving = np.isin(SubCloudSampler(settings)(scan, np.random.default_rng(0))["labels"], (3, 4, 5)).mean()
    share = np.isin(scan.labels, (3, 4, 5)).mean()
    assert moving == pytest.approx(5 * share / (1 + 4 * share), abs=0.02)


@pytest.mark.parametrize(("motor_pose", "tiles"), [(False, True), (True, False)])
def test_motor_pose_and_tiles_have_switches(motor_pose, tiles):
    scene = set_up(paper_scenes(10, motor_pose, tiles), 0, 0).scene
    assert np.allclose(scene.attributes["world_from_motor"], np.eye(4)) != motor_pose
    assert any(body.name.startswith("tile") for body in scene.bodies) == tiles
