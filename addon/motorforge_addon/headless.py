"""`blender -b scene.blend -P generate.py -- [OUT] [--images] [the options of motorforge generate]`."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

import bpy

from motorforge.errors import UserError
from motorforge.launcher import folder_place

from .batches import Batch, output_folder
from .processes import Python

_LOG_SECONDS = 5


class _LoggedBatch(Batch):
    _due = 0.0

    def progressed(self, done: int, total: int) -> None:
        super().progressed(done, total)
        if time.monotonic() >= self._due or done == total:
            print(f"{self.title}: {done:,} of {total:,}", file=sys.stderr, flush=True)
            self._due = time.monotonic() + _LOG_SECONDS


def main(arguments: Sequence[str], python: str | None = None) -> int:
    """Batch the open scene, with `python` for the workers if Blender's own lacks the packages. Returns the status."""
    options, scene = [word for word in arguments if word != "--images"], bpy.context.scene
    if {"--help", "-h"} & set(options):
        print(__doc__)
        return 0
    images = "--images" in arguments or scene.motorforge.images
    try:
        if clash := next((word for word in options if word.split("=")[0] in ("--config", "--scene")), None):
            raise UserError(f"{clash} would replace the open scene. Leave out either that or the .blend.")
        place = folder_place(options)
        out = output_folder(scene) if place is None else Path(options.pop(place)).absolute()
        batch = _LoggedBatch(bpy.context, out, Python(python, {}) if python else Python.of_blender(), images, options)
        for note in batch.notes:
            print(note, file=sys.stderr)
        batch.finish()
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(f"{out}: the scans of {Path(bpy.data.filepath).name or 'the scene'}{' and their images' * images} are ready")
    return 0
