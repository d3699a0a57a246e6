"""What to generate: the rules for every declared parameter, as a TOML file holds them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import tomli_w
from pydantic import Field, ValidationError, model_validator

from motorforge.config_conflicts import check_classes, check_scene
from motorforge.errors import UserError, suggest
from motorforge.motor.parameters import MotorParameters
from motorforge.motor.sampling import sample_motor
from motorforge.parameters import Parameters, Rules, resolve_rules
from motorforge.scans.atomic import whole_file
from motorforge.scans.classes import MOTOR, WORKCELL, ClassSet
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.crop import Crop
from motorforge.scenes.own.tables import CropBox, Group, Jitter, Part, PlacedCamera, PlacedMotor, Table
from motorforge.scenes.workcell.parameters import WorkcellParameters
from motorforge.scenes.workcell.rig import LidarRig
from motorforge.scenes.workcell.tables import PlacedLidar, Sequence
from motorforge.sensors.defects import ALL_OFF, Defects
from motorforge.sensors.lidar_presets import LIDARS
from motorforge.sensors.presets import SensorParameters
from motorforge.sensors.viewpoint import Viewpoint
from motorforge.settings_files import complaint, read_toml
from motorforge.splits import Splits

MAX_COUNT = 10_000_000
MAX_SEED = 2**63 - 1

RULE_TABLES: dict[str, type[Parameters]] = {
    "motor": MotorParameters,
    "clamp": ClampParameters,
    "crop": Crop,
    "viewpoint": Viewpoint,
    "sensor": SensorParameters,
    "defects": Defects,
    "workcell": WorkcellParameters,
    "lidar": LidarRig,
}
"""The tables that hold rules, and what they are rules for."""


class Config(Table):
    scene: Literal["clamp", "workcell", "meshes"] = "clamp"
    """By default `meshes` where there are groups or motors and no group is clamped."""
    seed: int = Field(default=0, ge=0, le=MAX_SEED, strict=True)
    count: int = Field(default=10, ge=1, le=MAX_COUNT, strict=True)
    point_details: bool = False
    """Also store each point's colour, sensor and pixel."""
    splits: Splits = Field(default_factory=Splits)
    motor: dict[str, Any] = {}
    clamp: dict[str, Any] = {}
    crop: dict[str, Any] = {}
    viewpoint: dict[str, Any] = {}
    sensor: dict[str, Any] = {}
    defects: dict[str, Any] = {}
    workcell: dict[str, Any] = {}
    lidar: dict[str, Any] = {}
    sequence: Sequence = Sequence()
    classes: tuple[str, ...] = Field(default=MOTOR.names, min_length=2, max_length=1000)
    groups: list[Group] = []
    motors: list[PlacedMotor] = Field(default=[], max_length=1000)
    cameras: list[PlacedCamera] = Field(default=[], max_length=100)
    lidars: list[PlacedLidar] = Field(default=[], max_length=25)
    crop_box: CropBox | None = None

    @model_validator(mode="after")
    def _usual_scene(self) -> "Config":
        if "scene" not in self.model_fields_set and (self.groups or self.motors) and not self.clamped:
            self.__dict__["scene"] = "meshes"
        if self.scene == "workcell" and "classes" not in self.model_fields_set:
            self.__dict__["classes"] = WORKCELL.names
        return self

    @property
    def has_lidars(self) -> bool:
        return bool(self.lidars or (self.scene == "workcell" and (self.lidar or not self.cameras)))

    @property
    def class_set(self) -> ClassSet:
        return ClassSet(self.classes)

    @property
    def clamped(self) -> list[Group]:
        return [group for group in self.groups if group.clamped]

    @property
    def parts(self) -> list[Part]:
        return [part for group in self.groups for part in group.parts]

    def tables(self, rename: Callable[[Path], str] = str) -> dict[str, Any]:
        """Plain data that `parse_config` reads back. `rename` says how to write a mesh file's path."""
        tables: dict[str, Any] = {"scene": self.scene, "seed": self.seed}
        tables |= self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        for group in tables.get("groups", []):
            for part in group["parts"]:
                part["file"] = rename(Path(part["file"]))
        return tables


def load_config(path: Path | str) -> Config:
    """Read and check a TOML file. Mesh files are found from its folder."""
    tables = read_toml(Path(path))
    try:
        return parse_config(tables, Path(path).parent)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def save_config(config: Config, path: Path | str, heading: str = "") -> None:
    """Mesh files in or below the config's folder get relative paths, so that the folder can be moved."""
    folder = Path(path).absolute().parent
    tables = config.tables(lambda file: (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix())
    with whole_file(Path(path)) as stream:
        stream.write((heading + tomli_w.dumps(tables)).encode())


def parse_config(tables: Mapping[str, Any], folder: Path | str = "") -> Config:
    """A checked config from a TOML file's tables. Relative mesh paths start at `folder`."""
    try:
        config = Config.model_validate(tables, context=folder)
    except ValidationError as error:
        homes = {key: table for table, group in reversed(RULE_TABLES.items()) for key in group.model_fields}
        raise UserError(complaint(error, Config, homes)) from error
    _check(config)
    return config


def with_options(
    config: Config,
    *,
    count: int | None = None,
    seed: int | None = None,
    scene: str | None = None,
    sensor: str | None = None,
    crop: bool = True,
    clean: bool = False,
) -> Config:
    """A checked copy with the command line's options laid over it."""
    given = {"count": count, "seed": seed, "scene": scene}
    tables = config.tables() | {key: value for key, value in given.items() if value is not None}
    if sensor is not None:
        is_lidar = sensor in LIDARS or (tables["scene"] == "workcell" and not config.cameras)
        table, placed = ("lidar", "lidars") if is_lidar else ("sensor", "cameras")
        tables = merged(tables, {table: {"preset": sensor}})
        for device in tables.get(placed, []):
            device.get(table, {}).pop("preset", None)
    if not crop:
        tables = merged(tables, {"crop": {"enabled": False}})
    return parse_config(merged(tables, {"defects": ALL_OFF}) if clean else tables)


def merged(rules: Rules, over: Rules) -> dict[str, Any]:
    """Nested tables, with those of `over` winning."""
    result = dict(rules)
    for key, rule in over.items():
        below = result.get(key)
        result[key] = merged(below, rule) if isinstance(rule, Mapping) and isinstance(below, Mapping) else rule
    return result


def _check(config: Config) -> None:
    """Raise a `UserError` for whatever can be known to be wrong without opening a mesh file."""
    for name, group in RULE_TABLES.items():
        resolve_rules(group, getattr(config, name), name)
    for name in ("groups", "motors", "cameras", "lidars"):
        for number, placed in enumerate(getattr(config, name), start=1):
            resolve_rules(Jitter, placed.jitter, f"{name}[{number}].jitter")
    for number, camera in enumerate(config.cameras, start=1):
        resolve_rules(SensorParameters, camera.sensor, f"cameras[{number}].sensor")
    for number, lidar in enumerate(config.lidars, start=1):
        resolve_rules(LidarRig, lidar.lidar, f"lidars[{number}].lidar")
    names = [group.name for group in config.groups if group.name]
    for number, motor in enumerate(config.motors, start=1):
        resolve_rules(MotorParameters, motor.parameters, f"motors[{number}].parameters")
        if motor.group is not None and motor.group not in names:
            raise UserError(f"motors[{number}].group: no group is named '{motor.group}'. {suggest(motor.group, names)}")
    check_scene(config)
    rules = [merged(config.motor, motor.parameters) for motor in config.motors]
    rules += [config.motor] if config.scene == "clamp" and not config.clamped else []
    check_classes(config, needs_motor=bool(rules))
    for motor_rules in rules:
        sample_motor(motor_rules, np.random.default_rng(0))
