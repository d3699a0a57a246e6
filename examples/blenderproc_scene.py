# Render a scene that was saved from the add-on, with its classes, in BlenderProc:
#
#     blenderproc run examples/blenderproc_scene.py blender_scenes/clamp_cell.blend output/blenderproc
#     blenderproc vis hdf5 output/blenderproc/0.hdf5
#
# MotorForge need not be installed: every part is a plain mesh that carries its `category_id`.
import argparse

import blenderproc as bproc  # BlenderProc demands that this is the first line.
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("scene")
parser.add_argument("out")
parser.add_argument("--width", type=int, default=960)
parser.add_argument("--samples", type=int, default=32)
options = parser.parse_args()

bproc.init()
bproc.loader.load_blend(options.scene, obj_types=["mesh", "empty", "light"])

eye = np.array([0.2, 0.1, 0.45])
bproc.camera.set_resolution(options.width, options.width * 5 // 8)
bproc.camera.add_camera_pose(bproc.math.build_transformation_mat(eye, bproc.camera.rotation_from_forward_vec(-eye)))

bproc.renderer.set_max_amount_of_samples(options.samples)
bproc.renderer.enable_depth_output(activate_antialiasing=False)
bproc.renderer.enable_normals_output()
bproc.renderer.enable_segmentation_output(map_by=["category_id", "instance", "name"], default_values={"category_id": 0})
bproc.writer.write_hdf5(options.out, bproc.renderer.render())
