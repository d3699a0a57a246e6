"""Operators that run a batch, or save it for later."""

from typing import ClassVar

import bpy

from motorforge.config import save_config

from .. import batches
from ..scene_config import scene_config
from .base import Action, SaveToml


class MOTORFORGE_OT_generate(Action, bpy.types.Operator):
    """Write a dataset of this scene in the background. You can go on working"""

    bl_idname, bl_label = "motorforge.generate", "Generate"
    bl_options: ClassVar[set[str]] = set()

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return batches.lane.future is None

    def act(self, context: bpy.types.Context) -> None:
        for note in batches.start(context).notes:
            self.report({"WARNING"}, note)


class MOTORFORGE_OT_cancel(Action, bpy.types.Operator):
    """Stop the batch. Finished scans are kept, and Generate carries on from them"""

    bl_idname, bl_label = "motorforge.cancel", "Cancel"
    bl_options: ClassVar[set[str]] = set()

    def act(self, context: bpy.types.Context) -> None:
        batches.cancel()


class MOTORFORGE_OT_save_config(SaveToml, bpy.types.Operator):
    """Save the config, and the meshes that it needs, with which `motorforge generate` repeats this batch"""

    bl_idname, bl_label = "motorforge.save_config", "Save Config"
    usual_name = "scene.toml"

    def act(self, context: bpy.types.Context) -> None:
        meshes = self.path.with_name(f"{self.path.stem}_meshes")
        config, notes = scene_config(context, meshes, context.scene.motorforge.images)
        save_config(config, self.path)
        self.report({"WARNING" if notes else "INFO"}, " ".join([f"Saved {self.path}.", *notes]))


CLASSES = [MOTORFORGE_OT_generate, MOTORFORGE_OT_cancel, MOTORFORGE_OT_save_config]
