"""Tables of a config that are each valid, but do not go together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from motorforge.errors import UserError, suggest
from motorforge.scans.classes import MOTOR, WORKCELL
from motorforge.scenes.workcell.tables import Sequence

if TYPE_CHECKING:
    from motorforge.config import Config


def check_scene(config: Config) -> None:
    """A table that the scene would not use is a mistake, and never passed over."""
    meshes, clamped = config.scene == "meshes", config.clamped
    mistakes = {
        "The scene 'meshes' needs [[groups]] of mesh files, or [[motors]].": meshes
        and not (config.groups or config.motors),
        "The clamp holds only one group.": len(clamped) > 1,
        "A clamped group needs the scene 'clamp'.": config.scene != "clamp" and clamped,
        "A clamped group is moved by [clamp.placement], so it takes no jitter or position.": any(
            group.jitter or group.position for group in clamped
        ),
        "[clamp] has no effect in the scene 'meshes'. Set clamped = true on a group, or scene = 'clamp'.": meshes
        and config.clamp,
        "[motor] has no effect, as the scene has no parametric motor. Place one with [[motors]].": (meshes or clamped)
        and config.motor
        and not config.motors,
        "[viewpoint] has no effect beside [[cameras]]. Give the cameras a jitter.": config.cameras and config.viewpoint,
        "[crop_box] replaces the sizes and margin in [crop]. Keep one of the two.": config.crop_box
        and set(config.crop) - {"enabled"},
    }
    for message, made in (mistakes | _workcell_mistakes(config)).items():
        if made:
            raise UserError(message)


def _workcell_mistakes(config: Config) -> dict[str, Any]:
    if config.scene != "workcell":
        return {
            "[workcell] and [sequence] need the scene 'workcell'.": config.workcell or config.sequence != Sequence(),
            "A LiDAR needs the scene 'workcell', or a place in [[lidars]].": config.lidar and not config.lidars,
            "[viewpoint] has no effect beside [[lidars]].": config.lidars and config.viewpoint,
        }
    return {
        "[clamp] and [viewpoint] have no effect in a workcell.": config.clamp or config.viewpoint,
        "[motor] has no effect in a workcell without [[motors]].": config.motor and not config.motors,
        "[sensor] is for [[cameras]]. A workcell's LiDARs are set in [lidar].": config.sensor and not config.cameras,
        "A workcell is cropped to [workcell.room], not to the sizes in [crop].": set(config.crop) - {"enabled"},
        f"classes: a workcell's start with {', '.join(WORKCELL.names)}.": not WORKCELL.is_start_of(config.class_set),
    }


def check_classes(config: Config, needs_motor: bool) -> None:
    if "" in config.classes or len(set(config.classes)) < len(config.classes):
        raise UserError("classes: each needs a name of its own.")
    if needs_motor and (missing := [name for name in MOTOR.names[1:] if name not in config.classes]):
        raise UserError(f"classes: a scene with a parametric motor also needs {', '.join(missing)}.")
    for part in config.parts:
        if part.class_name not in config.classes:
            hint = suggest(part.class_name, config.classes)
            raise UserError(f"The class '{part.class_name}' of {part.file.name} is not in `classes`. {hint}")
