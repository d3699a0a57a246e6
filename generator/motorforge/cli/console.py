"""What all commands share: option types, notes and progress bars."""

import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, TypeVar

from cyclopts import Parameter

Item = TypeVar("Item")
Flag = Annotated[bool, Parameter(negative=())]
UnitName = Literal["m", "cm", "mm"]


def note(notes: Iterable[str]) -> None:
    for text in filter(None, notes):
        print(f"note: {text}", file=sys.stderr)


def tracked(items: Sequence[Item], description: str) -> Iterable[Item]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, console=Console(stderr=True), transient=True)
