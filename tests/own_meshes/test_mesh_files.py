import sys

import numpy as np
import pytest
import trimesh

from motorforge.errors import UserError
from motorforge.scenes.own.mesh_files import read_mesh

BOX = trimesh.creation.box((120.5, 80.25, 30.75))
TEXT = {
    "obj": BOX.export(file_type="obj", header=None),
    "stl": BOX.export(file_type="stl_ascii"),
    "ply": BOX.export(file_type="ply", encoding="ascii").decode(),
}
BINARY = {kind: BOX.export(file_type=kind) for kind in ("stl", "ply", "glb")}
NAMED = {
    "obj": ("f ", "o Gehäuse\nf "),
    "stl": ("solid", "solid Gehäuse"),
    "ply": ("element", "comment Größe\nelement"),
}


def read(tmp_path, kind, data):
    path = tmp_path / f"Teil é.{kind.upper()}"
    path.write_bytes(data)
    return read_mesh(path)


def assert_is_box(mesh):
    shape = trimesh.Trimesh(mesh.vertices, mesh.faces)
    assert shape.volume == pytest.approx(120.5 * 80.25 * 30.75)
    np.testing.assert_allclose(shape.extents, (120.5, 80.25, 30.75))


@pytest.fixture(autouse=True)
def only_core_packages(monkeypatch):
    """trimesh reaches for these, but they are not among our dependencies."""
    for name in ("charset_normalizer", "chardet"):
        monkeypatch.setitem(sys.modules, name, None)


@pytest.mark.parametrize("kind", TEXT)
@pytest.mark.parametrize("saved", ["plain", "bom", "crlf", "cr", "commas", "latin"])
def test_text_as_people_save_it(tmp_path, kind, saved):
    text = TEXT[kind]
    data = {
        "plain": text.encode(),
        "bom": text.encode("utf-8-sig"),
        "crlf": text.replace("\n", "\r\n").encode(),
        "cr": text.replace("\n", "\r").encode(),
        "commas": text.replace(".", ",").encode(),
        "latin": text.replace(*NAMED[kind], 1).encode("cp1252"),
    }
    assert_is_box(read(tmp_path, kind, data[saved]))


@pytest.mark.parametrize("kind", BINARY)
def test_binary_files(tmp_path, kind):
    assert_is_box(read(tmp_path, kind, BINARY[kind]))


def test_a_binary_stl_that_starts_like_a_text_one(tmp_path):
    assert_is_box(read(tmp_path, "stl", b"solid" + BINARY["stl"][5:]))


def test_obj_quads_with_textures_and_a_missing_material_file(tmp_path):
    text = (
        "mtllib gone.mtl\nv 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\nvt 0 0\nvn 0 0 1\nusemtl a\nf 1/1/1 2/1/1 3/1/1 4/1/1\n"
    )
    mesh = read(tmp_path, "obj", text.encode())
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).area == pytest.approx(6)


@pytest.mark.parametrize(
    ("kind", "data"), [*BINARY.items(), ("stl", TEXT["stl"].encode()), ("ply", TEXT["ply"].encode())]
)
@pytest.mark.parametrize("share", [0, 0.5, 0.9])
def test_a_truncated_file_is_refused(tmp_path, kind, data, share):
    with pytest.raises(UserError, match=r"Teil é.*cut short"):
        read(tmp_path, kind, data[: int(share * len(data))])


@pytest.mark.parametrize(
    ("kind", "data", "message"),
    [
        ("step", b"ISO-10303-21;", "FreeCAD"),
        ("fbx", b"", "STL, OBJ, PLY or GLB"),
        ("obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\n", "point cloud"),
        ("obj", b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "damaged"),
        ("obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "damaged"),
        ("stl", BINARY["ply"], "not STL"),
    ],
)
def test_what_is_no_mesh_is_named(tmp_path, kind, data, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, kind, data)


def test_a_glb_node_brings_its_children_and_their_poses(tmp_path):
    scene, move = trimesh.Scene(), trimesh.transformations.translation_matrix
    scene.add_geometry(trimesh.creation.box(), node_name="base")
    scene.add_geometry(trimesh.creation.box(), node_name="lid", transform=move((0, 5, 0)))
    scene.add_geometry(trimesh.creation.box(), node_name="knob", parent_node_name="lid", transform=move((2, 0, 0)))
    scene.export(tmp_path / "all.glb")
    np.testing.assert_allclose(read_mesh(tmp_path / "all.glb", "lid").bounds(), [(-0.5, 4.5, -0.5), (2.5, 5.5, 0.5)])
    with pytest.raises(UserError, match="Did you mean 'knob'"):
        read_mesh(tmp_path / "all.glb", "knop")
