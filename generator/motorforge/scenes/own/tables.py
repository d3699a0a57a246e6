"""The config tables that describe meshes, motors, cameras and a crop box. Millimetres and degrees."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from motorforge.errors import suggest
from motorforge.materials import MATERIALS, Material
from motorforge.parameters import Parameters, number
from motorforge.poses import Box, look_at, rotation, translation

METRES_PER_MESH_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
MeshUnit = Literal["m", "cm", "mm", "in"]

Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[float, Field(gt=0, le=1e7)]
Vector = tuple[Coordinate, Coordinate, Coordinate]
Row = tuple[Coordinate, Coordinate, Coordinate, Coordinate]


def _beside_config(file: Path, info: ValidationInfo) -> Path:
    return (Path(info.context or "") / file.expanduser()).absolute()


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, populate_by_name=True, defer_build=True)


class Jitter(Parameters):
    shift_x: float = number(0, "mm", (-100000, 100000), None, "Shift along the world's x axis")
    shift_y: float = number(0, "mm", (-100000, 100000), None, "Shift along the world's y axis")
    shift_z: float = number(0, "mm", (-100000, 100000), None, "Shift upwards")
    turn_x: float = number(0, "deg", (-360, 360), None, "Turn about the world's x direction")
    turn_y: float = number(0, "deg", (-360, 360), None, "Turn about the world's y direction")
    turn_z: float = number(0, "deg", (-360, 360), None, "Turn about the vertical")

    def about(self, pivot: np.ndarray) -> np.ndarray:
        """The motion in metres, turning about a point of the world."""
        shifted = pivot + np.array([self.shift_x, self.shift_y, self.shift_z]) / 1000
        return translation(*shifted) @ rotation(self.turn_x, self.turn_y, self.turn_z) @ translation(*-pivot)


class Placed(Table):
    """Turned by `rotation` about x, y and z, then moved to `position`. Or both at once by a 4x4 `matrix`."""

    position: Vector | None = None
    rotation: Vector | None = None
    matrix: tuple[Row, Row, Row, Row] | None = None

    @model_validator(mode="after")
    def _one_pose(self) -> Self:
        if self.matrix is not None:
            if self.position or self.rotation:
                raise ValueError("give a matrix, or a position and a rotation, but not both.")
            if self.matrix[3] != (0, 0, 0, 1) or np.linalg.matrix_rank(np.array(self.matrix)[:3, :3]) < 3:
                raise ValueError("the matrix must be invertible, and its last row [0, 0, 0, 1].")
        return self

    def pose(self) -> np.ndarray:
        """In metres."""
        pose = np.array(self.matrix or translation(*self.position or ()) @ rotation(*self.rotation or ()))
        pose[:3, 3] /= 1000
        return pose


class Rigid(Placed):
    @model_validator(mode="after")
    def _unscaled(self) -> Self:
        axes = super().pose()[:3, :3]
        if not np.allclose(axes.T @ axes, np.eye(3), atol=1e-3) or np.linalg.det(axes) < 0:
            raise ValueError("the matrix may only turn and move, not scale or mirror.")
        return self

    def pose(self) -> np.ndarray:
        """With the rounding of a typed matrix taken out."""
        pose = super().pose()
        left, _, right = np.linalg.svd(pose[:3, :3])
        pose[:3, :3] = left @ right
        return pose


class OwnMaterial(Table):
    color: tuple[Share, Share, Share] = (0.5, 0.5, 0.5)
    reflectance: Share = 0.5
    gloss: Share = 0.15


class OwnScrew(Table):
    """`position` and `axis` are in the mesh file's own coordinates. Without them they are found from the shape."""

    kind: str = Field(min_length=1)
    drive: str = ""
    position: Vector | None = None
    axis: Vector | None = None

    @model_validator(mode="after")
    def _whole_pose(self) -> Self:
        if (self.position is None) != (self.axis is None) or self.axis == (0, 0, 0):
            raise ValueError("give both a position and an axis that is not zero, or neither.")
        return self


class Part(Placed):
    """A mesh file, placed in its group."""

    file: Annotated[Path, AfterValidator(_beside_config)]
    node: str | None = None
    """Only this node of a GLB file, with its children."""
    name: str | None = None
    class_name: str = Field(alias="class")
    material: OwnMaterial | None = None
    screw: OwnScrew | None = None
    unit: MeshUnit | None = None

    @field_validator("material", mode="before")
    @classmethod
    def _named_material(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if value not in MATERIALS:
            raise ValueError(f"unknown material '{value}'. {suggest(value, MATERIALS)}")
        return {key: getattr(MATERIALS[value], key) for key in OwnMaterial.model_fields}

    @field_validator("screw", mode="before")
    @classmethod
    def _kind_alone(cls, value: Any) -> Any:
        return {"kind": value} if isinstance(value, str) else value

    def surface(self) -> Material:
        if self.material is None:
            return MATERIALS["zinc_plated" if self.screw else "grey_plastic"]
        return Material("own", **self.material.model_dump())


class Group(Placed):
    """Parts that move as one."""

    name: str | None = None
    parts: list[Part] = Field(min_length=1)
    unit: MeshUnit | None = None
    """Of its files, unless a part says otherwise. By default metres for GLB and millimetres for the rest."""
    jitter: dict[str, Any] = {}
    pivot: Vector | None = None
    """What the jitter turns about, in the group's frame. By default the middle of its parts."""
    clamped: bool = False
    """The parametric clamp holds this group instead of a motor."""


class PlacedMotor(Placed):
    parameters: dict[str, Any] = {}
    """Rules that replace those of the `motor` table."""
    jitter: dict[str, Any] = {}
    group: str | None = None
    """It is placed in this group's frame and moves with it."""


class PlacedCamera(Rigid):
    """An OpenCV camera: x right, y down, z forward."""

    look_at: Vector | None = None
    sensor: dict[str, Any] = {}
    """Rules that replace those of the `sensor` table."""
    jitter: dict[str, Any] = {}

    @model_validator(mode="after")
    def _aimed(self) -> Self:
        aims = [aim for aim in (self.look_at, self.rotation, self.matrix) if aim is not None]
        if len(aims) != 1 or (self.matrix is None and self.position in (None, self.look_at)):
            raise ValueError("a camera needs a matrix, or a position with either a rotation or a point to look_at.")
        return self

    def pose(self) -> np.ndarray:
        pose = super().pose()
        if self.look_at is None:
            return pose
        pose = look_at(pose[:3, 3], np.array(self.look_at) / 1000)
        # Level the picture: its top is towards +z, or towards +y for a camera that looks straight up or down.
        down = -pose[2, :2] if np.linalg.norm(pose[2, :2]) > 1e-6 else -pose[1, :2]
        return pose @ rotation(z=np.degrees(np.arctan2(-down[0], down[1])))


class CropBox(Rigid):
    """Centred on its position."""

    size: tuple[Side, Side, Side]

    def box(self) -> Box:
        return Box(self.pose(), np.array(self.size) / 1000)
