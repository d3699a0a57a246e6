import numpy as np
import pytest

from motorforge.errors import UserError
from motorforge.scans.formats import rows
from motorforge.scans.reading import ReadOptions, read_cloud

POINTS = [[-254.2192, -729.8608, 1262.4145], [0.5, 2, -3.25]]


@pytest.mark.parametrize(
    "text",
    [
        "-254.2192 -729.8608 1262.4145 1\n.5 2. -3.25 5",
        "-254,2192 -729,8608 1262,4145 1\r\n0,5 2 -3,25 5\r\n",
        "\ufeffX;Y;Z;Class\r\n-254,2192;-729,8608;1.262,4145;1\r\n;;;\r\n0,5;2;-3,25;5,0\r\n",
        'Scan 7, cell 2\n\n"x","y","z","label"\n"-254,2192","-729,8608","1 262,4145",1\n"0,5",2,"-3,25",5\n',
        'x,y,z,label\n-254.2192,-729.8608,"1,262.4145",1\n0.5,2,-3.25,5\n',
        "//X Y Z scalar_Label\n2\n-2.542192E+2\t-729.8608  1262.4145 1.000 \n# moved\n5e-1 +2 -3.25 5.000\n\n",
        "sep=,\nid, label, z, y, x,\nP1, 1, 1262.4145, -729.8608, -254.2192,\nP2, 5, -3.25, 2, 0.5,\n",
        "X [mm]\tY [mm]\tZ [mm]\tlabel\r-254.2192\t-729.8608\t1262.4145\t1\r0.5\t2\t\N{MINUS SIGN}3.25\t5\r",
        ",0,1,2,3\n0,-254.2192,-729.8608,1262.4145,1\n1,0.5,2,-3.25,5\n",
    ],
)
def test_tables_as_people_save_them(saved, text):
    cloud = read_cloud(saved("scan.txt", text))
    assert (cloud.points.tolist(), cloud.labels.tolist()) == (POINTS, [1, 5])
    assert cloud.unit == ("mm" if "[mm]" in text else None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("x,y,z\n", "no points"),
        ("1 2 3\n4 5 6\n7 8", "line 3 should hold 3 values"),
        ("1.2.3 2 3\n4 5 6\n", "line 1: '1.2.3'"),
        ("x,y,z\n#DIV/0!,2,3\n4,5,6\n", "line 2: '#DIV/0!'"),
        ("3\n1 2 3\n4 5 6\n", "promises 3 points"),
        ("1.5;2;3\n1,234;2;3\n", "line 2: '1,234' has another decimal mark"),
        ("-254,2192,-729,8608,262,4145\n", "three with decimal commas"),
        ("x,y,z\n-254,2192,-729,8608,262,4145\n", "names 3 columns, but the rows hold 6"),
        ("1.5mm 2 3 4\n2.5mm 2 3 4\n", "x holds '1.5mm'"),
        ("id,a,b,c\n1,2,3,4\n", "no x, y and z"),
        ("x y z label\n1 2 3 1\n4 5 6 3.5\n", "row 2 has the label 3.5"),
        ("1 2 3 1\n4 5 6 3.5\n7 8 9 2\n", "row 2 has the label 3.5"),
        ("1 2 3\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(saved, text, cause):
    with pytest.raises(UserError, match=f"scan.txt: .*{cause}"):
        read_cloud(saved("scan.txt", text))


@pytest.mark.parametrize("seed", range(40))
def test_numbers_are_read_as_python_reads_them(saved, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(rows, "_BLOCK", 700)
    separator, mark = [(" ", "."), (" ", ","), (";", ","), (",", "."), ("\t", ","), ("|", ".")][seed % 6]
    values = rng.normal(size=(200, 3)) * 10.0 ** rng.integers(-3, 9, (200, 3))
    values[rng.random(200) < 0.1] = np.nan
    values[:30] = np.round(values[:30])  # Columns start as float32 and must widen later.
    style = str(rng.choice(["%.4f", "%r", "%.15e", "%+.9G", "%14.3f"]))
    cells = [[style % value for value in row] for row in values.tolist()]
    text = str(rng.choice(["\n", "\r\n", "\n\n"])).join(separator.join(row).replace(".", mark) for row in cells)
    expected = [[float(cell) for cell in row] for row in cells]
    np.testing.assert_array_equal(read_cloud(saved("scan.xyz", text)).points, expected)


def test_rows_without_a_measurement_keep_their_place(saved):
    cloud = read_cloud(saved("scan.csv", "x,y,z,label\n1,2,3,1\n,,,0\n-nan(ind),1.#QNAN,inf,\n0,0,0,2\n0,0,1,3\n"))
    assert cloud.measured.tolist() == [True, False, False, False, True]
    assert cloud.labels.tolist() == [1, 0, -1, 2, 3]


def test_a_scan_that_starts_with_many_empty_rows(saved):
    cloud = read_cloud(saved("scan.csv", "x,y,z,label\n" + ",,,0\n" * 2000 + "1.5,2,3,1\n" * 50))
    assert np.flatnonzero(cloud.measured).tolist() == list(range(2000, 2050))


def test_blensor_gives_noisy_points_and_object_ids(saved):
    hit = [0.1, 0.2, 0.3, 3, 3.1, 1, 2, 2, 1.25, 2.5, 2.75, 1700951363, 10, 20, 30, 7]
    text = "".join(" ".join(f"{value:.18e}" for value in row) + "\n" for row in (hit, [0] * 16))
    for name in ("scan.numpy", "scan.txt"):
        cloud = read_cloud(saved(name, text))
        assert cloud.points[0].tolist() == [1.25, 2.5, 2.75]
        assert (cloud.labels[0], cloud.colors[0].tolist()) == (1700951363, [10, 20, 30])
        assert cloud.measured.tolist() == [True, False]


def test_nameless_columns(saved):
    assert read_cloud(saved("intensity.xyz", "1 2 3 0.25\n4 5 6 0.7\n7 8 9 0\n")).labels is None
    leica = read_cloud(saved("leica.pts", "1\n1 2 3 -900 10 20 30\n"))
    assert (leica.labels, leica.colors.tolist()) == (None, [[10, 20, 30]])
    named = read_cloud(saved("odd.xyz", "9 3 2 1 4\n"), ReadOptions(columns="_,z,y,x,label"))
    assert (named.points.tolist(), named.labels.tolist()) == ([[1, 2, 3]], [4])
