import numpy as np
import pytest
from embreex import mesh_construction, rtcore_scene

from motorforge.config import Config
from motorforge.materials import MATERIALS
from motorforge.mesh import Mesh
from motorforge.poses import look_at
from motorforge.scenes.scene import Body
from motorforge.sensors.visibility import Geometry, Pinhole, render
from motorforge.shapes import box
from motorforge.simulation import set_up


def embree(geometry, camera):
    scene = rtcore_scene.EmbreeScene(robust=True)
    mesh_construction.TriangleMesh(scene, geometry.mesh.vertices.astype(np.float32), geometry.mesh.faces.copy())
    fx, fy, cx, cy = camera.lens
    rows, columns = np.indices((camera.height, camera.width)).reshape(2, -1)
    rays = np.stack([(columns - cx) / fx, (rows - cy) / fy, np.ones(len(rows))], 1) @ camera.world_from_sensor[:3, :3].T
    origins = np.tile(camera.world_from_sensor[:3, 3], (len(rays), 1))
    hits = scene.run(origins.astype(np.float32), rays.astype(np.float32), output=1)
    return np.where(hits["primID"] >= 0, hits["tfar"], 0), hits["primID"]


def assert_agree(geometry, camera):
    depth, triangles = (image.ravel() for image in render(geometry, camera))
    true_depth, true_triangles = embree(geometry, camera)
    assert (true_triangles >= 0).mean() > 0.3
    # Embree works in single precision, so a ray that grazes an edge may fall to either side.
    assert (np.abs(depth - true_depth) > 2e-5 * np.maximum(true_depth, 1)).mean() < 3e-4
    return triangles, true_triangles


@pytest.mark.parametrize("index", range(3))
def test_clamp_scenes_agree_with_embree(index):
    setup = set_up(Config(sensor={"resolution": 0.25}), 5, index)
    assert_agree(Geometry.of(setup.scene.bodies), setup.sensors[0].pinhole)


@pytest.mark.parametrize("seed", range(5))
def test_triangles_through_the_camera_plane_agree_with_embree(seed):
    rng = np.random.default_rng(seed)
    mesh = Mesh(rng.normal(0, 1, (120, 3)), np.arange(120, dtype=np.int32).reshape(-1, 3))
    camera = Pinhole(look_at((0, 0, 0), rng.normal(size=3)), 90, 80, 79.5, 59.5, 160, 120)
    sides = (mesh.vertices @ camera.world_from_sensor[:3, 2] > 0).reshape(-1, 3)
    assert (sides.any(axis=1) & ~sides.all(axis=1)).sum() > 15
    triangles, true_triangles = assert_agree(Geometry.of([Body("soup", mesh, 0, MATERIALS["steel"])]), camera)
    assert (triangles != true_triangles).mean() < 3e-4


def test_a_room_seen_from_inside_has_no_cracks():
    room = Geometry.of([Body("room", box(-1, -1, -1, 1, 1, 1), 0, MATERIALS["paint"])])
    for target in [(0, 0, 1), (1, 1, 1), (1, 1, 0)]:
        assert (render(room, Pinhole(look_at((0, 0, 0), target), 40, 40, 100, 100, 201, 201))[1] >= 0).all()


def test_a_window_is_that_part_of_the_image():
    setup = set_up(Config(sensor={"resolution": 0.25}), 5, 0)
    geometry, whole = Geometry.of(setup.scene.bodies), setup.sensors[0].pinhole
    window = whole.around(setup.scene.bodies[0].mesh.vertices)
    assert 0 < window.width < whole.width / 2
    part = render(geometry, whole)[0][window.top :, window.left :][: window.height, : window.width]
    np.testing.assert_allclose(render(geometry, window)[0], part, rtol=1e-5)
