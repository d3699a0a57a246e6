from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from motorforge.config import Config
from motorforge.materials import MATERIALS
from motorforge.motor.screws import ScrewStandard, screw_pieces
from motorforge.poses import look_at, rotation, scaling
from motorforge.scans.classes import MOTOR
from motorforge.scans.scan import Screw
from motorforge.scenes.scene import Body, Scene
from motorforge.sensors.camera import Camera
from motorforge.sensors.defects import ALL_OFF, CLEAN
from motorforge.sensors.presets import CAMERAS
from motorforge.sensors.scanning import scan_scene
from motorforge.shapes import box
from motorforge.simulation import set_up, simulate
from motorforge.solids import to_mesh
from motorforge.streams import Streams


def plate(material="aluminium", tilt=0):
    return Body("plate", box(-2, -2, -0.01, 2, 2, 0).transformed(rotation(x=tilt)), 1, MATERIALS[material], closed=True)


def scan_from_above(bodies, preset="zivid-one-plus-m", height=0.84, size=200, **defects):
    camera = Camera(replace(CAMERAS[preset], width=size, height=size), look_at((0, 0, height), (0, 0, 0)))
    return scan_scene(Scene(tuple(bodies), MOTOR), [camera], CLEAN.model_copy(update=defects), Streams(1), details=True)


def test_clean_points_lie_on_their_own_watertight_part():
    config = Config(defects=ALL_OFF, motor={"stage": "closed"}, sensor={"resolution": 0.3})
    scan, bodies = simulate(config, 3, 0), set_up(config, 3, 0).scene.bodies
    for instance in np.unique(scan.instances):
        own = scan.instances == instance
        assert (scan.labels[own] == bodies[instance].label).all()
        triangles = 1000 * bodies[instance].mesh.vertices[bodies[instance].mesh.faces]
        for point in 1000 * scan.points[own][:: own.sum() // 4 + 1].astype(float):
            nearest = trimesh.triangles.closest_point(triangles, np.tile(point, (len(triangles), 1)))
            assert np.nanmin(np.linalg.norm(nearest - point, axis=1)) < 0.01
    assert scan.crop.contains(scan.points).all()


def test_points_project_to_their_pixels():
    scan = simulate(Config(point_details=True, sensor={"resolution": 0.3}), 3, 1)
    sensor = scan.sensors[0]
    image = (scan.points - sensor.world_from_sensor[:3, 3]) @ sensor.world_from_sensor[:3, :3] @ sensor.intrinsics.T
    rows, columns = np.divmod(scan.pixel, sensor.width)
    np.testing.assert_allclose(image[:, :2] / image[:, 2:], np.stack([columns, rows], 1), atol=0.01)


def test_structured_light_noise_is_as_measured_correlated_and_grows_with_range_and_angle():
    near = scan_from_above([plate()], noise=True).points[:, 2].reshape(200, 200)
    assert 5e-5 < near.std() < 7e-5
    assert np.corrcoef(near[:, 2:].ravel(), near[:, :-2].ravel())[0, 1] > 0.6
    assert np.corrcoef(near[:, 15:].ravel(), near[:, :-15].ravel())[0, 1] < 0.1
    far = scan_from_above([plate()], height=1.68, noise=True).points[:, 2]
    assert far.std() / near.std() == pytest.approx(4, rel=0.06)
    tilted, true = (scan_from_above([plate(tilt=60)], noise=noise).points for noise in (True, False))
    assert (tilted - true)[:, 2].std() / near.std() == pytest.approx(2, rel=0.1)


def test_time_of_flight_noise_is_white_and_stereo_comes_in_disparity_steps():
    heights = scan_from_above([plate()], "blensor-tof", 0.6, noise=True).points[:, 2]
    assert heights.std() == pytest.approx(5e-4, rel=0.1)
    assert abs(np.corrcoef(heights[1:], heights[:-1])[0, 1]) < 0.03
    depths = 1.5 - scan_from_above([plate(tilt=30)], "kinect-v1", 1.5, quantisation=True).points[:, 2]
    eighths = 8 * 580 * 0.075 / depths
    assert np.abs(eighths - np.rint(eighths)).max() < 1e-3


def test_a_shadow_has_the_width_that_the_baseline_gives():
    block = Body("block", box(-1, -1, 0, 0, 1, 0.05), 2, MATERIALS["aluminium"], closed=True)
    clean, shaded = (scan_from_above([plate(), block], shadows=on) for on in (False, True))
    lost = clean.points[~np.isin(clean.pixel, shaded.pixel)]
    assert (lost[:, 2] < 1e-6).all()
    assert np.ptp(lost[:, 0]) == pytest.approx(0.18 * 0.05 / (0.84 - 0.05), abs=7e-4)


def test_rounding_smooths_a_small_step_and_leaves_planes():
    step = Body("step", box(0, -1, 0, 1, 1, 0.002), 2, MATERIALS["aluminium"], closed=True)
    x, _, z = scan_from_above([plate(), step], edge_rounding=True).points.T
    assert (np.minimum(np.abs(z), np.abs(z - 0.002))[(np.abs(x) > 0.002) & (np.abs(x) < 0.025)] < 1e-6).all()
    assert 3 <= ((z > 0.0002) & (z < 0.0018)).sum() / 200 <= 7


def test_dropout_depends_on_angle_and_material():
    def kept(material, tilt):
        return len(scan_from_above([plate(material, tilt)], dropout=True, hole_share=0).points) / 200**2

    assert kept("aluminium", 0) == kept("zinc_plated", 0) == 1
    assert kept("aluminium", 70) > kept("black_plastic", 70) + 0.15 > kept("zinc_plated", 70) + 0.2
    assert kept("aluminium", 83) < 0.05
    assert len(scan_from_above([plate()], size=600, dropout=True, hole_share=0.2).points) / 600**2 == pytest.approx(
        0.8, abs=0.04
    )


def test_outliers_are_background_and_have_their_share():
    scan = scan_from_above([plate()], size=400, outliers=True, outlier_share=0.005)
    strays = np.abs(scan.points[:, 2]) > 0.001
    assert (scan.labels[strays] == 0).all() and (scan.labels[~strays] == 1).all()
    assert strays.mean() == pytest.approx(0.005, rel=0.35)


def screw(material):
    mesh = to_mesh(screw_pieces(ScrewStandard("M4", "pan"), "torx", 10, False)).transformed(scaling(1e-3, 1e-3, 1e-3))
    return Body("screw", mesh, 5, MATERIALS[material], True, Screw("cover", np.array([0, 0, 0.0031]), np.eye(3)[2]))


def test_only_shiny_heads_warp():
    def warp(material):
        warped, true = (scan_from_above([plate(), screw(material)], warp=on).points for on in (True, False))
        return np.abs(warped - true)[:, 2].max()

    assert 0.001 < warp("zinc_plated") < 0.006
    assert warp("rubber") < 0.0002


def test_a_half_hidden_screw_is_half_visible():
    tile = Body("tile", box(0, -1, 0.02, 1, 1, 0.021), 0, MATERIALS["paint"], closed=True)
    assert scan_from_above([plate(), screw("steel")]).screws[0].visible == pytest.approx(1, abs=0.01)
    assert scan_from_above([plate(), screw("steel"), tile]).screws[0].visible == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("switch", [name for name in ALL_OFF if name != "quantisation"])
def test_each_switch_changes_the_points_and_leaves_the_scene(switch):
    on, off = (simulate(Config(defects={switch: state}, sensor={"resolution": 0.2}), 4, 0) for state in (True, False))
    assert not np.array_equal(on.points, off.points)
    assert on.attributes["motor_parameters"] == off.attributes["motor_parameters"]
    np.testing.assert_array_equal(on.sensors[0].world_from_sensor, off.sensors[0].world_from_sensor)
    np.testing.assert_array_equal([s.position for s in on.screws], [s.position for s in off.screws])


@pytest.mark.parametrize("preset", CAMERAS)
def test_every_preset_sees_the_motor_at_its_own_spacing(preset):
    config = Config(sensor={"preset": preset}, defects=ALL_OFF, viewpoint={"distance": 850, "tilt": 0})
    scan = simulate(config, 4, 1)
    motor = scan.points[scan.labels > 0]
    spacing = np.median(KDTree(motor).query(motor[::20], 2)[0][:, 1])
    assert spacing == pytest.approx(0.81 / CAMERAS[preset].focal_x, rel=0.08)
