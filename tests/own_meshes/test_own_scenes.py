import json
import shutil

import numpy as np
import pytest
import trimesh

from motorforge.batch.generating import generate
from motorforge.config import parse_config, with_options
from motorforge.errors import UserError
from motorforge.motor.export import export_motor, random_motor
from motorforge.scans.dataset import Dataset
from motorforge.simulation import set_up, simulate

HALF = np.array([0.06, 0.04, 0.015])
CASE = {"file": "case.stl", "class": "case"}


@pytest.fixture
def configure(tmp_path):
    """Configs for a 120 x 80 x 30 mm case with a screw at (40, 20), whose head ends 18 mm above the middle."""
    trimesh.creation.box(2000 * HALF).export(tmp_path / "case.stl")
    head, shank = trimesh.creation.cylinder(4, 3), trimesh.creation.cylinder(2, 10)
    (head.apply_translation((40, 20, 16.5)) + shank.apply_translation((40, 20, 10))).export(tmp_path / "screw.stl")

    def make(*groups, **tables):
        tables = {"classes": ["table", "case", "screw"], "sensor": {"resolution": 0.2}, "groups": groups} | tables
        return with_options(parse_config(tables, tmp_path), clean=True)

    return make


def local(points, pose):
    return (points - pose[:3, 3]) @ pose[:3, :3]


def assert_on_case(scan, scale=1, group=0):
    points = local(scan.points[scan.labels == 1], scan.attributes["world_from_groups"][group])
    assert len(points) > 300
    np.testing.assert_allclose((np.abs(points) - scale * HALF).max(axis=1), 0, atol=1e-5)
    return points


def test_a_group_moves_as_one_and_its_screws_follow(configure):
    jitter = {"shift_x": [100, 200], "turn_z": [-180, 180], "turn_x": [-10, 10]}
    config = configure({"jitter": jitter, "parts": [CASE, {"file": "screw.stl", "class": "screw", "screw": "lid"}]})
    poses = []
    for index in range(3):
        scan = simulate(config, 0, index)
        assert_on_case(scan)
        poses.append(pose := scan.attributes["world_from_groups"][0])
        (screw,) = scan.screws
        np.testing.assert_allclose(local(screw.position, pose), (0.04, 0.02, 0.018), atol=1e-6)
        np.testing.assert_allclose(screw.axis, pose[:3, 2], atol=1e-6)
        assert (screw.kind, set(scan.labels[scan.instances == screw.instance])) == ("lid", {2})
        assert 0.099 < pose[0, 3] < 0.201
    assert not np.allclose(poses[0], poses[1])


def test_a_given_screw_pose_is_in_the_files_coordinates(configure):
    screw = {"kind": "foot", "drive": "slot", "position": [4, 2, 0], "axis": [0, 3, 0]}
    part = {"file": "screw.stl", "class": "screw", "screw": screw, "unit": "cm", "rotation": [90, 0, 0]}
    (body,) = set_up(configure({"position": [0, 0, 100], "parts": [part]}), 0, 0).scene.bodies
    np.testing.assert_allclose([body.screw.position, body.screw.axis], [(0.04, 0, 0.12), (0, 0, 1)], atol=1e-9)


def test_open_and_flipped_meshes_scan_like_sound_ones(configure, tmp_path):
    box = trimesh.load_mesh(tmp_path / "case.stl")
    trimesh.Trimesh(box.vertices, box.faces[box.face_normals[:, 2] > -0.5, ::-1]).export(tmp_path / "bad.ply")
    sound, bad = (simulate(configure({"parts": [CASE | {"file": name}]}), 0, 0) for name in ("case.stl", "bad.ply"))
    np.testing.assert_allclose(bad.points, sound.points, atol=1e-6)


@pytest.mark.parametrize(("scale", "preset"), [(0.25, "zivid-one-plus-m"), (4, "zivid-one-plus-m"), (12, "kinect-v1")])
def test_camera_and_crop_fit_the_product(configure, scale, preset):
    sized = CASE | {"matrix": np.diag([scale, scale, scale, 1]).tolist()}
    config = configure({"position": [5000, 0, -3000], "parts": [sized]}, sensor={"preset": preset, "resolution": 0.3})
    for index in range(4):
        points = assert_on_case(simulate(config, 0, index), scale)
        top = points[points[:, 2] > 0.99 * scale * HALF[2], :2] / (scale * HALF[:2])
        for corner in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
            assert np.abs(top - corner).max(axis=1).min() < 0.15


def test_fixed_cameras_and_crop_box(configure):
    above = {"position": [0, 0, 700], "look_at": [0, 0, 0]}
    beside = {
        "position": [0, -600, 0],
        "look_at": [0, 0, 0],
        "jitter": {"shift_x": [5, 6]},
        "sensor": {"resolution": 0.1},
    }
    crop = {"position": [30, 0, 0], "size": [40, 500, 500]}
    scan = simulate(configure({"parts": [CASE]}, cameras=[above, beside], crop_box=crop, point_details=True), 0, 0)
    first, second = (sensor.world_from_sensor for sensor in scan.sensors)
    np.testing.assert_allclose(first[:3], [(1, 0, 0, 0), (0, -1, 0, 0), (0, 0, -1, 0.7)], atol=1e-9)
    np.testing.assert_allclose(second[:3], [(1, 0, 0, 0.0055), (0, 0, 1, -0.6), (0, -1, 0, 0)], atol=0.0005)
    assert [sensor.width for sensor in scan.sensors] == [384, 192]
    np.testing.assert_allclose(scan.points[scan.sensor == 0, 2], HALF[2], atol=1e-5)
    np.testing.assert_allclose(scan.points[scan.sensor == 1, 1], -HALF[1], atol=1e-5)
    assert (scan.points[:, 0].min(), scan.points[:, 0].max()) == pytest.approx((0.01, 0.05), abs=0.002)


def test_motors_ride_on_a_fixture_with_the_users_class_ids(configure):
    names = "table case screw upper_gear lower_gear armature magnet pole_pot connector gear_container cover".split()  # noqa: SIM905
    motors = [{"group": "pallet", "position": [x, 0, 45]} for x in (-70, 70)]
    motors[1]["parameters"] = {"family": "B0"}
    pallet = {"name": "pallet", "jitter": {"turn_z": 90}, "parts": [CASE]}
    scan = simulate(configure(pallet, motors=motors, classes=names, motor={"family": "A0", "stage": "closed"}), 0, 0)
    origins = [scan.attributes[f"world_from_{name}"][:3, 3] for name in ("motor", "motor_2")]
    np.testing.assert_allclose(origins, [(0, -0.07, 0.045), (0, 0.07, 0.045)], atol=1e-9)
    assert [json.loads(scan.attributes[f"{name}_parameters"])["family"] for name in ("motor", "motor_2")] == [
        "A0",
        "B0",
    ]
    seen = {scan.attributes["instance_names"][instance] for instance in scan.instances[scan.labels == 10]}
    assert seen == {"cover"}


@pytest.mark.parametrize("index", range(3))
def test_the_clamp_grips_a_product_without_cutting_into_it(configure, index):
    config = configure({"clamped": True, "parts": [CASE]}, clamp={"jaws": {"style": "plain"}, "placement": {"yaw": 0}})
    scene = set_up(config, 0, index).scene
    pose = scene.attributes["world_from_groups"][0]
    for jaw in (body for body in scene.bodies if body.name in ("left_jaw", "right_jaw")):
        surface = trimesh.Trimesh(jaw.mesh.vertices, jaw.mesh.faces).subdivide_to_size(0.004).vertices
        assert -1e-5 < (np.abs(local(surface, pose)) - HALF).max(axis=1).min() < 0.002
    assert {"left_jaw", "right_jaw"} <= {body.name for body in scene.bodies}
    assert_on_case(simulate(config, 0, index))


def test_an_exported_glb_motor_stands_in_for_ours(tmp_path):
    motor = random_motor({}, 2)
    export_motor(motor, tmp_path, "glb")
    facts = json.loads((tmp_path / "motor.json").read_text())
    kinds = {screw["file"]: screw["kind"] for screw in facts["screws"]}
    parts = [part | {"screw": kinds.get(part["file"])} for part in facts["parts"]]
    scene = set_up(parse_config({"groups": [{"clamped": True, "parts": parts}]}, tmp_path), 0, 0).scene
    for ours, theirs in zip(motor.bodies(), scene.bodies, strict=False):
        theirs = theirs.transformed(np.linalg.inv(scene.attributes["world_from_groups"][0]))
        np.testing.assert_allclose(theirs.mesh.bounds(), ours.mesh.bounds(), atol=1e-6)
        if ours.screw:
            np.testing.assert_allclose(theirs.screw.position, ours.screw.position, atol=5e-5)
            np.testing.assert_allclose(theirs.screw.axis, ours.screw.axis, atol=0.01)


def test_a_file_in_metres_is_not_taken_for_millimetres(configure, tmp_path):
    trimesh.creation.box(2 * HALF).export(tmp_path / "case.stl")
    with pytest.raises(UserError, match=r"case\.stl is 0\.12 mm across. Give the group its unit"):
        generate(tmp_path / "out", configure({"parts": [CASE]}))
    assert not (tmp_path / "out").exists()
    assert_on_case(simulate(configure({"unit": "m", "parts": [CASE]}), 0, 0))


def test_a_dataset_keeps_its_meshes_and_notices_others(configure, tmp_path):
    config = configure({"parts": [CASE]})
    expected = simulate(config, 0, 1).points
    generate(tmp_path / "out", config, count=1)
    trimesh.creation.box((50, 50, 50)).export(tmp_path / "case.stl")
    with pytest.raises(UserError, match="other meshes"):
        generate(tmp_path / "out", config, count=2)
    (tmp_path / "case.stl").unlink()
    moved = shutil.move(tmp_path / "out", tmp_path / "moved é")
    assert generate(moved, moved / "config.toml", count=2).written == 1
    np.testing.assert_array_equal(Dataset(moved)[1].points, expected)
