"""What all operators share."""

from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, StringProperty

from motorforge.errors import UserError

from ..overlay import viewports


class Action:
    """A user's mistake becomes a report, never a traceback. Subclasses define `act`."""

    bl_options: ClassVar[set[str]] = {"REGISTER", "UNDO"}
    report: Any

    def act(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.act(context)
        except (UserError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class ObjectModeAction(Action):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.mode == "OBJECT")


class FileAction(Action):
    """Asks for a path first."""

    bl_options: ClassVar[set[str]] = set()
    filepath: StringProperty(subtype="FILE_PATH")
    usual_name = ""

    @property
    def path(self) -> Path:
        if not self.filepath:
            raise UserError("Choose a file.")
        return Path(bpy.path.abspath(self.filepath)).absolute()

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.filepath = self.filepath or self.usual_name
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class SaveToml(FileAction):
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def check(self, _context: bpy.types.Context) -> bool:
        """Add the ending while the name is typed, so that the browser warns about the file that will be written."""
        typed, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, ".toml")
        return bool(typed != self.filepath)


def frame_views(centre: Any, size: float) -> None:
    """A motor is a speck in Blender's opening view."""
    for area in viewports():
        if (view := area.spaces.active.region_3d).view_perspective != "CAMERA":
            view.view_location, view.view_distance = centre, 1.6 * size
            area.spaces.active.clip_start = min(area.spaces.active.clip_start, size / 20)
            area.spaces.active.clip_end = max(area.spaces.active.clip_end, size * 20)
