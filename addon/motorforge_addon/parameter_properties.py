"""Blender properties made from parameter declarations, and the way back to values and rules.

A parameter `length` becomes `length` and `length_rule`, with `length_centre`, `length_tolerance` and `length_custom`
for the rules that need them.
"""

import functools
import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from motorforge.errors import UserError
from motorforge.parameters import Declaration, Group, Parameters, Rules, declarations, nest

RULES = {
    "FREE": ("Free", "Randomise draws it; a batch around this motor keeps it within the spread", "UNLOCKED"),
    "LOCKED": ("Locked", "Always this value", "LOCKED"),
    "TOLERANCE": ("Tolerance", "This value, give or take a tolerance", "ARROW_LEFTRIGHT"),
    "RANDOM": ("Random", "Always drawn from its whole sampling range", "FILE_REFRESH"),
    "CUSTOM": ("Custom", 'A range or a list, as in a config file: [40, 60] or ["A0", "A1"]', "TEXT"),
}
_UNIT_SIGNS = {"deg": "°"}
_scripted = ContextVar("scripted", default=False)


@contextmanager
def quietly() -> Iterator[None]:
    """Set many properties without a rebuild after each."""
    token = _scripted.set(True)
    try:
        yield
    finally:
        _scripted.reset(token)


def on_edit(changed: Callable[[Any], None]) -> Callable[[Any, Any], None]:
    """An update callback that hands `changed` the object or scene that was edited."""
    return lambda owner, _context: None if _scripted.get() else changed(owner.id_data)


def title(name: str) -> str:
    return name.replace("_", " ").replace("-", " ").title().replace("Agv", "AGV")


def enum_items(choices: Any) -> list[tuple[str, str, str, int]]:
    """A .blend stores the number, so it comes from the name and survives new or reordered choices."""
    return [(str(one), title(str(one)), "", zlib.crc32(str(one).encode()) & 0xFFFFF) for one in choices]


def property_groups(
    group: type[Parameters], name: str, changed: Callable[[Any], None], first_rule: str = "RANDOM"
) -> list[type]:
    """Classes that mirror the declared tree, in the order of registration: the root is last."""
    classes: list[type] = []

    def make(tree: Mapping[str, Any], name: str) -> type:
        properties: dict[str, Any] = {}
        for key, entry in tree.items():
            if isinstance(entry, Declaration):
                properties |= _properties(key, entry, on_edit(changed), first_rule)
            else:
                properties[key] = PointerProperty(type=make(entry, f"{name}_{key}"))
        classes.append(type(f"MotorForge_{name}", (bpy.types.PropertyGroup,), {"__annotations__": properties}))
        return classes[-1]

    make(nest(declarations(group)), name)
    return classes


def _properties(key: str, entry: Declaration, changed: Callable[[Any, Any], None], first_rule: str) -> dict[str, Any]:
    def recentre(owner: Any, _context: Any) -> None:
        if entry.kind != "choice" and not _scripted.get():
            setattr(owner, f"{key}_centre", getattr(owner, key))

    def edited(owner: Any, context: Any) -> None:
        # What was set by hand must not be drawn away by the next batch.
        if not _scripted.get() and getattr(owner, f"{key}_rule") == first_rule:
            setattr(owner, f"{key}_rule", "LOCKED")
        recentre(owner, context)
        changed(owner, context)

    unit = _UNIT_SIGNS.get(entry.unit, entry.unit)
    label = f"{title(key)} ({unit})" if unit else title(key)
    value: dict[str, Any] = {"name": label, "description": entry.description, "update": edited, "options": set()}
    offered = {"LOCKED", "CUSTOM"} | ({first_rule, "RANDOM"} if len(set(entry.sampled)) > 1 else set())
    properties = {}
    if entry.kind != "choice":
        offered.add("TOLERANCE")
        (low, high), (least, most) = entry.valid, entry.sampled
        value["description"] += f".\nValid from {low:g} to {high:g} {unit}".rstrip()
        value["description"] += f"; random from {least:g} to {most:g}" if least < most else ""
        number: Any = IntProperty
        if entry.kind == "float":
            span = high - low
            number = functools.partial(FloatProperty, step=1 if span <= 2 else 10, precision=4 if span < 0.5 else 2)
        properties[key] = number(default=entry.default, min=low, max=high, **value)
        properties[f"{key}_centre"] = number(name="Around", default=entry.default, min=low, max=high, options=set())
        tolerance = 1 if entry.kind == "int" else 0.05 * ((most - least) or entry.default)
        properties[f"{key}_tolerance"] = number(name="Tolerance", default=tolerance, min=0, options=set())
    elif isinstance(entry.default, bool):
        properties[key] = BoolProperty(default=entry.default, **value)
    else:
        properties[key] = EnumProperty(items=enum_items(entry.valid), default=str(entry.default), **value)
    rules = [(rule, *words, number) for number, (rule, words) in enumerate(RULES.items()) if rule in offered]
    start = first_rule if first_rule in offered else "LOCKED"
    properties[f"{key}_rule"] = EnumProperty(name="Rule", items=rules, default=start, update=recentre, options=set())
    properties[f"{key}_custom"] = StringProperty(name="Custom", description=RULES["CUSTOM"][1])
    return properties


def locate(properties: Any, path: str) -> tuple[Any, str]:
    """The group that holds a parameter, and its name there."""
    *tables, key = path.split(".")
    return functools.reduce(getattr, tables, properties), key


def _entries(properties: Any, group: type[Parameters]) -> Iterator[tuple[Any, str, Declaration]]:
    return ((*locate(properties, path), entry) for path, entry in declarations(group).items())


def _read(owner: Any, key: str, entry: Declaration) -> Any:
    value = getattr(owner, key)
    if entry.kind == "float":
        return float(str(np.float32(value)))  # Blender holds 1.8 as 1.79999995, which may lie outside its range.
    return next(one for one in entry.valid if str(one) == value) if isinstance(value, str) else value


def values(properties: Any, group: type[Group]) -> Group:
    """The parameters as they are on screen."""
    found = {entry.path: _read(owner, key, entry) for owner, key, entry in _entries(properties, group)}
    return group.model_validate(nest(found))


def assign(properties: Any, parameters: Parameters) -> None:
    with quietly():
        for owner, key, entry in _entries(properties, type(parameters)):
            value = getattr(*locate(parameters, entry.path))
            setattr(owner, key, str(value) if isinstance(getattr(owner, key), str) else value)


def rules(properties: Any, group: type[Parameters], spread: float | None = None) -> dict[str, Any]:
    """The config table for these properties. Free parameters are drawn, or with `spread` stay within that share."""
    found: dict[str, Any] = {}
    for owner, key, entry in _entries(properties, group):
        rule, value = getattr(owner, f"{key}_rule"), _read(owner, key, entry)
        if rule == "TOLERANCE":
            found[entry.path] = {
                "value": _read(owner, f"{key}_centre", entry),
                "tolerance": _read(owner, f"{key}_tolerance", entry),
            }
        elif rule == "CUSTOM":
            found[entry.path] = _custom(getattr(owner, f"{key}_custom"), entry)
        elif rule == "FREE" and spread and entry.unit == "mm":
            found[entry.path] = {"value": value, "tolerance": round(abs(value) * spread, 4)}
        elif rule == "LOCKED" or (rule == "FREE" and spread is not None):
            found[entry.path] = value
    return nest(found)


def _custom(text: str, entry: Declaration) -> Any:
    try:
        rule = json.loads(text)
    except ValueError:
        example = json.dumps(list(dict.fromkeys(entry.sampled)))
        raise UserError(f"{entry.path}: cannot read the custom rule '{text}'. Write it like {example}.") from None
    entry.options(rule, entry.path)
    return rule


def assign_rules(properties: Any, group: type[Parameters], table: Rules) -> None:
    """Take over a config table that has been checked. What it leaves out is random."""
    with quietly():
        for owner, key, entry in _entries(properties, group):
            rule: Any = table
            for name in entry.path.split("."):
                rule = None if rule is None else rule.get(name)
            if isinstance(rule, Mapping):
                number = int if entry.kind == "int" else float
                setattr(owner, f"{key}_centre", number(rule["value"]))
                setattr(owner, f"{key}_tolerance", number(rule["tolerance"]))
            elif isinstance(rule, list):
                setattr(owner, f"{key}_custom", json.dumps(rule))
            names = {type(None): "RANDOM", dict: "TOLERANCE", list: "CUSTOM"}
            _set_rule(owner, key, names.get(type(rule), "LOCKED"))


def set_all_rules(properties: Any, group: type[Parameters], rule: str) -> None:
    for owner, key, _ in _entries(properties, group):
        _set_rule(owner, key, rule)


def _set_rule(owner: Any, key: str, rule: str) -> None:
    """A parameter that does not offer the rule is locked."""
    offered = owner.bl_rna.properties[f"{key}_rule"].enum_items
    setattr(owner, f"{key}_rule", rule if rule in offered else "LOCKED")
