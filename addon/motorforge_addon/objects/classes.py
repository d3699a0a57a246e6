"""A scene's classes, and the class of each object. BlenderProc reads the id from `category_id`."""

import bpy

from motorforge.errors import UserError
from motorforge.scans.classes import CLASS_SETS, ClassSet

from ..parameter_properties import quietly

CATEGORY = "category_id"
_MOST_CLASSES = 1000


def _named(scene: bpy.types.Scene) -> list[str]:
    settings = scene.motorforge
    base = CLASS_SETS[settings.classes].names if settings.classes in CLASS_SETS else ("background",)
    own = (name.strip() for name in settings.own_classes.split(","))
    return [name for name in dict.fromkeys([*base, *own]) if name]


def class_set(scene: bpy.types.Scene) -> ClassSet:
    """Ids that a scene from elsewhere carries, with no names, are called `class_12`."""
    names = _named(scene)
    highest = max((_bare_id(obj) for obj in bpy.data.objects if not obj.motorforge.class_name), default=0)
    return ClassSet((*names, *(f"class_{number}" for number in range(len(names), highest + 1))))


def _bare_id(obj: bpy.types.Object) -> int:
    category = obj.get(CATEGORY, 0)
    if not isinstance(category, int | float) or category not in range(_MOST_CLASSES):
        raise UserError(f"'{obj.name}' has the {CATEGORY} {category!r}. Use a whole number below {_MOST_CLASSES}.")
    return int(category)


def label_of(obj: bpy.types.Object, classes: ClassSet) -> int:
    name = obj.motorforge.class_name
    if name and name not in classes.names:
        raise UserError(f"'{obj.name}' has the class '{name}', which this scene lacks. Add it to Own Classes.")
    return classes.names.index(name) if name else _bare_id(obj)


def set_class(obj: bpy.types.Object, name: str) -> None:
    """A name that the scene does not know yet becomes a new class. The empty name is class 0."""
    name = name.replace(",", " ").strip()
    with quietly():
        obj.motorforge.class_name = name
        for scene in obj.users_scene or [bpy.context.scene]:
            if name and name not in _named(scene):
                scene.motorforge.own_classes = ", ".join(filter(None, [scene.motorforge.own_classes, name]))
            obj[CATEGORY] = _named(scene).index(name) if name else 0


def renumber(scene: bpy.types.Scene) -> None:
    """After the list of classes has changed. A class that is still in use stays on it."""
    for obj in scene.objects:
        if obj.motorforge.class_name and obj.library is None:
            set_class(obj, obj.motorforge.class_name)


def suggestions(_settings: object, context: bpy.types.Context, _typed: str) -> list[str]:
    return _named(context.scene)


def class_screw(obj: bpy.types.Object) -> None:
    """A screw that has no class yet gets the obvious one."""
    if obj.motorforge.is_screw and not obj.motorforge.class_name:
        set_class(obj, "screw")
