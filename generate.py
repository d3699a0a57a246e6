"""Make a dataset from Blender: `blender -b [SCENE.blend] -P generate.py -- [OUT] [options of motorforge generate]`."""

import sys
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parent
sys.path += [str(ROOT / "generator"), str(ROOT / "addon")]

from motorforge.launcher import launch  # noqa: E402


def batch_open_scene(arguments: list[str], python: str) -> int:
    import motorforge_addon
    from motorforge_addon import headless

    motorforge_addon.register()
    return headless.main(arguments, python)


sys.exit(launch(ROOT, sys.argv, batch_open_scene if bpy.data.filepath else None))
