import numpy as np
import pytest
from embreex import mesh_construction, rtcore_scene

from motorforge.materials import MATERIALS, Material
from motorforge.mesh import Mesh
from motorforge.poses import rotation, transform_points, translation
from motorforge.scans.classes import WORKCELL
from motorforge.scenes.scene import Body, Scene
from motorforge.scenes.workcell.cell import workcell_scene
from motorforge.scenes.workcell.parameters import WorkcellParameters
from motorforge.sensors.defects import CLEAN
from motorforge.sensors.lidar import Lidar
from motorforge.sensors.lidar_defects import LidarErrors
from motorforge.sensors.lidar_presets import LIDARS, LidarModel
from motorforge.sensors.lidar_sweep import sweep
from motorforge.sensors.scanning import scan_scene
from motorforge.sensors.visibility import Geometry
from motorforge.shapes import box
from motorforge.streams import Streams

OS0 = LIDARS["ouster-os0-128"]
POLE_TO_POLE = LidarModel("globe", tuple(np.linspace(-89.5, 89.5, 61)), 200, (0, 100), 0, 0, 0, 0)
NO_ERRORS = LidarErrors(beam_bias=0, registration_shift=0, registration_turn=0)


def disagreement(geometry, model, pose):
    """Per ray, whether our range differs from Embree's."""
    scene = rtcore_scene.EmbreeScene(robust=True)
    mesh_construction.TriangleMesh(scene, geometry.mesh.vertices.astype(np.float32), geometry.mesh.faces.copy())
    up, around = np.meshgrid(
        np.radians(model.elevations), np.linspace(0, 2 * np.pi, model.columns + 1)[:-1], indexing="ij"
    )
    rays = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], -1).reshape(-1, 3)
    origins = np.tile(pose[:3, 3], (len(rays), 1))
    hits = scene.run(origins.astype(np.float32), (rays @ pose[:3, :3].T).astype(np.float32), output=1)
    truth = np.where(hits["primID"] >= 0, hits["tfar"], 0).reshape(up.shape)
    assert (truth[:, [0, -1]] > 0).mean() > 0.3
    return np.abs(sweep(geometry, model, pose)[0] - truth) > 1e-4 * np.maximum(truth, 1)


def room(material=MATERIALS["paint"], *more):
    """A cube of 6 m around the origin."""
    return Scene((Body("room", box(-3, -3, -3, 3, 3, 3), 2, material), *more), WORKCELL)


def scan(scene, errors=NO_ERRORS, frame=0, window=360, **switches):
    lidar = Lidar(OS0, np.eye(4), errors, Streams(1), window)
    return scan_scene(scene, [lidar], CLEAN.model_copy(update=switches), Streams(frame), details=True)


def range_errors(found):
    ranges = np.linalg.norm(found.points, axis=1)
    return ranges - 3 * ranges / np.abs(found.points).max(axis=1)


@pytest.mark.parametrize("name", LIDARS)
def test_workcells_agree_with_embree(name):
    geometry = Geometry.of(workcell_scene(WorkcellParameters(), Streams(len(name))).bodies)
    wrong = disagreement(geometry, LIDARS[name], translation(-1.3, -1, 2.6) @ rotation(3, 40, 35))
    assert wrong.mean() < 2e-4 and wrong[:, [0, 1, -1]].sum() <= 1


@pytest.mark.parametrize("seed", range(8))
def test_huge_triangles_over_the_seam_and_the_poles_agree_with_embree(seed):
    mesh = Mesh(np.random.default_rng(seed).normal(0, 1, (90, 3)), np.arange(90, dtype=np.int32).reshape(-1, 3))
    geometry = Geometry.of([Body("soup", mesh, 0, MATERIALS["steel"])])
    assert disagreement(geometry, POLE_TO_POLE, np.eye(4)).sum() <= 2


def test_no_ray_slips_out_of_a_room_whose_edges_lie_on_rays():
    found = scan(room())
    assert len(found.points) == 128 * 1024 and np.abs(range_errors(found)).max() < 1e-5


def test_the_recorded_intrinsics_give_each_points_beam_and_column():
    pose = translation(1, 0.5, -1) @ rotation(10, 20, 30)
    found = scan_scene(room(), [Lidar(LIDARS["velodyne-vlp-16"], pose)], CLEAN, Streams(0), details=True)
    (sensor,) = found.sensors
    x, y, z = transform_points(np.linalg.inv(sensor.world_from_sensor), found.points).T
    column, beam, _ = np.rint(sensor.intrinsics @ [np.arctan2(y, x), np.arctan2(z, np.hypot(x, y)), np.ones(len(x))])
    assert np.array_equal(beam * sensor.width + column % sensor.width, found.pixel)


def test_a_window_keeps_the_front():
    x, y, _ = scan(room(), window=90).points.T
    assert np.degrees(np.arctan2(y, x)).max() == pytest.approx(45, abs=0.4) and (x >= np.abs(y) - 1e-4).all()
    assert len(x) == 128 * 257


def test_noise_is_new_in_every_frame_and_greater_on_dark_surfaces():
    white, black = (Material("matt", (0, 0, 0), reflectance, 0) for reflectance in (0.9, 0.05))
    first, second = (range_errors(scan(room(white), frame=frame, noise=True)) for frame in (0, 1))
    assert OS0.noise < first.std() < 1.5 * OS0.noise and abs(np.corrcoef(first, second)[0, 1]) < 0.03
    assert range_errors(scan(room(black), noise=True)).std() > 2 * first.std()


def test_each_beams_bias_stays_from_frame_to_frame():
    errors = NO_ERRORS.model_copy(update={"beam_bias": 2})
    first, second = (range_errors(scan(room(), errors, n, noise=True)).reshape(128, -1).mean(axis=1) for n in (0, 1))
    assert first.std() == pytest.approx(2 * OS0.beam_bias, rel=0.2) and np.corrcoef(first, second)[0, 1] > 0.98


def test_registration_error_moves_the_cloud_as_a_whole():
    errors = NO_ERRORS.model_copy(update={"registration_shift": 50})
    points = scan(room(), errors, noise=True, noise_scale=0).points
    assert np.ptp(points[:, :2], axis=0) == pytest.approx([6, 6], abs=1e-4)
    assert 0.005 < np.linalg.norm(points[:, :2].max(axis=0) - 3) < 0.2


def test_dark_surfaces_drop_out_and_strays_are_class_other():
    kept = [len(scan(room(MATERIALS[name]), dropout=True).points) / 131072 for name in ("white_plastic", "rubber")]
    assert kept[0] > 0.96 and kept[1] < 0.8
    found = scan(room(), outliers=True)
    strays = found.instances < 0
    assert strays.mean() == pytest.approx(CLEAN.outlier_share, rel=0.2) and not found.labels[strays].any()
    assert np.abs(range_errors(found))[strays].min() > 0.07 > np.abs(range_errors(found))[~strays].max()


def test_wide_beams_fatten_a_post():
    scene = room(MATERIALS["paint"], Body("post", box(1.5, -0.02, -1, 1.54, 0.02, 1), 3, MATERIALS["paint"]))
    thin, fat = ((scan(scene, edge_rounding=on).labels == 3).sum() for on in (False, True))
    assert 1.2 * thin < fat < 1.5 * thin
