import csv
import struct

import h5py
import numpy as np
import pytest

from motorforge.errors import UserError
from motorforge.scans.formats import table
from motorforge.scans.info import describe
from motorforge.scans.reading import read_cloud

PLY_TYPES = {"i1": "char", "u1": "uint8", "i2": "short", "u2": "ushort", "i4": "int32", "f4": "float", "f8": "double"}


def random_records(seed, order="<"):
    rng = np.random.default_rng(seed)
    names = rng.permutation(["x", "Y", "z", "Label", "extra"]).tolist()
    kinds = {name: rng.choice(list(PLY_TYPES) if len(name) > 1 else ["f4", "f8"]) for name in names}
    records = np.zeros(rng.integers(1, 60), [(name, order + kind) for name, kind in kinds.items()])
    for name in names:
        records[name] = rng.integers(0, 9, len(records)) if len(name) > 1 else rng.normal(0, 500, len(records))
    return records


def as_lines(records):
    return "".join(" ".join(map(repr, row)) + "\n" for row in records.tolist()).encode()


def pcd_bytes(records, encoding, count=None):
    types = [records.dtype[name] for name in records.dtype.names]
    count = count or len(records)
    header = (
        f"VERSION .7\nFIELDS {' '.join(records.dtype.names)}\nSIZE {' '.join(str(kind.itemsize) for kind in types)}\n"
        f"TYPE {' '.join(kind.kind.upper() for kind in types)}\nWIDTH {count}\nHEIGHT 1\nPOINTS {count}\n"
        f"DATA {encoding}\n"
    ).encode()
    if encoding != "binary_compressed":
        return header + (as_lines(records) if encoding == "ascii" else records.tobytes())
    raw = b"".join(records[name].tobytes() for name in records.dtype.names)
    literals = b"".join(bytes([len(run) - 1]) + run for run in (raw[at : at + 32] for at in range(0, len(raw), 32)))
    return header + struct.pack("<II", len(literals), len(raw)) + literals


def ply_bytes(records, encoding, count=None):
    properties = "".join(f"property {PLY_TYPES[records.dtype[name].str[1:]]} {name}\n" for name in records.dtype.names)
    header = f"ply\nformat {encoding} 1.0\nelement camera 1\nproperty uchar id\n"
    header += f"element vertex {count or len(records)}\n{properties}end_header\n"
    return header.encode() + (b"7\n" + as_lines(records) if encoding == "ascii" else b"\7" + records.tobytes())


ENCODINGS = [
    ("a.pcd", pcd_bytes, "ascii"),
    ("a.pcd", pcd_bytes, "binary"),
    ("a.pcd", pcd_bytes, "binary_compressed"),
    ("a.ply", ply_bytes, "ascii"),
    ("a.ply", ply_bytes, "binary_little_endian"),
    ("a.ply", ply_bytes, "binary_big_endian"),
]


@pytest.mark.parametrize(("name", "encode", "encoding"), ENCODINGS)
class TestEveryEncoding:
    def test_any_field_order_and_type(self, saved, name, encode, encoding):
        for seed in range(25):
            records = random_records(seed, ">" if "big" in encoding else "<")
            cloud = read_cloud(saved(name, encode(records, encoding)))
            np.testing.assert_array_equal(cloud.points.T, [records["x"], records["Y"], records["z"]])
            np.testing.assert_array_equal(cloud.labels, records["Label"])
            np.testing.assert_array_equal(cloud.fields["extra"], records["extra"])

    @pytest.mark.parametrize("change", [-2, 1, 10**12])
    def test_a_header_that_lies(self, saved, name, encode, encoding, change):
        records = random_records(0)
        with pytest.raises(UserError, match=r"the header (promises|says)"):
            read_cloud(saved(name, encode(records, encoding, len(records) + change)))

    def test_truncation_is_always_noticed(self, saved, name, encode, encoding):
        whole = encode(random_records(0), encoding)
        for length in np.random.default_rng(0).integers(len(whole) - 30, size=40):
            with pytest.raises(UserError):
                read_cloud(saved(name, whole[:length]))

    def test_damage_gives_a_message_or_the_same_number_of_rows(self, saved, name, encode, encoding):
        records, rng = random_records(0), np.random.default_rng(1)
        whole = np.frombuffer(encode(records, encoding), np.uint8)
        for _ in range(100):
            damaged = whole.copy()
            damaged[rng.integers(300, size=2)] = rng.choice(list(b'09 \n-,"e\xff'), 2)
            try:
                assert len(read_cloud(saved(name, damaged.tobytes())).points) == len(records)
            except UserError as error:
                assert name in str(error)

    def test_the_size_limit(self, saved, monkeypatch, name, encode, encoding):
        monkeypatch.setattr(table, "MAX_POINTS", 3)
        with pytest.raises(UserError, match="more than the limit"):
            read_cloud(saved(name, encode(random_records(0), encoding)))


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.pcd", {"compressed": True}), ("a.pcd", {"write_ascii": True}), ("a.ply", {}), ("a.xyzrgb", {}), ("a.pts", {})],
)
def test_files_from_open3d(tmp_path, name, options):
    open3d = pytest.importorskip("open3d")
    rng = np.random.default_rng(0)
    points, colors = np.repeat(rng.integers(-99, 99, (200, 3)) / 4, 20, axis=0), rng.integers(256, size=(4000, 3))
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    cloud.colors = open3d.utility.Vector3dVector(colors / 255)
    open3d.io.write_point_cloud(str(tmp_path / name), cloud, **options)
    read = read_cloud(tmp_path / name)
    np.testing.assert_array_equal(read.points, points)
    np.testing.assert_array_equal(read.colors, colors)


def test_ascii_pcd_with_decimal_commas_and_large_coordinates(saved):
    header = "\ufeffFIELDS x y z rgb label\nSIZE 4 4 4 4 4\nTYPE F F F F U\nWIDTH 1\nHEIGHT 2\nDATA ascii\n"
    body = "-254,2192 5648349,895035 262,4145 2,341805152e-38 4\nnan nan nan 0 4294967295\n"
    cloud = read_cloud(saved("a.pcd", (header + body).replace("\n", "\r\n")))
    assert cloud.points[0].tolist() == [-254.2192, 5648349.895035, 262.4145]
    assert (cloud.colors[0].tolist(), cloud.labels.tolist()) == ([255, 0, 0], [4, -1])
    assert cloud.measured.tolist() == [True, False]


def test_arrays_in_their_usual_shapes(saved, tmp_path):
    points, labels = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 3 * 10
    both = np.column_stack([points, labels])
    paths = [saved("a.npy", both), saved("b.npy", both.T), saved("c.npy", both.reshape(5, 8, 4).astype(">f8"))]
    paths.append(saved("d.npy", np.rec.fromarrays(both.T, names="X,Y,Z,class")))
    np.savez_compressed(tmp_path / "e.npz", xyz=points, labels=labels, pose=np.eye(4))
    np.savez(tmp_path / "f.npz", both)
    with h5py.File(tmp_path / "g.h5", "w") as file:
        file.update(data=points.reshape(2, 20, 3), label=labels.reshape(2, 20))
    for path in [*paths, tmp_path / "e.npz", tmp_path / "f.npz", tmp_path / "g.h5"]:
        cloud = read_cloud(path)
        np.testing.assert_array_equal(np.column_stack([cloud.points, cloud.labels]), both)


def test_bad_files_name_their_cause(saved):
    whole = saved("whole.npy", np.ones((100, 3))).read_bytes()
    cases = {
        saved("cut.npy", whole[:-9]): "truncated",
        saved("array.pcd", whole): "content is NPY",
        saved("cloud.txt", pcd_bytes(random_records(0), "ascii")): "content is PCD",
        saved("table.ply", "1 2 3\n"): "extension is wrong",
        saved("scan.e57", "ASTM-E57"): "not a scan format",
        saved("pickle.npy", np.array([{}], object)): "pickled",
        saved("flat.npy", np.ones(9)): "not N x 3",
        saved("cut.h5", b"\x89HDF\r\n\x1a\n" + bytes(30)): "damaged",
    }
    for path, cause in cases.items():
        with pytest.raises(UserError, match=f"{path.name}.*{cause}"):
            read_cloud(path)


@pytest.mark.parametrize("name", ["a.las", "a.laz"])
def test_las(tmp_path, saved, name):
    laspy = pytest.importorskip("laspy")
    las = laspy.create(point_format=3)
    las.header.offsets, las.header.scales = [665_000, 5_648_000, 0], [0.001] * 3
    points = np.round(np.random.default_rng(0).random((500, 3)) * 50 + las.header.offsets, 3)
    las.x, las.y, las.z = points.T
    las.classification, las.red = np.full(500, 6), np.full(500, 65535)
    las.write(tmp_path / name)
    cloud = read_cloud(tmp_path / name)
    np.testing.assert_allclose(cloud.points, points, rtol=0, atol=1e-6)
    assert (cloud.labels[0], cloud.colors[0].tolist()) == (6, [255, 0, 0])
    with pytest.raises(UserError, match="truncated"):
        read_cloud(saved(name, (tmp_path / name).read_bytes()[:-340]))


def test_real_files_match_their_index(real_data):
    with (real_data / "formats/index.tsv").open(encoding="utf-8") as stream:
        entries = list(csv.DictReader(stream, delimiter="\t"))
    assert entries
    for entry in entries:
        found = describe(real_data / "formats" / entry["path"])
        assert (found["points"], found["finite"]) == (int(entry["points"]), int(entry["finite_points"]))
        bounds = [float(value) for value in f"{entry['min_xyz']} {entry['max_xyz']}".split()]
        np.testing.assert_allclose(found["min"] + found["max"], bounds, rtol=1e-7, atol=1e-7, err_msg=entry["path"])
