"""Entries in Add > Mesh."""

import bpy


def add_menu_entries(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.operator("motorforge.add_motor", icon="SETTINGS")
    menu.layout.operator("motorforge.add_clamp", icon="SNAP_ON")
    menu.layout.operator("motorforge.add_workcell", icon="HOME")
