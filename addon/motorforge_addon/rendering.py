"""Cycles pictures of the very scenes that a dataset's scans were taken in, under random light."""

import colorsys
import json
import tempfile
from pathlib import Path

import _cycles
import bpy
import numpy as np
from mathutils import Matrix

from motorforge.config import load_config
from motorforge.images.appearance import fused, varied
from motorforge.images.folders import color_file, scan_indices
from motorforge.poses import rotation
from motorforge.scans.atomic import whole_file
from motorforge.scenes.scene import Scene
from motorforge.sensors.camera import Camera
from motorforge.simulation import set_up
from motorforge.streams import Streams

from .camera_lens import BLENDER_FROM_CAMERA, fit_frame, fit_lens
from .meshes import write_mesh
from .shading import blender_material, node_tree


def render_dataset(folder: Path, samples: int, gpu_type: str) -> None:
    """The pictures that are missing. Takes over the whole of this Blender."""
    config, indices = load_config(folder / "config.toml"), scan_indices(folder)
    bpy.context.preferences.addons["cycles"].preferences.compute_device_type = gpu_type
    bpy.context.preferences.addons["cycles"].preferences.refresh_devices()
    for done, index in enumerate(indices):
        print(json.dumps({"done": done, "total": len(indices)}), flush=True)
        setup = set_up(config, config.seed, index)
        cameras = {color_file(folder, n, index): one for n, one in enumerate(setup.sensors) if isinstance(one, Camera)}
        if missing := [file for file in cameras if not file.exists()]:
            streams = Streams(config.seed).child(index)
            stage(setup.scene, streams)
            for file in missing:
                shoot(cameras[file], samples, file)


def stage(scene: Scene, streams: Streams) -> None:
    data = bpy.data
    data.batch_remove([*data.objects, *data.meshes, *data.materials, *data.lights, *data.cameras, *data.worlds])
    rng = streams("appearance")
    surfaces = {material: varied(material, rng) for material in dict.fromkeys(body.material for body in scene.bodies)}
    for body in scene.bodies:
        mesh = data.meshes.new(body.name)
        write_mesh(mesh, fused(body.mesh) if body.closed else body.mesh)
        mesh.materials.append(blender_material(surfaces[body.material]))
        _link(body.name, mesh, np.eye(4))
    _light(streams("light"))


def _link(name: str, data: bpy.types.ID, pose: np.ndarray) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, data)
    obj.matrix_world = Matrix(pose.tolist())
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _tint(rng: np.random.Generator) -> tuple[float, float, float]:
    """From warm to cold white."""
    return colorsys.hsv_to_rgb(rng.choice([0.09, 0.6]), rng.uniform(0, 0.25), 1)


def _light(rng: np.random.Generator) -> None:
    """A sky and one to three distant lamps, which suit a scene of any size."""
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    sky = node_tree(world).nodes["Background"]
    sky.inputs["Color"].default_value, sky.inputs["Strength"].default_value = (*_tint(rng), 1), rng.uniform(0.25, 0.9)
    for share in rng.dirichlet(np.ones(rng.integers(1, 4))):
        lamp = bpy.data.lights.new("Lamp", "SUN")
        lamp.energy, lamp.color, lamp.angle = share * rng.uniform(1.5, 3.5), _tint(rng), rng.uniform(0.1, 0.8)
        _link("Lamp", lamp, rotation(y=rng.uniform(10, 65), z=rng.uniform(0, 360)))


def shoot(camera: Camera, samples: int, file: Path) -> None:
    scene, lens = bpy.context.scene, bpy.data.cameras.new("Sensor")
    lens.clip_start, lens.clip_end = 1e-3, 1e4
    fit_lens(lens, camera.model)
    fit_frame(scene.render, camera.model)
    scene.camera = _link("Sensor", lens, camera.world_from_sensor @ BLENDER_FROM_CAMERA)
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.render.image_settings.color_mode, scene.render.use_stamp_filename = "RGB", False
    cycles = scene.cycles
    # With no GPU chosen in the preferences, Cycles takes the CPU. Some distributions build it without a denoiser.
    cycles.device, cycles.samples, cycles.max_bounces = "GPU", samples, 5
    cycles.use_denoising = _cycles.with_openimagedenoise
    with tempfile.TemporaryDirectory() as scratch, whole_file(file) as stream:
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(picture := Path(scratch) / "picture.png"))
        stream.write(picture.read_bytes())
