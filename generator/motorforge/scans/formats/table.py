"""What every format's reader returns, and the limits that they share."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from motorforge.errors import UserError

MAX_POINTS = 50_000_000
MAX_BYTES = 4 << 30
MAX_COLUMNS = 2000

_TAG = "motorforge "


@dataclass(frozen=True)
class Table:
    columns: dict[str, np.ndarray]
    """Equally long, in the file's order."""
    named: bool = True
    """False where the file gives no names, so that only a column's place and values say what it is."""
    unit: str | None = None
    class_names: tuple[str, ...] = ()
    parts: tuple[np.ndarray, ...] = ()
    """The rows of each scan, where the file holds several."""


def check_size(points: int, size: int = 0) -> None:
    if points > MAX_POINTS:
        raise UserError(f"{points:,} points are more than the limit of {MAX_POINTS:,}. Crop or split the scan.")
    if size > MAX_BYTES:
        raise UserError(f"{size / 2**30:.1f} GiB is more than the limit of {MAX_BYTES >> 30} GiB. Crop or split it.")


def check_count(promised: int, found: int) -> None:
    if found < promised:
        raise UserError(
            f"the header promises {promised:,} points, but there are only {found:,}. "
            "The file is truncated, or its header is wrong."
        )
    if found > promised:
        raise UserError(f"the header says {promised:,} points, but there are more ({found:,} or so). It is wrong.")


def unnamed_table(columns: Iterable[np.ndarray]) -> Table:
    return Table({f"column_{place}": column for place, column in enumerate(columns, 1)}, named=False)


def split_columns(name: str, values: np.ndarray) -> dict[str, np.ndarray]:
    """A field with several values per point becomes `name_0`, `name_1` and so on."""
    if values.ndim == 1 or values.shape[1] == 1:
        return {name: values.reshape(len(values))}
    return {f"{name}_{place}": column for place, column in enumerate(values.T)}


def write_comments(unit: str | None, class_names: Iterable[str]) -> list[str]:
    """Header comments for what PLY and PCD have no field for. One a line, as other readers limit a line's length."""
    facts = [("unit", unit)] * bool(unit) + [("class", name) for name in class_names]
    return [f"{_TAG}{key} {json.dumps(value)}" for key, value in facts]


def read_comments(comments: Iterable[str]) -> dict[str, Any]:
    """`Table`'s `unit` and `class_names`, from what `write_comments` wrote."""
    facts: dict[str, list[str]] = {"unit": [], "class": []}
    for comment in comments:
        key, _, value = comment.removeprefix(_TAG).partition(" ")
        if comment.startswith(_TAG) and key in facts:
            facts[key].append(str(json.loads(value)))
    return {"unit": next(iter(facts["unit"]), None), "class_names": tuple(facts["class"])}
