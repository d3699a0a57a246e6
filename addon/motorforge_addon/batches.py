"""A batch of the open scene: scans, and on request their images."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import bpy
import platformdirs

from motorforge.config import save_config
from motorforge.errors import UserError

from .background import Lane
from .processes import Python, Run, blender_step
from .scene_config import scene_config

lane = Lane()


class Batch(Run):
    """`options` are those of `motorforge generate`."""

    def __init__(
        self, context: bpy.types.Context, out: Path, python: Python, images: bool, options: Sequence[str] = ()
    ) -> None:
        self.out, self._scratch = out, tempfile.TemporaryDirectory(prefix="motorforge-")
        folder = Path(self._scratch.name)
        config, self.notes = scene_config(context, folder, images)
        save_config(config, folder / "scene.toml")
        steps = [
            python.step(
                "Scanning", "motorforge", "generate", out, "--json", "--config", folder / "scene.toml", *options
            )
        ]
        if images:
            script, samples = Path(__file__).with_name("render_script.py"), context.scene.motorforge.samples
            steps.append(blender_step("Rendering", script, folder, out, samples, _gpu_type(context)))
            steps.append(python.step("Labelling images", "motorforge.images", out))
        super().__init__(steps)

    def finish(self) -> None:
        with self._scratch:
            super().finish()


def _gpu_type(context: bpy.types.Context) -> str:
    cycles = context.preferences.addons.get("cycles")
    return cycles.preferences.compute_device_type if cycles else "NONE"


def output_folder(scene: bpy.types.Scene) -> Path:
    """Until the .blend is saved, a relative folder lies in the user's documents."""
    typed = scene.motorforge.output
    if not typed.strip():
        raise UserError("Choose a folder for the dataset.")
    if typed.startswith("//") and not bpy.data.filepath:
        return platformdirs.user_documents_path() / "MotorForge" / typed[2:]
    return Path(bpy.path.abspath(typed)).expanduser().absolute()


latest: Batch | None = None


def start(context: bpy.types.Context) -> Batch:
    global latest
    batch = latest = Batch(context, output_folder(context.scene), Python.of_blender(), context.scene.motorforge.images)
    excuse = "Starting. The very first batch also compiles the scanner."
    lane.run(batch.finish, lambda _: None, excuse, lambda: (batch.title, batch.done, batch.total))
    return batch


def cancel() -> None:
    if latest and lane.future:
        latest.cancel()
