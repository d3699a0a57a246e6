"""What other tools call the columns that we know."""

import re
from collections.abc import Iterable

from motorforge.errors import UserError

AXES = ("x", "y", "z")
CHANNELS = ("red", "green", "blue")
LABEL_NAMES = (
    "label", "labels", "class", "classes", "class_id", "label_id", "semantic", "semantic_label", "sem_class",
    "segment", "seg", "category", "classification",
)  # fmt: skip
"""In order of preference."""

_UNIT = re.compile(r"[\s_]*(?:[\[(](mm|cm|m)[\])]|(?:_|/|\sin\s|\s)(mm|cm|m))$")
_AXIS = re.compile(r"(?:(?:pos|position|point|points|coord|coordinate)_?)?([xyz])(?:_?(?:pos|coord|koord)[a-z]*)?")
_SYNONYMS = {
    "easting": "x", "northing": "y", "elevation": "z", "points_0": "x", "points_1": "y", "points_2": "z",
    "r": "red", "g": "green", "b": "blue", "rf": "red", "gf": "green", "bf": "blue",
    "diffuse_red": "red", "diffuse_green": "green", "diffuse_blue": "blue", "rgba": "rgb",
    "instances": "instance", "instance_id": "instance", "object": "instance",
}  # fmt: skip


def canonical(name: str) -> str:
    """Lower case, with no unit, no `scalar_` from CloudCompare, and our word for it where we have one."""
    name = re.sub(r"\W+", "_", _UNIT.sub("", name.strip().lower())).strip("_").removeprefix("scalar_")
    axis = _AXIS.fullmatch(name)
    return axis[1] if axis else _SYNONYMS.get(name, name)


def unit_in(name: str) -> str | None:
    """The unit of a column such as `X [mm]`."""
    match = _UNIT.search(name.strip().lower())
    return match and (match[1] or match[2])


def unique_names(names: Iterable[str]) -> list[str]:
    """Number the repeats, so that no column hides another. Empty names stay empty."""
    unique: list[str] = []
    for name in names:
        if name in unique and canonical(name) in (*AXES, *LABEL_NAMES):
            raise UserError(f"two columns are called {name!r}. Rename one of them.")
        unique.append(f"{name}_{len(unique) + 1}" if name and name in unique else name)
    return unique
