"""What a sensor scans: labelled meshes in metres, in the world frame."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from motorforge.materials import Material
from motorforge.mesh import Mesh
from motorforge.poses import Box
from motorforge.scans.classes import ClassSet
from motorforge.scans.scan import Screw


@dataclass(frozen=True)
class Body:
    """One part. Its index in `Scene.bodies` is its instance id."""

    name: str
    mesh: Mesh
    label: int
    material: Material
    closed: bool = False
    """Known to be made of closed shells that face outwards, so back faces can be skipped."""
    screw: Screw | None = None

    def transformed(self, pose: np.ndarray) -> "Body":
        return replace(self, mesh=self.mesh.transformed(pose), screw=self.screw and self.screw.transformed(pose))


@dataclass(frozen=True)
class Scene:
    bodies: tuple[Body, ...]
    classes: ClassSet
    crop: Box | None = None
    """Only points inside are kept."""
    attributes: dict[str, Any] = field(default_factory=dict)
    """Passed on to the scan."""
