import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motorforge.config import Config
from motorforge.errors import UserError
from motorforge.poses import rotation, transform_points, translation
from motorforge.simulation import simulate
from motorseg.hand_eye import read_hand_eye
from motorseg.metrics import angle_between, match


def assert_finds_the_cover_screws(scan, screws, world_from_frame=None, metres=1.0):
    pose = np.eye(4) if world_from_frame is None else world_from_frame
    truth = [screw for screw in scan.screws if screw.kind == "cover"]
    found = [screw for screw in screws if screw.kind == "cover"]
    assert len(found) == len(truth) >= 3
    for screw in found:
        position = transform_points(pose, screw.position * metres)
        nearest = min(truth, key=lambda true: np.linalg.norm(true.position - position))
        assert np.linalg.norm(nearest.position - position) < 0.001
        assert angle_between(nearest.axis, pose[:3, :3] @ screw.axis) < 0.5


@pytest.mark.parametrize(("seed", "metres", "away"), [(0, 1, 1), (1, 0.001, 2), (2, 1, 4e5)])
def test_any_frame_unit_and_order(detector, motor_scan, seed, metres, away):
    rng, pose = np.random.default_rng(seed), np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.random(rng=rng).as_matrix(), rng.normal(0, away, 3)
    order = rng.permutation(len(motor_scan.points))
    prediction = detector(transform_points(np.linalg.inv(pose), motor_scan.points[order]) / metres)
    assert_finds_the_cover_screws(motor_scan, prediction.screws, pose, metres)
    assert (prediction.labels == motor_scan.labels[order]).mean() > 0.99


def test_an_organised_full_frame_with_a_hand_eye_matrix(detector, capfd):
    scan = simulate(Config(crop={"enabled": False}, point_details=True, motor={"stage": "closed"}), 4242, 1)
    sensor = scan.sensors[0]
    frame = np.full((sensor.height * sensor.width, 3), np.nan, np.float32)
    frame[scan.pixel] = transform_points(np.linalg.inv(sensor.world_from_sensor), scan.points)
    prediction = detector(frame.reshape(1200, 1920, 3), unit="m", hand_eye=sensor.world_from_sensor)
    assert prediction.labels.shape == (1200, 1920)
    np.testing.assert_array_equal(prediction.labels.ravel() == -1, np.isnan(frame[:, 0]))
    for outcome in match(scan.screws, prediction.screws):
        assert outcome.screw and (outcome.detection or outcome.kind == "side" or outcome.screw.visible < 0.3)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("index", range(2))
def test_no_motor_or_no_cover_screws_give_none(detector, index):
    empty = Config(clamp={"jaws": {"empty": True, "bolts": 8}, "surroundings": {"bolt_heads": 150}})
    assert detector(simulate(empty, 4242, index).points).screws == ()
    opened = simulate(Config(motor={"stage": "cover_off"}), 4242, index)
    assert all(screw.kind == "side" for screw in detector(opened.points).screws)


@pytest.mark.parametrize(
    "points",
    [
        np.empty((0, 3)),
        np.full((4, 5, 3), np.nan),
        np.ones((50, 3)),
        np.outer(np.linspace(0.1, 0.4, 500), (1, 2, 0)),
        np.random.default_rng(0).random((20_000, 3)) * (0.3, 0.3, 0),
        np.random.default_rng(0).random((20_000, 3)) * 0.3,
    ],
    ids=["none", "nan", "one point", "line", "plane", "fog"],
)
def test_degenerate_frames_give_no_screws(detector, points):
    prediction = detector(points, unit="m")
    assert prediction.screws == () and prediction.labels.shape == points.shape[:-1]


def test_bad_frames_get_a_message(detector, motor_scan):
    with pytest.raises(UserError, match="N x 3"):
        detector(motor_scan.points.T)
    room = np.random.default_rng(0).random((50_000, 3)) * (6, 5, 2.5)
    for unit in (None, "m"):
        with pytest.raises(UserError, match="room-sized"):
            detector(room, unit=unit)
    with pytest.raises(UserError, match="unit"):
        detector(motor_scan.points * 1000, unit="m")
    with pytest.raises(UserError, match="unit"):
        detector(motor_scan.points, unit="mm")


POSE = translation(120.5, -33.25, 800) @ rotation(10, 170, 33)


def rows(separator, decimal="."):
    return [separator.join(f"{value:.8f}".replace(".", decimal) for value in row) for row in POSE]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(rows(" ")),
        "\ufeff# camera 2, 2026-01-05\r\n" + "\r\n".join(rows(",")),
        "Hand-eye 4x4\n" + "\n".join(rows(";", ",")),
        "\n".join(rows("\t")[:3]),
        str(POSE.tolist()),
        "%YAML:1.0\nPose: !!opencv-matrix\n  rows: 4\n  cols: 4\n  dt: d\n  data: [" + ", ".join(rows(", ")) + "]",
        "__version__:\n  serializer: 1\nFloatMatrix:\n  Data: [\n" + ",\n".join(f"[{row}]" for row in rows(", ")) + "]",
    ],
)
def test_hand_eye_files_as_people_save_them(text, tmp_path):
    (tmp_path / "pose.txt").write_text(text, "utf-8")
    np.testing.assert_allclose(read_hand_eye(tmp_path / "pose.txt"), POSE, atol=1e-7)


@pytest.mark.parametrize(
    ("matrix", "message"), [(POSE.T, "transpose"), (POSE * [2, 2, 2, 1], "scales"), (np.eye(3), "16 numbers")]
)
def test_a_matrix_that_is_no_pose_is_refused(matrix, message, tmp_path):
    np.savetxt(tmp_path / "pose.txt", matrix)
    with pytest.raises(UserError, match=message):
        read_hand_eye(tmp_path / "pose.txt")
