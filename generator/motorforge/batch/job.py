"""What is sent to a worker, and what comes back."""

from dataclasses import dataclass

from motorforge.scans.layout import Header


@dataclass(frozen=True)
class Job:
    folder: str
    """Absolute. Workers take their mesh files from it too."""
    header: Header


@dataclass(frozen=True)
class Outcome:
    index: int
    error: str = ""
    fatal: bool = False
    """The next scan would fail too, as on a full disk."""
