"""These tests run in a bare environment with the bpy module, on the zip in dist/: `make test-addon`."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODULE = "bl_ext.user_default.motorforge_addon"
PROFILE = Path(tempfile.mkdtemp(prefix="Blender prófile "))
os.environ |= {"BLENDER_USER_RESOURCES": str(PROFILE), "NUMBA_CACHE_DIR": str(PROFILE / "numba")}

import bpy  # noqa: E402  It reads the profile's place when it is imported.


def pytest_configure(config):
    """Install before the test modules are read, because they import what the wheels bring."""
    config.extension_zip = max((ROOT / "dist").glob("motorforge-*-linux-x64.zip"), key=os.path.getmtime)
    bpy.context.preferences.system.use_online_access = False
    bpy.ops.extensions.package_install_files(
        filepath=str(config.extension_zip), repo="user_default", enable_on_install=True
    )


def pytest_unconfigure():
    bpy.ops.preferences.addon_disable(module=MODULE)
    shutil.rmtree(PROFILE)


@pytest.fixture(autouse=True)
def scene():
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context.scene


@pytest.fixture
def addon():
    return sys.modules[MODULE]


@pytest.fixture
def motor(scene):
    bpy.ops.motorforge.add_motor()
    return bpy.context.object


@pytest.fixture
def sensor(scene):
    """A small, clean 3D camera that looks straight down from 0.8 m."""
    bpy.ops.motorforge.add_sensor()
    camera = bpy.context.object
    camera.location, camera.rotation_euler = (0, 0, 0.8), (0, 0, 0)
    camera.motorforge.sensor.resolution = 0.15
    scene.motorforge.clean = True
    return camera


@pytest.fixture
def scan(addon):
    def scan():
        assert bpy.ops.motorforge.scan() == {"FINISHED"}
        return addon.overlay.shown

    return scan


@pytest.fixture
def generate(scene, tmp_path):
    from motorforge.scans.dataset import Dataset

    def generate(count=1):
        scene.motorforge.output, scene.motorforge.count = str(tmp_path / "my scans; é"), count
        assert bpy.ops.motorforge.generate() == {"FINISHED"}
        return Dataset(scene.motorforge.output)

    return generate


@pytest.fixture
def cube():
    def cube(location=(0, 0, 0), size=0.05, class_name=""):
        bpy.ops.mesh.primitive_cube_add(size=size, location=location)
        bpy.context.object.motorforge.class_name = class_name
        return bpy.context.object

    return cube
