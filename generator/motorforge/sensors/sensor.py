"""What every kind of sensor offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from motorforge.scans.scan import SensorRecord
from motorforge.scenes.scene import Body, Scene
from motorforge.sensors.defects import Defects
from motorforge.sensors.visibility import Geometry
from motorforge.streams import Streams


@dataclass(frozen=True)
class Returns:
    points: np.ndarray
    """(N, 3) float32, world frame, inside the scene's crop box."""
    instances: np.ndarray
    """The body that each point lies on; -1 for a stray."""
    pixels: np.ndarray


class Sensor(Protocol):
    def record(self) -> SensorRecord: ...

    def measure(self, scene: Scene, geometry: Geometry, defects: Defects, streams: Streams) -> Returns: ...

    def unhindered_returns(self, bodies: Sequence[Body]) -> int:
        """How many points `bodies` would give with no defects and nothing in the way."""
