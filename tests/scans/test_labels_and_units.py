import numpy as np
import pytest

from motorforge.errors import UserError
from motorforge.scans.classes import MOTOR, WORKCELL, ClassSet, label_colors
from motorforge.scans.cloud import MIN_REPEATS, measured_rows
from motorforge.scans.reading import ReadOptions, read_cloud
from motorforge.scans.units import resolve_unit

COLOURED = "x y z r g b part\n1 1 1 255 0 0 10\n2 2 2 0 0 128 20\n3 3 3 255 0 0 255\n"


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({"label_field": "PART"}, [10, 20, 255]),
        ({"label_field": "7", "label_map": "10=cover,20=10,*=ignore"}, [1, 10, -1]),
        ({"label_colors": "#FF0000=screw,000080=background"}, [5, 0, 5]),
        ({"label_colors": "ff0000=b,*=a", "classes": "a,b"}, [1, 0, 1]),
        ({"label_file": "truth/{stem}.txt"}, [4, 0, 2]),
        ({"label_file": "truth/{stem}.npy"}, [7, 8, 9]),
    ],
)
def test_label_sources(saved, options, labels):
    saved("truth/a.txt", "\ufefflabel\r\n4\r\n0\r\n2\r\n")
    saved("truth/a.npy", np.array([7.0, 8, 9]))
    assert read_cloud(saved("a.txt", COLOURED), ReadOptions(**options)).labels.tolist() == labels


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label_field": "parts"}, "Did you mean 'part'"),
        ({"label_colors": "ff0000=screw"}, r"000080 \(1 points\)"),
        ({"label_colors": "ff0000=scerw"}, "Did you mean 'screw'"),
        ({"label_file": "short.txt"}, "3 rows, but .* has 2 labels"),
        ({"label_file": "{stem}.lost"}, "a.lost does not exist"),
    ],
)
def test_label_mistakes(saved, options, cause):
    saved("short.txt", "1\n2\n")
    with pytest.raises(UserError, match=cause):
        read_cloud(saved("a.txt", COLOURED), ReadOptions(**options))


def test_labels_by_name_beside_the_scan_and_from_cloudcompare(saved):
    names = saved("names.csv", "x,y,z,class\n1,1,1,screw\n2,2,2,cover\n3,3,3,\n")
    assert read_cloud(names, classes=MOTOR).labels.tolist() == [5, 1, -1]
    saved("b.labels", "3\n4\n")
    assert read_cloud(saved("b.xyz", "1 1 1\n2 2 2\n")).labels.tolist() == [3, 4]
    scalars = saved("c.txt", "x y z scalar_Intensity scalar_Constant\n1 1 1 7 2.0\n2 2 2 9 nan\n")
    assert read_cloud(scalars).labels.tolist() == [2, -1]


def test_the_papers_two_screw_labels_are_both_screws(saved):
    path = saved("paper.npy", np.array([[1, 2, 3, 0, 0, 0, label] for label in (0, 4, 5, 6)], float))
    assert read_cloud(path).labels.tolist() == [0, 4, 5, 5]
    assert read_cloud(path, classes=WORKCELL).labels.tolist() == [0, 4, 5, 6]


def test_huge_ids_get_a_colour():
    assert label_colors(np.array([1700951363, -1])).any(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("seed", range(5))
def test_only_a_point_repeated_very_often_is_no_measurement(seed):
    rng = np.random.default_rng(seed)
    points, rows = rng.integers(1, 60, (100_000, 3)).astype(np.float32), rng.permutation(100_000)
    points[rows[:MIN_REPEATS]] = 5, 0.5, 7
    points[rows[MIN_REPEATS : 2 * MIN_REPEATS - 1]] = 5, 7, 0.5
    assert np.flatnonzero(~measured_rows(points)).tolist() == sorted(rows[:MIN_REPEATS])


def plate(across, spacing):
    steps = np.arange(1, across / 2**0.5 / spacing) * spacing
    return np.stack(np.meshgrid(steps, steps, [1.0]), axis=-1).reshape(-1, 3)


@pytest.mark.parametrize(
    ("across", "spacing", "classes", "unit"),
    [
        (0.3, 0.001, MOTOR, "m"),
        (300, 1, MOTOR, "mm"),
        (300, 6, MOTOR, "mm"),
        (8, 0.04, WORKCELL, "m"),
        (8000, 40, WORKCELL, "mm"),
    ],
)
def test_the_only_plausible_unit_is_taken_and_said(capsys, across, spacing, classes, unit):
    strays = [[np.nan] * 3, [0, 0, 0], [1e6, 0, 0]]
    found = resolve_unit(np.concatenate([plate(across, spacing), strays]), classes)
    assert (found.name, found.metres) == (unit, {"m": 1, "mm": 0.001}[unit])
    assert f"taken as {unit}," in found.note
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("across", "spacing", "classes", "cause"),
    [
        (9, 0.03, MOTOR, "room-sized"),
        (2.5, 0.02, MOTOR, "room-sized"),
        (9000, 30, MOTOR, "room-sized"),
        (0.3, 0.001, WORKCELL, "unclear"),
        (0.3, 0.001, ClassSet(("a", "b")), "own classes"),
    ],
)
def test_otherwise_the_unit_is_asked_for(across, spacing, classes, cause):
    with pytest.raises(UserError, match=f"{cause}.*--unit"):
        resolve_unit(plate(across, spacing), classes)
    assert resolve_unit(plate(across, spacing), classes, "cm").metres == 0.01
