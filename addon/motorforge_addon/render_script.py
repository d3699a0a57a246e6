"""What a second Blender runs to render a dataset. It has an empty profile, so it is told where the packages are."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    import bpy  # noqa: F401  Where Blender is a module, this sets up its own search path first.

    sys.path += [*os.environ["MOTORFORGE_PATH"].split(os.pathsep), str(Path(__file__).parents[1])]
    from motorforge_addon.rendering import render_dataset

    folder, samples, gpu_type = sys.argv[sys.argv.index("--") + 1 :]
    render_dataset(Path(folder), int(samples), gpu_type)
