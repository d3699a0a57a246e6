"""Make a dataset from Blender: `blender -b [SCENE.blend] -P generate.py -- [OUT] [options of motorforge generate]`."""

import runpy
import sys
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parent
if bpy.data.filepath and hasattr(bpy.types.Scene, "motorforge"):  # The installed extension has all that it needs.
    runpy.run_path(str(ROOT / "addon" / "motorforge_addon" / "generate.py"), run_name="__main__")
sys.path += [str(ROOT / "generator"), str(ROOT / "addon")]

from motorforge.launcher import launch  # noqa: E402


def batch_open_scene(arguments: list[str], python: str) -> int:
    import motorforge_addon
    from motorforge_addon import headless

    motorforge_addon.register()
    return headless.main(arguments, python)


sys.exit(launch(ROOT, sys.argv, batch_open_scene if bpy.data.filepath else None))
