"""Rows and sub-panels for declared parameters, and text that wraps."""

import re
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import bpy

from motorforge.parameters import Declaration, Parameters, declarations, nest
from motorforge.scenes.own.tables import Jitter

from ..parameter_properties import locate, title

_FAMILY_NOTE = re.compile(r"\(([AB]\d?(?:, [AB]\d?)*)\)")
"""Ends the description of a parameter that only some families use."""


class Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "MotorForge"
    layout: Any


class Closed(Sidebar):
    bl_options: ClassVar[set[str]] = {"DEFAULT_CLOSED"}


def paragraph(layout: bpy.types.UILayout, text: str, icon: str = "NONE", alert: bool = False) -> None:
    if not text:
        return
    context, column = bpy.context, layout.column(align=True)
    column.alert, column.scale_y = alert, 0.8
    width = context.region.width / context.preferences.system.ui_scale - (70 if icon == "NONE" else 95)
    for number, line in enumerate(textwrap.wrap(text, max(12, int(width / 5.9)))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon)


def problem(layout: bpy.types.UILayout, text: str) -> None:
    if text:
        paragraph(layout.box(), text, "ERROR", alert=True)


def parameter_rows(
    layout: bpy.types.UILayout, properties: Any, group: type[Parameters], table: str = "", only: Any = None
) -> None:
    """The parameters that lie directly in `table`, each with its rule."""
    column = layout.column(align=True)
    for path, entry in declarations(group).items():
        if path.rpartition(".")[0] == table and (only is None or path in only):
            _parameter_row(column, properties, entry)


def _parameter_row(layout: bpy.types.UILayout, properties: Any, entry: Declaration) -> None:
    owner, key = locate(properties, entry.path)
    row = layout.row(align=True)
    row.alert = entry.path in getattr(properties.id_data.motorforge, "culprits", "").split()
    if (note := _FAMILY_NOTE.search(entry.description)) and hasattr(properties, "family"):
        row.active = properties.family.startswith(tuple(note[1].split(", ")))
    if isinstance(getattr(owner, key), str):
        halves = row.split(factor=0.4, align=True)
        halves.label(text=title(key))
        halves.prop(owner, key, text="")
    else:
        row.prop(owner, key)
    row.prop(owner, f"{key}_rule", icon_only=True, emboss=False)
    details = {"TOLERANCE": ("centre", "tolerance"), "CUSTOM": ("custom",)}.get(getattr(owner, f"{key}_rule"), ())
    if details:
        row = layout.row(align=True)
        row.label(icon="BLANK1")
        for detail in details:
            row.prop(owner, f"{key}_{detail}", text="±" if detail == "tolerance" else "")
        row.label(icon="BLANK1")


def pose_rows(layout: bpy.types.UILayout, settings: Any) -> None:
    layout.prop(settings, "moves")
    if settings.moves:
        column = layout.column(align=True)
        for name in declarations(Jitter):
            column.prop(settings.jitter, name, text=f"± {settings.jitter.bl_rna.properties[name].name}")


def parameter_panels(
    parent: str, group: type[Parameters], find: Callable[[bpy.types.Context], Any], table: str = ""
) -> list[type]:
    """A sub-panel for every nested group. `find` gives the properties of the whole group."""
    tree: Any = nest(declarations(group))
    for name in filter(None, table.split(".")):
        tree = tree[name]
    panels: list[type] = []
    for name in (name for name, entry in tree.items() if isinstance(entry, Mapping)):
        path, idname = f"{table}.{name}".lstrip("."), f"{parent}_{name}"
        members = {"bl_label": title(name), "bl_parent_id": parent, "draw": _drawing(group, find, path)}
        panels += [type(idname, (Closed, bpy.types.Panel), members), *parameter_panels(idname, group, find, path)]
    return panels


def _drawing(group: type[Parameters], find: Callable[[bpy.types.Context], Any], table: str) -> Callable[..., None]:
    return lambda panel, context: parameter_rows(panel.layout, find(context), group, table)
