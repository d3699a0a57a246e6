"""What to generate: the rules for every declared parameter, as a TOML file holds them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    scene: Literal["clamp"] = "clamp"
    motor: dict[str, Any] = {}
    clamp: dict[str, Any] = {}
    crop: dict[str, Any] = {}
    viewpoint: dict[str, Any] = {}
    sensor: dict[str, Any] = {}
    defects: dict[str, Any] = {}
    point_details: bool = False
    """Also store each point's colour, sensor and pixel."""
