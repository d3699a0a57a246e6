"""Write docs/parameters.md from the parameter declarations: `make docs`."""

import itertools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from motorforge.config import RULE_TABLES
from motorforge.parameters import Declaration, declarations
from motorforge.scenes.own.tables import Jitter

INTRODUCTION = """\
# Parameters

Every table and key of a config's rules. `make docs` writes this page from the declarations in the code.

A key that a config leaves out is drawn anew for each scan from its *sampled* range. A rule replaces that range:

```toml
[motor]
family = ["A1", "A2"]                        # one of these choices
pole_pot.length = 62                         # locked
pole_pot.diameter = [38, 42]                 # a range
cover.thickness = { value = 3, tolerance = 0.2 }
```

[Batch jobs](batch-jobs.md) has the config's other keys, and [Own meshes](own-meshes.md) the tables for mesh files.
"""


def page() -> str:
    groups = RULE_TABLES | {"groups.jitter": Jitter}
    entries = [entry for name, group in groups.items() for entry in declarations(group, f"{name}.").values()]
    tables = dict.fromkeys(map(_table_of, entries))
    sections = (_section(table, (entry for entry in entries if _table_of(entry) == table)) for table in tables)
    return "\n".join([INTRODUCTION, *sections])


def _table_of(entry: Declaration) -> str:
    return entry.path.rpartition(".")[0]


def _section(table: str, entries: Iterable[Declaration]) -> str:
    head = [f"## `[{table}]`", "", "| key | unit | sampled | valid | meaning |", "|---|---|---|---|---|"]
    rows = (
        f"| `{entry.path.rpartition('.')[2]}` | {entry.unit} | {_values(entry, entry.sampled)} "
        f"| {_values(entry, entry.valid)} | {entry.description} |"
        for entry in entries
    )
    return "\n".join(itertools.chain(head, rows)) + "\n"


def _values(entry: Declaration, values: tuple[Any, ...]) -> str:
    """A choice that is drawn more often than the others shows its weight."""
    if entry.kind != "choice":
        return " to ".join(f"{value:.10g}" for value in dict.fromkeys(values))
    weights = {value: values.count(value) for value in values}
    return ", ".join(f"`{json.dumps(value)}`" + f" x{weight}" * (weight > 1) for value, weight in weights.items())


if __name__ == "__main__":
    Path(__file__).with_name("parameters.md").write_text(page(), "utf-8", newline="\n")
