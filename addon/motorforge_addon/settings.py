"""What the add-on stores on objects, on scenes and, for the session only, on the window manager."""

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from motorforge.config import MAX_COUNT
from motorforge.materials import MATERIALS
from motorforge.motor.parameters import MotorParameters
from motorforge.scans.classes import CLASS_SETS
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.own.tables import Jitter
from motorforge.scenes.workcell.parameters import WorkcellParameters
from motorforge.scenes.workcell.rig import LidarRig
from motorforge.sensors.defects import Defects
from motorforge.sensors.presets import SensorParameters
from motorforge.sensors.viewpoint import Viewpoint

from . import overlay, preview
from .mesh_parts import SCREW_AXES
from .objects import classes, crop
from .objects.editing import follow_seed, follow_slider
from .objects.motor import explode
from .objects.roles import ROLES
from .parameter_properties import enum_items, on_edit, property_groups

_GROUPS = {
    "motor": property_groups(MotorParameters, "motor", follow_slider, first_rule="FREE"),
    "clamp": property_groups(ClampParameters, "clamp", follow_slider),
    "workcell": property_groups(WorkcellParameters, "workcell", follow_slider),
    "lidar": property_groups(LidarRig, "lidar", follow_slider),
    "sensor": property_groups(SensorParameters, "sensor", follow_slider),
    "jitter": property_groups(Jitter, "jitter", lambda _: None),
    "defects": property_groups(Defects, "defects", preview.on_scene_change),
    "viewpoint": property_groups(Viewpoint, "viewpoint", lambda _: None),
}
SENSOR_TYPES = (
    ("CAMERA", "3D Camera", "Structured light, time of flight or active stereo", "CAMERA_DATA", 0),
    ("LIDAR", "LiDAR", "A spinning LiDAR. Its axis is the vertical of the camera's picture", "LIGHT_POINT", 1),
)
_RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def _group(name: str) -> object:
    return PointerProperty(type=_GROUPS[name][-1])


def _rescan(_settings: object, _context: object) -> None:
    preview.on_scene_change()


def _redraw(_settings: object, _context: object) -> None:
    overlay.redraw()


class MotorForgeObject(bpy.types.PropertyGroup):
    role: EnumProperty(items=[(role, role, "") for role in ROLES])

    # On a motor, a clamp or a workcell.
    motor: _group("motor")
    clamp: _group("clamp")
    workcell: _group("workcell")
    seed: IntProperty(
        name="Seed", description="Draw all that is not locked with this seed", min=0, update=on_edit(follow_seed)
    )
    explode: FloatProperty(
        name="Explode",
        description="Pull the parts apart",
        min=0,
        max=1,
        subtype="FACTOR",
        update=on_edit(explode),
        options=set(),
    )
    color_by: EnumProperty(
        name="Colour",
        items=(("MATERIAL", "Material", "Colour by material"), ("CLASS", "Class", "Colour by class")),
        update=on_edit(follow_slider),
    )
    varies: BoolProperty(
        name="Vary in Batches",
        description="Build it anew for every scan, by its parameters' rules. Otherwise it is scanned just as it is",
        default=True,
    )
    built: StringProperty(description="The last parameters that could be built")
    problem: StringProperty(description="Why the present parameters cannot be built")
    culprits: StringProperty(description="The parameters that the problem names")
    draft: BoolProperty()
    part_count: IntProperty()

    # On what an assembly has built.
    part: StringProperty()
    optics: StringProperty()
    screw_pose: StringProperty()

    # On a sensor. A workcell's `lidar` serves all that it mounts.
    sensor_type: EnumProperty(name="Type", items=SENSOR_TYPES, update=on_edit(follow_slider))
    sensor: _group("sensor")
    lidar: _group("lidar")

    # On a crop box.
    crop_size: FloatVectorProperty(
        name="Size (mm)", min=1, step=100, precision=1, subtype="XYZ", get=crop.size_in_mm, set=crop.resize_in_mm
    )

    # On the user's own objects.
    class_name: StringProperty(
        name="Class",
        description="The label of its points. Pick a class, or type a new one. Empty is class 0",
        search=classes.suggestions,
        update=on_edit(lambda obj: classes.set_class(obj, obj.motorforge.class_name)),
    )
    surface: EnumProperty(
        name="Surface",
        description="What it does to the sensor's light",
        items=[("AUTO", "From Its Material", "By colour, roughness and metallic share", 0), *enum_items(MATERIALS)],
        default="AUTO",
    )
    is_screw: BoolProperty(
        name="Screw", description="Store its position and axis with every scan", update=on_edit(classes.class_screw)
    )
    screw_kind: StringProperty(name="Kind", description="Any name, such as cover or side", default="cover")
    screw_axis: EnumProperty(
        name="Axis",
        description="The object's own axis that points from the shank to the head",
        items=[("AUTO", "From Its Shape", ""), *((axis, axis, "") for axis in SCREW_AXES)],
    )
    moves: BoolProperty(
        name="Random Pose", description="In a batch, shift and turn it about its origin, together with its children"
    )
    jitter: _group("jitter")


class MotorForgeScene(bpy.types.PropertyGroup):
    classes: EnumProperty(
        name="Classes",
        items=[*enum_items(CLASS_SETS), ("OWN", "Only My Own", "Background, and the classes below", 0)],
        default="motor",
        update=on_edit(classes.renumber),
    )
    own_classes: StringProperty(
        name="Own Classes", description="Further classes, with commas between", update=on_edit(classes.renumber)
    )
    use_crop: BoolProperty(name="Crop", description="Keep only the points inside the crop box", default=True)
    clean: BoolProperty(name="Clean", description="Switch every sensor defect off")
    defects: _group("defects")

    output: StringProperty(
        name="Folder",
        description="The dataset's folder. Generating again finishes or extends the dataset there",
        subtype="DIR_PATH",
        default="//scans",
        options=_RELATIVE_PATH,
    )
    count: IntProperty(
        name="Scans", description="How many scans the dataset is to have", default=10, min=1, max=MAX_COUNT
    )
    seed: IntProperty(name="Seed", description="Different seeds share no scenes", min=0)
    motors: EnumProperty(
        name="Motors",
        items=(
            ("AROUND", "Around This Motor", "The motor on screen, within its rules and the spread"),
            ("ALL", "All Families", "Any motor, whatever the rules of the one on screen"),
        ),
    )
    spread: FloatProperty(
        name="Spread",
        description="How far the lengths that are free may differ from those on screen",
        default=2,
        min=0,
        max=50,
        precision=1,
        subtype="PERCENTAGE",
    )
    viewpoints: EnumProperty(
        name="Sensors",
        items=(
            ("PLACED", "As Placed", "Each sensor where it stands, within its random pose"),
            ("RANDOM", "Random Viewpoints", "One 3D camera that moves over the product"),
        ),
    )
    viewpoint: _group("viewpoint")
    point_details: BoolProperty(name="Point Details", description="Also store each point's colour, sensor and pixel")
    images: BoolProperty(
        name="Images", description="Also render each scan with Cycles, with depth, normal, class and instance images"
    )
    samples: IntProperty(name="Samples", description="Cycles samples per pixel", default=32, min=1, max=4096)


class MotorForgeSession(bpy.types.PropertyGroup):
    live: BoolProperty(name="Live", description="Scan again whenever the scene changes", update=_rescan)
    cloud_only: BoolProperty(name="Cloud Only", description="Hide the scene behind the cloud", update=_redraw)
    point_size: IntProperty(name="Point Size", default=2, min=1, max=12, subtype="PIXEL", update=_redraw)
    source: StringProperty(description="The file or dataset that is shown")
    position: IntProperty(description="Which of the dataset's scans is shown")


CLASSES = [*(one for group in _GROUPS.values() for one in group), MotorForgeObject, MotorForgeScene, MotorForgeSession]
OWNERS = {"Object": MotorForgeObject, "Scene": MotorForgeScene, "WindowManager": MotorForgeSession}
