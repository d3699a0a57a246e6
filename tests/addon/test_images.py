import importlib
import json
import subprocess
from pathlib import Path

import bpy
import h5py
import numpy as np
import pytest
from PIL import Image

from motorforge.config import load_config
from motorforge.images.frames import frame_of
from motorforge.simulation import set_up
from motorforge.streams import Streams

PEERS = Path(__file__).parents[2] / ".venv-blenderproc" / "bin"
COCO_CHECK = """
import sys, numpy
from pycocotools.coco import COCO
coco = COCO(sys.argv[1])
masks = [coco.annToMask(one) for one in coco.anns.values()]
numpy.save(sys.argv[2], sum(mask * one["category_id"] for mask, one in zip(masks, coco.anns.values())))
from pycocotools.mask import toBbox
assert all(toBbox(coco.annToRLE(one)).tolist() == one["bbox"] for one in coco.anns.values())
"""


def test_images_line_up_with_the_cloud_and_open_in_blenderproc_and_coco(scene, sensor, generate, tmp_path):
    bpy.ops.motorforge.add_clamp()
    sensor.location.x, sensor.rotation_euler = 0.2, (0, 0.25, 0)
    scene.motorforge.images, scene.motorforge.samples = True, 1
    dataset = generate()
    scan, folder = dataset[0], dataset.folder / "images" / "camera_0"
    with h5py.File(folder / "0.hdf5") as file:
        images = {key: file[key][()] for key in file}
    world_from_sensor = scan.sensors[0].world_from_sensor
    depths = (scan.points - world_from_sensor[:3, 3]) @ world_from_sensor[:3, 2]
    assert np.abs(images["depth"].ravel()[scan.pixel] - depths).max() < 1e-5
    assert np.array_equal(images["category_id_segmaps"].ravel()[scan.pixel], scan.labels)
    assert np.array_equal(images["instance_segmaps"].ravel()[scan.pixel], scan.instances + 1)
    assert (images["colors"].shape, images["colors"].dtype) == ((180, 288, 3), np.uint8)
    assert images["colors"].std() > 10
    table = next(one["idx"] for one in json.loads(images["instance_attribute_maps"]) if one["name"] == "table")
    upwards = np.array(sensor.matrix_world)[2, :3]
    assert np.abs(images["normals"][images["instance_segmaps"] == table] - (0.5 + upwards / 2)).max() < 1e-4

    subprocess.run([PEERS / "blenderproc", "vis", "hdf5", folder / "0.hdf5", "--save", tmp_path], check=True)
    assert np.array_equal(np.asarray(Image.open(tmp_path / "0_colors.png"))[..., :3], images["colors"])
    assert all((tmp_path / f"0_{key}.png").exists() for key in ("depth", "normals", "instance_segmaps"))
    subprocess.run([PEERS / "python", "-c", COCO_CHECK, folder / "coco_annotations.json", tmp_path / "ids"], check=True)
    assert np.array_equal(np.load(tmp_path / "ids.npy"), images["category_id_segmaps"])


@pytest.mark.parametrize("preset", ["zivid-one-plus-m", "azure-kinect"])
def test_cycles_sees_what_the_scanner_sees(preset, scene, sensor, motor, tmp_path, addon):
    """The outline of a motor in Cycles' alpha. The second camera's pixels are not square."""
    sensor.location, sensor.rotation_euler = (0.1, 0.05, 0.25), (0, 0.3, 0.4)
    sensor.motorforge.sensor.preset = preset
    bpy.ops.motorforge.save_config(filepath=str(tmp_path / "scene.toml"))
    setup = set_up(load_config(tmp_path / "scene.toml"), 0, 0)
    rendering = importlib.import_module(f"{addon.__name__}.rendering")
    rendering.stage(setup.scene, Streams(0))
    scene.render.film_transparent, scene.cycles.filter_width = True, 0.01
    rendering.shoot(setup.sensors[0], 1, tmp_path / "colors.png")
    scene.render.image_settings.color_mode = "RGBA"
    bpy.data.images["Render Result"].save_render(str(tmp_path / "alpha.png"))
    drawn, hit = (
        np.asarray(Image.open(tmp_path / "alpha.png"))[..., 3] > 127,
        frame_of(setup.scene, *setup.sensors).depth > 0,
    )
    assert hit.sum() > 400
    assert (drawn != hit).sum() <= 0.002 * hit.sum() + 1
