import json
import tomllib

import numpy as np
import pytest
from PIL import Image

from motorforge.cli import app as motorforge
from motorforge.cli import run
from motorforge.config import Config, parse_config
from motorforge.poses import rotation, transform_points, translation
from motorforge.scans.cloud import Cloud
from motorforge.scans.reading import read_cloud
from motorforge.scans.writing import write_cloud
from motorforge.simulation import simulate
from motorseg.calibration import measure
from motorseg.cli import app as motorseg


@pytest.fixture
def call(capsys):
    def call(app, *arguments):
        with pytest.raises(SystemExit) as end:
            run(app, [str(argument) for argument in arguments])
        return end.value.code, capsys.readouterr().out

    return call


@pytest.fixture
def scan_file(motor_scan, tmp_path):
    """In millimetres, with rows that hold no measurement."""
    points = motor_scan.points * 1000
    points[5], points[9] = np.nan, 0
    write_cloud(tmp_path / "in" / "scan.pcd", Cloud(points))
    return tmp_path / "in" / "scan.pcd"


def test_predict_keeps_rows_unit_and_frame(call, scan_file, motor_scan, tmp_path):
    assert call(motorseg, "predict", scan_file, tmp_path / "out.npy")[0] == 0
    table = np.load(tmp_path / "out.npy")
    np.testing.assert_array_equal(table[:, :3], read_cloud(scan_file).points)
    assert np.flatnonzero(table[:, 3] == -1).tolist() == [5, 9]
    assert (table[:, 3] == motor_scan.labels).mean() > 0.99
    assert "also the input" in call(motorseg, "predict", scan_file, scan_file)[0]


def test_screws_in_the_robots_frame_with_a_picture(call, scan_file, motor_scan, tmp_path):
    pose = translation(100, 200, 300) @ rotation(x=90)
    np.savetxt(tmp_path / "pose.txt", pose)
    options = ["--json", "--hand-eye", tmp_path / "pose.txt", "--picture", tmp_path / "screws.png"]
    found = [s for s in json.loads(call(motorseg, "screws", scan_file, *options)[1])["screws"] if s["kind"] == "cover"]
    truth = transform_points(pose, [1000 * screw.position for screw in motor_scan.screws if screw.kind == "cover"])
    distances = np.linalg.norm(truth[:, None] - [screw["position"] for screw in found], axis=2)
    assert len(found) == len(truth) and distances.min(axis=1).max() < 1
    assert all(screw["axis"][1] < -0.98 and screw["confidence"] > 0.5 for screw in found)
    assert len(Image.open(tmp_path / "screws.png").getcolors(10**6)) > 200


def test_a_bad_file_does_not_hold_up_its_folder(call, scan_file, tmp_path):
    (scan_file.parent / "broken.pcd").write_bytes(scan_file.read_bytes()[:5000])
    assert "1 of 2 scans" in call(motorseg, "predict", scan_file.parent, tmp_path / "out")[0]
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["scan.ply"]


def test_calibration_recovers_a_known_camera(call, tmp_path):
    defects = {"noise_scale": 3, "hole_share": 0.05, "outlier_share": 0.004}
    real = simulate(Config(sensor={"resolution": 0.4}, defects=defects, viewpoint={"distance": 840}), 8, 0)
    write_cloud(tmp_path / "real.ply", Cloud(transform_points(rotation(30, 40, 50), 1000 * real.points)))
    assert call(motorseg, "calibrate", tmp_path / "real.ply", tmp_path / "sensor.toml")[0] == 0
    config = parse_config(tomllib.loads((tmp_path / "sensor.toml").read_text()))
    assert config.sensor["resolution"] == pytest.approx(0.4, rel=0.15)
    assert config.defects["noise_scale"][0] < 3 < config.defects["noise_scale"][1]
    assert 0.02 < np.mean(config.defects["hole_share"]) < 0.1


def test_measuring_a_plane_of_known_spacing_and_noise():
    rng = np.random.default_rng(0)
    plane = np.c_[np.mgrid[:200, :200].reshape(2, -1).T * 0.0005, rng.normal(0, 0.0001, 40_000)]
    figures = measure(transform_points(rotation(20, 30), plane))
    assert (figures.spacing, figures.noise) == pytest.approx((0.0005, 0.0001), rel=0.07)
    assert figures.dropout < 0.001 and figures.outliers < 0.001


def test_the_guide_from_prediction_to_finetuning(call, request, tmp_path):
    """The commands of docs/your-cell.md.

    The simulation's labels stand in for the corrections made in CloudCompare, with the pot counted as container.
    """
    cell = request.config.rootpath / "training" / "configs" / "other_cell.toml"
    assert call(motorforge, "generate", tmp_path / "cell", "--config", cell, "--count", 2, "--workers", 1)[0] == 0
    truths = [read_cloud(tmp_path / "cell", index=index) for index in range(2)]
    for index, truth in enumerate(truths):
        write_cloud(tmp_path / "scans" / f"{index}.pcd", Cloud(truth.points * 1000))
    assert call(motorseg, "predict", tmp_path / "scans", tmp_path / "labelled")[0] == 0
    for index, truth in enumerate(truths):
        file = tmp_path / "labelled" / f"{index}.ply"
        write_cloud(
            file,
            Cloud(
                read_cloud(file).points,
                fields={"scalar_label": np.where(truth.labels == 4, 2, truth.labels).astype(np.float32)},
            ),
        )
    assert call(motorforge, "import", tmp_path / "real", tmp_path / "labelled", "--classes", "motor")[0] == 0
    assert (
        call(
            motorseg,
            "finetune",
            "motor",
            tmp_path / "real",
            tmp_path / "tuned",
            "--steps",
            16,
            "--learning-rate",
            0.004,
        )[0]
        == 0
    )
    before, after = (
        json.loads(call(motorseg, "evaluate", model, tmp_path / "real", "--json")[1])
        for model in ("motor", tmp_path / "tuned")
    )
    assert after["classes"]["gear_container"]["accuracy"] > before["classes"]["gear_container"]["accuracy"] + 0.1
    assert (
        json.loads(call(motorseg, "screws", tmp_path / "scans" / "0.pcd", "--model", tmp_path / "tuned", "--json")[1])[
            "unit"
        ]
        == "mm"
    )
