"""The config tables of sequences and of LiDARs at known places."""

from typing import Any

from pydantic import Field

from motorforge.scenes.own.tables import Rigid, Table
from motorforge.scenes.workcell.actors import Moment


class Sequence(Table):
    """Runs of consecutive scans that show one cell in motion."""

    frames: int = Field(default=1, ge=1, le=1000, strict=True)
    rate: float = Field(default=10, ge=0.1, le=1000)
    """Frames a second."""

    def number(self, index: int) -> int:
        return index // self.frames

    def moment(self, index: int) -> Moment:
        return Moment(index % self.frames / self.rate, (self.frames - 1) / self.rate)

    def attributes(self, index: int) -> dict[str, Any]:
        return {"sequence": self.number(index), "time": self.moment(index).time} if self.frames > 1 else {}


class PlacedLidar(Rigid):
    """It spins about its own z axis."""

    lidar: dict[str, Any] = Field(default_factory=dict)
    """Rules that replace those of the `lidar` table."""
    jitter: dict[str, Any] = Field(default_factory=dict)
