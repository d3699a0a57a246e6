import shutil
import subprocess

import numpy as np
import pytest

from motorforge.errors import UserError
from motorforge.scans.classes import MOTOR, label_colors
from motorforge.scans.cloud import Cloud
from motorforge.scans.reading import read_cloud
from motorforge.scans.writing import WRITABLE, convert, write_cloud

RNG = np.random.default_rng(0)
NEAR = RNG.normal(size=(50, 3)).astype(np.float32)
FAR = NEAR + np.array([665_187.0, 5_648_349.0, 241.0])
LABELS = RNG.integers(-1, 10, 50)


@pytest.mark.parametrize("suffix", WRITABLE)
@pytest.mark.parametrize("points", [NEAR, FAR], ids=["near", "far"])
def test_rows_labels_and_precision_survive(tmp_path, suffix, points):
    points = points.copy()
    points[7] = np.nan
    notes = write_cloud(tmp_path / f"a{suffix}", Cloud(points, LABELS, fields={"intensity": np.arange(50.0)}))
    back = read_cloud(tmp_path / f"a{suffix}")
    np.testing.assert_array_equal(back.points.astype(points.dtype), points)
    np.testing.assert_array_equal(back.labels, LABELS)
    assert "intensity" in notes[0] if suffix in (".npy", ".xyz") else back.fields["intensity"][49] == 49


@pytest.mark.parametrize("suffix", [".ply", ".pcd"])
@pytest.mark.parametrize("points", [NEAR, FAR], ids=["near", "far"])
def test_open3d_sees_points_class_colours_and_labels(tmp_path, suffix, points):
    open3d = pytest.importorskip("open3d")
    path = tmp_path / f"a{suffix}"
    write_cloud(path, Cloud(points, np.abs(LABELS), unit="mm", classes=MOTOR))
    cloud = open3d.io.read_point_cloud(str(path))
    np.testing.assert_allclose(cloud.points, points, rtol=0, atol=1e-9)
    np.testing.assert_allclose(np.asarray(cloud.colors) * 255, label_colors(np.abs(LABELS)))
    np.testing.assert_array_equal(open3d.t.io.read_point_cloud(str(path)).point.label.numpy()[:, 0], np.abs(LABELS))
    assert (read_cloud(path).unit, read_cloud(path).classes) == ("mm", MOTOR)


@pytest.mark.parametrize(
    ("tool", "first", "second"), [("pcl_ply2pcd", "a.ply", "b.pcd"), ("pcl_pcd2ply", "a.pcd", "b.ply")]
)
def test_labels_survive_pcl(tmp_path, tool, first, second):
    if not shutil.which(tool):
        pytest.skip("PCL's tools are not installed (apt install pcl-tools)")
    write_cloud(tmp_path / first, Cloud(NEAR, LABELS, classes=MOTOR))
    subprocess.run([tool, first, second], cwd=tmp_path, check=True, capture_output=True)
    np.testing.assert_array_equal(read_cloud(tmp_path / second).labels, LABELS)


def test_a_field_name_cannot_become_a_formula(tmp_path):
    write_cloud(tmp_path / "a.csv", Cloud(NEAR, fields={"=SUM(A1,\nB2)": LABELS}))
    assert (tmp_path / "a.csv").read_text().splitlines()[0] == "x,y,z,SUM_A1_B2"


def test_nothing_overwrites_its_input_or_a_good_file(saved, tmp_path):
    source, good = saved("a.csv", "1;2;3\n"), saved("good.ply", "kept")
    (tmp_path / "link.csv").hardlink_to(source)
    with pytest.raises(UserError, match="also the input"):
        convert(source, tmp_path / "link.csv")
    with pytest.raises(UserError, match="line 2"):
        convert(saved("bad.csv", "1;2;3\n4;5\n"), good)
    assert (source.read_text(), good.read_text()) == ("1;2;3\n", "kept")
