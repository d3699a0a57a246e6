"""Users' TOML files, and one clear complaint about what they hold."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from motorforge.errors import UserError, suggest

MAX_FILE_BYTES = 20_000_000


def read_toml(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path} is past the limit of {MAX_FILE_BYTES // 10**6} MB for settings.")
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}") from error


def complaint(failure: ValidationError, model: type[BaseModel], homes: Mapping[str, str] | None = None) -> str:
    """What is wrong with the fields of `model`. `homes` has the tables of keys that may stray to the top."""
    # A misspelt key also counts as a missing one, and the spelling is what helps.
    error = min(failure.errors(), key=lambda each: each["type"] != "extra_forbidden")
    steps, kind = error["loc"], error["type"]
    name = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
    if kind == "extra_forbidden":
        home = (homes or {}).get(name)
        hint = f"Did you mean '{home}.{name}'?" if home else suggest(str(steps[-1]), _keys_at(model, steps[:-1]))
        return f"Unknown key '{name}'. {hint}"
    if kind == "missing":
        return f"{name} is missing."
    if kind == "value_error":
        return f"{name}: {error['ctx']['error']}"
    if kind in ("dict_type", "model_type"):
        return f"{name} is a table, as in [{name}], not {error['input']!r:.60}."
    if kind == "list_type":
        return f"{name} is a list of tables. Write its heading in double brackets."
    return f"{name}: {error['msg'].replace('Input', 'it').lower()}, not {error['input']!r:.60}."


def _keys_at(model: type[BaseModel], steps: tuple[int | str, ...]) -> list[str]:
    """The keys of the table that a path leads to."""
    fields = model.model_fields
    for step in steps:
        if isinstance(step, str):
            kinds = (fields[step].annotation, *get_args(fields[step].annotation))
            fields = next(kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)).model_fields
    return [field.alias or name for name, field in fields.items()]
