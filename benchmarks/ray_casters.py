"""One frame of depth and labels from each ray caster, for benchmarks/generation.py.

Each takes a scene and a camera, does untimed what could be prepared or is only a change of format, and returns the
work to time. So the peers get their merged float32 mesh and their rays for free, while we pay for merging ours.
"""

from collections.abc import Callable

import numpy as np

from motorforge.scenes.scene import Scene
from motorforge.sensors.visibility import Geometry, Pinhole, render

Frame = Callable[[], tuple[np.ndarray, np.ndarray]]


def motorforge(scene: Scene, camera: Pinhole) -> Frame:
    def frame() -> tuple[np.ndarray, np.ndarray]:
        geometry = Geometry.of(scene.bodies)
        depth, triangles = render(geometry, camera)
        return depth, _labels(scene, geometry).take(triangles)

    return frame


def embreex(scene: Scene, camera: Pinhole) -> Frame:
    """Only the bare build and cast of triangle ids, with no depth."""
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene

    (vertices, faces, _), (origins, directions) = _arrays(scene), _rays(camera)

    def frame() -> tuple[np.ndarray, np.ndarray]:
        built = EmbreeScene()
        TriangleMesh(built, vertices, faces)
        return np.empty(0), built.run(origins, directions)

    return frame


def open3d(scene: Scene, camera: Pinhole) -> Frame:
    import open3d as o3d

    vertices, faces, labels = _arrays(scene)
    mesh = o3d.core.Tensor(vertices), o3d.core.Tensor(faces.astype(np.uint32))
    rays = o3d.core.Tensor(np.hstack(_rays(camera)))

    def frame() -> tuple[np.ndarray, np.ndarray]:
        built = o3d.t.geometry.RaycastingScene(nthreads=1)
        built.add_triangles(*mesh)
        hits = built.cast_rays(rays, nthreads=1)
        return hits["t_hit"].numpy(), labels.take(hits["primitive_ids"].numpy().view(np.int32))

    return frame


def mitsuba(scene: Scene, camera: Pinhole) -> Frame:
    """The LLVM back end, and its cheapest query that gives distance and triangle."""
    import drjit as dr
    import mitsuba as mi

    mi.set_variant("llvm_ad_mono")
    vertices, faces, labels = _arrays(scene)
    origins, directions = _rays(camera)
    rays = mi.Ray3f(mi.Point3f(origins.T.copy()), mi.Vector3f(directions.T.copy()))
    dr.eval(rays)
    dr.sync_thread()

    def frame() -> tuple[np.ndarray, np.ndarray]:
        mesh = mi.Mesh("scene", len(vertices), len(faces))
        buffers = mi.traverse(mesh)
        buffers["vertex_positions"], buffers["faces"] = vertices.ravel(), faces.ravel().view(np.uint32)
        buffers.update()
        hits = mi.load_dict({"type": "scene", "mesh": mesh}).ray_intersect_preliminary(rays, coherent=True)
        triangles = dr.select(hits.is_valid(), mi.Int32(hits.prim_index), -1)
        dr.eval(hits.t, triangles)
        return hits.t.numpy(), labels.take(triangles.numpy())

    return frame


def _labels(scene: Scene, geometry: Geometry) -> np.ndarray:
    """Each triangle's class, and a last entry for a miss."""
    return np.append(np.array([body.label for body in scene.bodies], np.int8)[geometry.instances], np.int8(-1))


def _arrays(scene: Scene) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    geometry = Geometry.of(scene.bodies)
    faces = np.ascontiguousarray(geometry.mesh.faces, np.int32)
    return geometry.mesh.vertices.astype(np.float32), faces, _labels(scene, geometry)


def _rays(camera: Pinhole) -> tuple[np.ndarray, np.ndarray]:
    """Each direction is one unit deep, so the distance along it is the depth."""
    rows, columns = np.indices((camera.height, camera.width)).reshape(2, -1)
    x, y = (columns - camera.centre_x) / camera.focal_x, (rows - camera.centre_y) / camera.focal_y
    directions = np.stack([x, y, np.ones_like(x)], axis=1) @ camera.world_from_sensor[:3, :3].T
    return np.tile(camera.world_from_sensor[:3, 3].astype(np.float32), (len(x), 1)), directions.astype(np.float32)
