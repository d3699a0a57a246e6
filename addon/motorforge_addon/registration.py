"""Everything that is hooked into Blender, and taken out again."""

from contextlib import ExitStack

import bpy
from bpy.app import handlers

from . import batches, overlay, preview, settings
from .objects import editing, motor
from .operators import adding, assemblies, batch, clouds
from .panels import assembly_panels, menus, scan_panels, swatches

_CLASSES = [
    *settings.CLASSES,
    *(one for module in (adding, assemblies, clouds, batch) for one in module.CLASSES),
    *assembly_panels.CLASSES,
    *scan_panels.CLASSES,
]
_HOOKS = (
    (handlers.depsgraph_update_post, editing.select_together),
    (handlers.depsgraph_update_post, preview.on_scene_change),
    (handlers.frame_change_post, preview.on_scene_change),
    (handlers.save_pre, editing.finish_drafts),
    (handlers.undo_post, editing.schedule_finish),
    (handlers.redo_post, editing.schedule_finish),
    (handlers.load_pre, preview.clear),
    (bpy.types.VIEW3D_MT_mesh_add, menus.add_menu_entries),
)
_undo = ExitStack()


def register() -> None:
    """All or nothing."""
    with ExitStack() as undo:
        for one in _CLASSES:
            bpy.utils.register_class(one)
            undo.callback(bpy.utils.unregister_class, one)
        for name, group in settings.OWNERS.items():
            getattr(bpy.types, name).motorforge = bpy.props.PointerProperty(type=group)
            undo.callback(delattr, getattr(bpy.types, name), "motorforge")
        for hooks, hook in _HOOKS:
            hooks.append(hook)
            undo.callback(hooks.remove, hook)
        drawing = bpy.types.SpaceView3D.draw_handler_add(overlay.draw, (), "WINDOW", "POST_VIEW")
        undo.callback(bpy.types.SpaceView3D.draw_handler_remove, drawing, "WINDOW")
        _undo.push(undo.pop_all())


def unregister() -> None:
    batches.cancel()
    batches.lane.abandon()
    preview.clear()
    overlay.release()
    swatches.release()
    motor.forget_solids()
    for timer in filter(bpy.app.timers.is_registered, (editing.finish_drafts, preview.rescan)):
        bpy.app.timers.unregister(timer)
    _undo.close()
