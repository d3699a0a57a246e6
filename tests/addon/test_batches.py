import json
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import bpy
import numpy as np
import pytest

from motorforge.config import load_config
from motorforge.motor.sampling import sample_motor
from motorforge.scans.dataset import Dataset
from motorforge.simulation import set_up, simulate

ROOT = Path(__file__).parents[2]
operators = bpy.ops.motorforge
needs_blender = pytest.mark.skipif(not shutil.which("blender"), reason="needs Blender: sudo apt install blender")


@pytest.fixture
def saved_config(tmp_path):
    def save():
        operators.save_config(filepath=str(tmp_path / "scene.toml"))
        return load_config(tmp_path / "scene.toml")

    return save


def run_script(script, blend, *arguments):
    """As `blender -b BLEND -P SCRIPT -- ARGUMENTS` would, in the profile that has the extension."""
    code = (
        "import bpy, runpy, sys, addon_utils, atexit; atexit.register(addon_utils.disable_all); "
        "bpy.ops.preferences.addon_enable(module='bl_ext.user_default.motorforge_addon'); "
        "bpy.ops.wm.open_mainfile(filepath=sys.argv[1]); runpy.run_path(sys.argv[2], run_name='__main__')"
    )
    return subprocess.run([sys.executable, "-c", code, blend, script, "--", *arguments], capture_output=True, text=True)


def test_batch_around_the_motor_is_repeated_by_its_config(sensor, scene, generate, saved_config, addon):
    operators.add_clamp()
    motor = bpy.data.objects["Motor"].motorforge.motor
    motor.family, motor.pole_pot.length = "B1", 55
    dataset, config = generate(2), saved_config()
    assert np.array_equal(dataset[1].points, simulate(config, config.seed, 1).points)
    assert dataset[1].sensors[0].world_from_sensor[:3, 3] == pytest.approx([0, 0, 0.8])
    motors = [json.loads(scan.attributes["motor_parameters"]) for scan in dataset]
    assert {(one["family"], one["pole_pot"]["length"]) for one in motors} == {("B1", 55)}
    first, second = (one["pole_pot"]["diameter"] for one in motors)
    assert 0 < abs(first - second) <= 2 * 0.02 * 40

    operators.open_output()
    operators.step_dataset(step=-1)
    assert np.array_equal(addon.overlay.shown.points, dataset[1].points)

    scene.motorforge.motors = "ALL"
    rules = saved_config().motor
    assert len({sample_motor(rules, np.random.default_rng(seed)).family for seed in range(40)}) == 5
    with pytest.raises(RuntimeError, match="nothing was changed"):
        generate(2)


def test_own_objects_scan_in_a_batch_as_in_the_viewport(scene, sensor, motor, scan, saved_config, cube):
    motor.location, motor.rotation_euler.z = (0.1, 0, 0), 0.5
    scene.motorforge.spread = 0
    block = cube((-0.15, 0, 0), class_name="fixture")
    block.scale = -1, 2, 1
    block.modifiers.new("bevel", "BEVEL").width = 0.005
    bpy.ops.mesh.primitive_plane_add(size=0.3, location=(0, 0, -0.05))
    bpy.context.object.scale.z = 0
    cloud, config = scan(), saved_config()
    found = simulate(config, 0, 0)
    assert len(config.motors) == 1
    assert found.classes.names[10] == "fixture"
    assert np.array_equal(found.labels, cloud.labels)
    assert np.abs(found.points - cloud.points).max() < 1e-5


@pytest.mark.parametrize("axis", ["AUTO", "+Z"])
def test_own_screw_moves_with_its_parent(sensor, saved_config, cube, axis):
    base = cube(class_name="housing")
    base.motorforge.moves, base.motorforge.jitter.shift_x = True, 30
    bpy.ops.mesh.primitive_cone_add(radius1=0.001, radius2=0.004, depth=0.02, location=(0.01, 0, 0.025))
    screw = bpy.context.object
    screw.parent = base
    screw.motorforge.is_screw, screw.motorforge.screw_kind, screw.motorforge.screw_axis = True, "lid", axis
    config, shifts = saved_config(), []
    for found in (simulate(config, 0, index) for index in range(3)):
        shifts.append(found.attributes["world_from_groups"][0][0, 3])
        assert (found.screws[0].kind, set(found.labels.tolist())) == ("lid", {5, 10})
        assert found.screws[0].position == pytest.approx([0.01 + shifts[-1], 0, 0.035], abs=1e-5)
        assert found.screws[0].axis == pytest.approx([0, 0, 1], abs=1e-3)
    assert 0.001 < np.ptp(shifts) <= 0.06


def test_altered_clamp_is_scanned_as_it_is(sensor, scan, saved_config):
    operators.add_clamp()
    bpy.data.objects["Motor cover"].hide_render = True
    found = simulate(saved_config(), 0, 3)
    assert 1 not in found.labels
    assert np.array_equal(np.bincount(found.labels), np.bincount(scan().labels))
    assert [screw.kind for screw in found.screws].count("side") == 2


def test_moved_clamp_keeps_its_camera_and_own_objects(sensor, saved_config, cube):
    operators.add_clamp()
    cube((1.06, 0.1, 0.06), size=0.02, class_name="gauge")
    bpy.data.objects["Clamp"].location.x = sensor.location.x = 1
    found = simulate(saved_config(), 0, 0)
    assert found.points[found.labels == 10].max(axis=0) == pytest.approx([0.07, 0.11, 0.07], abs=2e-3)
    assert 1 in found.labels


def test_workcell_with_a_motor_and_a_further_lidar(saved_config):
    operators.add_motor(family="B0")
    operators.add_workcell()
    bpy.context.object.motorforge.workcell.robots.count = 3
    operators.add_sensor(sensor_type="LIDAR")
    bpy.context.object.motorforge.lidar.preset = "velodyne-vlp-16"
    setup = set_up(saved_config(), 0, 0)
    assert json.loads(setup.scene.attributes["workcell_parameters"])["robots"]["count"] == 3
    assert {"robot", "pole_pot"} <= {setup.scene.classes.names[body.label] for body in setup.scene.bodies}
    assert [one.model.name for one in setup.sensors][-2:] == ["ouster-os0-128", "velodyne-vlp-16"]
    assert setup.sensors[-1].world_from_sensor[:3] == pytest.approx(np.c_[np.eye(3), (0, 0, 1.48)], abs=1e-6)


def test_cancel_keeps_whole_scans(scene, sensor, cube, tmp_path, addon):
    cube()
    scene.motorforge.count = 100_000
    batch = addon.batches.Batch(bpy.context, tmp_path, addon.processes.Python.of_blender(), images=False)
    thread = threading.Thread(target=batch.finish)
    thread.start()
    while batch.done < 3 and thread.is_alive():
        time.sleep(0.05)
    batch.cancel()
    thread.join()
    assert batch.total == 100_000
    assert 3 <= sum(len(scan.points) > 0 for scan in Dataset(tmp_path)) < 10_000


def test_generate_scripts_use_the_installed_extension(scene, sensor, cube, tmp_path, addon):
    cube(class_name="block")
    scene.motorforge.count, scene.motorforge.seed = 2, 7
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "scene.blend"))
    done = run_script(Path(addon.__file__).with_name("generate.py"), tmp_path / "scene.blend")
    assert done.returncode == 0, done.stderr
    dataset = Dataset(tmp_path / "scans")
    assert (len(dataset), dataset.header.seed, set(dataset[0].labels.tolist())) == (2, 7, {10})
    failed = run_script(ROOT / "generate.py", tmp_path / "scene.blend", "--config", "other.toml")
    assert (failed.returncode, "would replace the open scene" in failed.stderr) == (1, True)


def real_blender(*arguments, cwd=None):
    """The bpy module points OCIO at its own colour profiles, behind os.environ's back. Older ones die of them."""
    subprocess.run(["blender", "-b", *arguments], cwd=cwd, env=os.environ, check=True)


@needs_blender
def test_real_blender_batches_a_ready_scene_from_the_checkout(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    scene, options = ROOT / "blender_scenes" / "clamp_cell.blend", [tmp_path, "--count", "1"]
    real_blender(scene, "-P", ROOT / "generate.py", "--", *options)
    found = Dataset(tmp_path)[0]
    assert json.loads(found.attributes["motor_parameters"])["pole_pot"]["length"] == pytest.approx(62, rel=0.02)
    assert set(range(6)) <= set(found.labels.tolist())


@needs_blender
def test_real_blender_batches_its_own_scene_from_the_checkout(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("PWD", str(tmp_path))  # Blender trusts it over the real working folder.
    build = (
        "import bpy; cube, camera = bpy.data.objects['Cube'], bpy.data.objects['Camera']; cube['category_id'] = 4; "
        "cube.scale = [0.05] * 3; camera.location = 0, 0, 1; camera.rotation_euler = 0, 0, 0; "
        f"bpy.ops.wm.save_mainfile(filepath={str(tmp_path / 'scene.blend')!r})"
    )
    real_blender("--python-expr", build, cwd=tmp_path)
    options = ["--count", "1", "out", "--clean"]
    real_blender("scene.blend", "-P", ROOT / "generate.py", "--", *options, cwd=tmp_path)
    found = Dataset(tmp_path / "out")[0]
    assert set(found.labels.tolist()) == {4}
    assert np.abs(found.points).max(axis=0) == pytest.approx([0.05] * 3, abs=1e-3)
