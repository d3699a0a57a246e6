"""Parameters that are declared once, and the rules that say how to draw them.

A declaration gives type, unit, valid range, sampling range and description. Sidebar properties, config checks,
sampling, stored metadata and the reference table all read it through `declarations`.

Rules mirror the declared tree, as a TOML table does. A parameter's rule is a value (locked), `[low, high]` for a
number, a list of choices, or `{value = 40, tolerance = 2}`. Without a rule it is drawn from its sampling range.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from motorforge.errors import UserError, suggest

Rules = Mapping[str, Any]


class Parameters(BaseModel):
    """A group of declared parameters and further groups."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


Group = TypeVar("Group", bound=Parameters)


def number(
    default: float, unit: str, valid: tuple[float, float], sampled: tuple[float, float] | None, description: str
) -> Any:
    """Declare a float or an int. With no sampling range it keeps its default unless a rule says otherwise."""
    extra: dict[str, Any] = {"unit": unit, "valid": valid, "sampled": sampled or (default, default)}
    return Field(default, ge=valid[0], le=valid[1], description=description, json_schema_extra=extra)


def choice(default: Any, sampled: Sequence[Any] | None, description: str) -> Any:
    """Declare a Literal or a bool. A choice listed twice in `sampled` is drawn twice as often."""
    extra: dict[str, Any] = {"unit": "", "sampled": tuple(sampled or [default])}
    return Field(default, description=description, json_schema_extra=extra)


@dataclass(frozen=True)
class Declaration:
    path: str
    """Dotted, such as `pole_pot.length`."""
    kind: Literal["float", "int", "choice"]
    default: Any
    unit: str
    valid: tuple[Any, ...]
    """(low, high), or every choice."""
    sampled: tuple[Any, ...]
    description: str

    def options(self, rule: Any, name: str) -> tuple[Any, ...]:
        """The (low, high) or the choices that `rule` allows. `name` is what an error calls this parameter."""
        if self.kind == "choice":
            return self._choices(rule if isinstance(rule, list | tuple) else [rule], name)
        if isinstance(rule, Mapping) and set(rule) == {"value", "tolerance"}:
            value, tolerance = self._number(rule["value"], name), rule["tolerance"]
            if not _is_number(tolerance) or tolerance < 0:
                raise UserError(f"{name}: the tolerance must be a number of 0 or more, not {tolerance!r}.")
            tolerance = int(tolerance) if self.kind == "int" else tolerance
            return max(value - tolerance, self.valid[0]), min(value + tolerance, self.valid[1])
        if isinstance(rule, list | tuple) and len(rule) == 2:
            low, high = (self._number(end, name) for end in rule)
            if low > high:
                raise UserError(f"{name}: write the lower end first, as [{high:g}, {low:g}].")
            return low, high
        return (self._number(rule, name),) * 2

    def pick(self, options: tuple[Any, ...], share: float) -> Any:
        """The value that a uniform draw from [0, 1) selects."""
        if self.kind == "choice":
            return options[int(share * len(options))]
        low, high = options
        return low + int(share * (high - low + 1)) if self.kind == "int" else low + share * (high - low)

    def _choices(self, values: Sequence[Any], name: str) -> tuple[Any, ...]:
        if not values:
            raise UserError(f"{name}: the list of choices is empty.")
        for value in values:
            if value not in self.valid:
                known = [str(option).lower() if isinstance(option, bool) else str(option) for option in self.valid]
                hint = "Write it without quotes." if value in known else suggest(str(value), known)
                raise UserError(f"{name}: {value!r} is not a choice. {hint}")
        return tuple(self.valid[self.valid.index(value)] for value in values)

    def _number(self, value: Any, name: str) -> float:
        if not _is_number(value):
            raise UserError(f"{name}: {value!r} is not a number, [low, high] or {{value = ..., tolerance = ...}}.")
        low, high = self.valid
        if not low <= value <= high:
            raise UserError(f"{name}: {value:g} is outside {low:g} to {high:g} {self.unit}".rstrip() + ".")
        if self.kind == "int" and value != int(value):
            raise UserError(f"{name}: {value:g} is not a whole number.")
        return int(value) if self.kind == "int" else float(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


@functools.cache
def declarations(group: type[Parameters], prefix: str = "") -> dict[str, Declaration]:
    """Every parameter below `group` by its dotted path, in declared order."""
    found: dict[str, Declaration] = {}
    for name, field in group.model_fields.items():
        annotation: Any = field.annotation
        path = prefix + name
        if isinstance(annotation, type) and issubclass(annotation, Parameters):
            found |= declarations(annotation, path + ".")
            continue
        extra: Any = field.json_schema_extra
        kind: Any = annotation.__name__ if annotation in (int, float) else "choice"
        valid = get_args(annotation) if get_origin(annotation) is Literal else extra.get("valid", (False, True))
        found[path] = Declaration(
            path, kind, field.default, extra["unit"], valid, extra["sampled"], field.description or ""
        )
    return found


def nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Turn dotted paths into nested tables."""
    nested: dict[str, Any] = {}
    for path, value in flat.items():
        *tables, name = path.split(".")
        functools.reduce(lambda table, key: table.setdefault(key, {}), tables, nested)[name] = value
    return nested


def resolve_rules(group: type[Parameters], rules: Rules, table: str = "") -> dict[str, tuple[Any, ...]]:
    """What each parameter may be, by dotted path. Errors name parameters as they stand under `table`."""
    declared = declarations(group)
    resolved = {path: declaration.sampled for path, declaration in declared.items()}
    heading = f"{table}." if table else ""

    def visit(entries: Any, prefix: str) -> None:
        if not isinstance(entries, Mapping):
            raise UserError(f"{(heading + prefix).rstrip('.')} is a table of parameters, not {entries!r}.")
        for key, rule in entries.items():
            path = prefix + key
            if path in declared:
                resolved[path] = declared[path].options(rule, heading + path)
            elif any(other.startswith(path + ".") for other in declared):
                visit(rule, path + ".")
            else:
                beside = {other[len(prefix) :].split(".")[0]: 0 for other in declared if other.startswith(prefix)}
                elsewhere = [heading + other for other in declared if other.endswith("." + key)]
                hint = f"Did you mean '{elsewhere[0]}'?" if len(elsewhere) == 1 else suggest(key, beside)
                raise UserError(f"Unknown key '{heading + path}'. {hint}")

    visit(rules, "")
    return resolved


def draw(group: type[Group], options: Mapping[str, tuple[Any, ...]], shares: np.ndarray) -> Group:
    """One value for each parameter from `resolve_rules`' options and one uniform draw each."""
    pairs = zip(declarations(group).items(), shares.tolist(), strict=True)
    return group.model_validate(nest({path: entry.pick(options[path], share) for (path, entry), share in pairs}))


def sample(group: type[Group], rules: Rules, rng: np.random.Generator) -> Group:
    """Every parameter takes one draw, so locking one leaves the others as they were."""
    options = resolve_rules(group, rules)
    return draw(group, options, rng.random(len(options)))
