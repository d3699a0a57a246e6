"""The command that exports one motor."""

from pathlib import Path
from typing import Literal


def motor(
    out: Path,
    /,
    *,
    seed: int | None = None,
    config: Path | None = None,
    format: Literal["stl", "obj", "ply", "glb"] = "stl",
    stage: Literal["closed", "screws_missing", "cover_off", "gears_out"] | None = None,
    explode: float = 0.0,
) -> None:
    """Write a random motor as a watertight mesh for each part, an assembly and motor.json.

    Args:
        out: The folder to write to.
        seed: Picks the motor. By default the config's seed, or 0.
        config: A TOML file whose motor table sets parameters or their ranges.
        format: STL, OBJ and PLY are in millimetres with z up; GLB is in metres with y up.
        stage: How far it is taken apart. By default the config's stage, or closed.
        explode: Move the parts apart: 0 is assembled, 1 well apart.
    """
    from motorforge.config import Config, load_config, with_options
    from motorforge.motor.export import export_motor, random_motor

    settings = with_options(load_config(config) if config else Config(), seed=seed)
    built = random_motor(settings.motor | ({"stage": stage} if stage else {}), settings.seed)
    export_motor(built, out, format, explode)
    print(f"{out}: a motor of family {built.parameters.family} in {len(built.parts)} parts, as {format.upper()}")
