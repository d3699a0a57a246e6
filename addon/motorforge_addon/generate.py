"""Batch a saved scene with the installed extension: `blender -b SCENE.blend -P generate.py -- [OUT] [options]`."""

import importlib
import sys
import traceback

import bpy


def main() -> int | str:
    """The exit status, or a message."""
    enabled = [addon.module for addon in bpy.context.preferences.addons if addon.module.endswith(".motorforge_addon")]
    if not enabled:
        return "error: the MotorForge extension is not enabled. Enable it, and leave out --factory-startup."
    if not bpy.data.filepath:
        return "error: no scene is open. Check its path, and put it first: blender -b SCENE.blend -P generate.py"
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    try:
        return int(importlib.import_module(f"{enabled[0]}.headless").main(arguments))
    except Exception:  # Blender would exit with 0.
        return traceback.format_exc()


if __name__ == "__main__":
    sys.exit(main())
