import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import addon_utils
import bpy
import pytest

ROOT = Path(__file__).parents[2]


def test_zip_validates_and_bundles_no_numpy(pytestconfig):
    validator = Path(sys.modules["bl_pkg"].__file__).parent / "cli" / "blender_ext.py"
    subprocess.run([sys.executable, validator, "validate", pytestconfig.extension_zip], check=True)
    with zipfile.ZipFile(pytestconfig.extension_zip) as archive:
        manifest, names = tomllib.loads(archive.read("blender_manifest.toml").decode()), archive.namelist()
    assert {wheel.removeprefix("./") for wheel in manifest["wheels"]} == {n for n in names if n.endswith(".whl")}
    assert "LICENSE" in names
    assert not any(name.startswith("wheels/numpy") for name in names)


def test_runs_on_its_own_wheels_without_a_policy_warning(motor, addon):
    for package in ("motorforge", "manifold3d", "numba", "pydantic"):
        assert Path(sys.modules[package].__file__).is_relative_to(bpy.utils.user_resource("EXTENSIONS"))
    assert addon.__name__ in bpy.context.preferences.addons
    addon_utils._is_first_reset()
    assert addon_utils._extensions_warnings_get() == {}


def test_unregisters_cleanly(addon):
    def traces():
        handlers = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
        hooks = [hook for one in handlers if isinstance(one, list) for hook in one]
        hooks += bpy.types.VIEW3D_MT_mesh_add._dyn_ui_initialize()
        found = [hook for hook in hooks if hook.__module__.startswith(addon.__name__)]
        found += [name for name in dir(bpy.types) if name.lower().startswith("motorforge")]
        return found + [kind for kind in (bpy.types.Object, bpy.types.Scene) if "motorforge" in kind.bl_rna.properties]

    before = len(traces())
    addon.unregister()
    left = traces()
    addon.register()
    assert left == []
    assert len(traces()) == before > 30


def test_first_format_still_opens(scan):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("format_1.blend")))
    assert bpy.context.scene["motorforge_format"] == 1
    motor = bpy.data.objects["Motor"].motorforge.motor
    assert (motor.family, motor.stage, motor.pole_pot.length_rule) == ("B0", "gears_out", "TOLERANCE")
    assert (motor.pole_pot.length_centre, motor.pole_pot.length_tolerance) == (55, 2)
    assert bpy.data.objects["3D Camera"].motorforge.sensor.preset == "zivid-2-m70"
    motor.stage = "closed"
    assert {"cover", "pole_pot", "gauge"} <= {name for _, name, _ in scan().legend}


def test_newer_format_is_refused(motor, sensor, scene):
    scene["motorforge_format"] += 1
    with pytest.raises(RuntimeError, match="newer MotorForge"):
        bpy.ops.motorforge.scan()


@pytest.mark.parametrize(
    ("name", "classes"), [("clamp_cell", 6), ("motor_gallery", 5), ("exploded_motor", 9), ("workcell", 7)]
)
def test_ready_scenes_scan(name, classes, scan, addon):
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "blender_scenes" / f"{name}.blend"))
    assert len(scan().legend) >= classes
    assert all("category_id" in obj for obj in bpy.context.scene.objects if obj.type == "MESH")
