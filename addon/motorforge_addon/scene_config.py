"""The config that repeats a Blender scene in worker processes.

An untouched assembly travels as its rules, and is built anew for every scan. All else travels as mesh files.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from motorforge.config import Config, merged, parse_config
from motorforge.errors import UserError
from motorforge.motor.parameters import MotorParameters
from motorforge.parameters import Parameters, declarations, nest
from motorforge.scans.classes import MOTOR
from motorforge.scenes.clamp.parameters import ClampParameters
from motorforge.scenes.own.tables import Jitter
from motorforge.scenes.workcell.parameters import WorkcellParameters
from motorforge.scenes.workcell.rig import LidarRig
from motorforge.sensors.camera import Camera
from motorforge.sensors.defects import ALL_OFF, Defects
from motorforge.sensors.presets import SensorParameters
from motorforge.sensors.viewpoint import Viewpoint

from .evaluated import Snapshot, take_snapshot
from .mesh_parts import MeshParts, matrix_table
from .objects.roles import ancestry
from .objects.sensors import lidar_settings, lidar_table
from .parameter_properties import rules, values
from .varying import varying_assemblies


def scene_config(context: bpy.types.Context, mesh_folder: Path, images: bool) -> tuple[Config, list[str]]:
    """Also notes for the user. Writes the mesh files."""
    snapshot, settings = take_snapshot(context), context.scene.motorforge
    varying, notes = varying_assemblies(snapshot)
    writer = _Writer(settings, snapshot, varying)
    tables = {"count": settings.count, "seed": settings.seed, "point_details": images or settings.point_details}
    # Another draw of a motor may have parts that the one on screen lacks.
    further = MOTOR.names[1:] if any(root.motorforge.role == "MOTOR" for root in varying) else ()
    tables |= {
        "classes": tuple(dict.fromkeys(snapshot.classes.names + further)),
        **writer.cell(),
        **writer.contents(mesh_folder),
        **writer.sensors(),
    }
    tables["defects"] = rules(settings.defects, Defects) | (ALL_OFF if settings.clean else {})
    if images and not ("cameras" in tables or "viewpoint" in tables):
        raise UserError("Images need a 3D camera, and this scene has only LiDARs. Add one, or switch Images off.")
    return parse_config(tables | writer.crop()), notes


class _Writer:
    def __init__(self, settings: Any, snapshot: Snapshot, varying: list[bpy.types.Object]) -> None:
        self._settings, self._snapshot, self._varying = settings, snapshot, varying
        cells = [root for root in varying if root.motorforge.role != "MOTOR"]
        if len(cells) > 1:
            names = " and ".join(f"'{cell.name}'" for cell in cells)
            raise UserError(f"A batch can vary one clamp or workcell, not {names}. Switch Vary in Batches off on one.")
        self._cell = cells[0] if cells else None
        self._role = self._cell.motorforge.role if self._cell else ""
        # Workers build a cell at the origin, so the rest of the scene is described from there.
        self._frame_from_world = np.linalg.inv(snapshot.poses[self._cell]) if self._cell else np.eye(4)

    def cell(self) -> dict[str, Any]:
        if self._cell is None:
            return {"scene": "meshes"}
        own = self._cell.motorforge
        if self._role == "WORKCELL":
            return {"scene": "workcell", "workcell": rules(own.workcell, WorkcellParameters)}
        motor = next((root for root in self._varying if root.parent == self._cell), None)
        gripped = self._motor_rules(motor) if motor else {}
        return {"scene": "clamp", "clamp": rules(own.clamp, ClampParameters), "motor": gripped}

    def contents(self, mesh_folder: Path) -> dict[str, Any]:
        """A rigid group for each object that moves, with all that hangs on it, and one for what stands still."""
        parts, grouped = MeshParts(mesh_folder, self._snapshot.classes, self._frame_from_world), defaultdict(list)
        for placed in self._snapshot.placed:
            if not (placed.source.motorforge.role == "PART" and placed.source.parent in self._varying):
                grouped[self._carrier(placed.source)].append(parts.table(placed))
        groups = [{"unit": "m", "parts": tables, **self._motion(carrier)} for carrier, tables in grouped.items()]
        motors = []
        for root in self._varying:
            if root.motorforge.role == "MOTOR" and not (self._role == "CLAMP" and root.parent == self._cell):
                carrier = self._carrier(root)
                motion = {"group": carrier.name} if carrier and carrier in grouped else {"jitter": _jitter(carrier)}
                parameters = _spelt_out(MotorParameters, self._motor_rules(root))
                motors.append({"matrix": self._matrix(root), "parameters": parameters, **motion})
        return {"groups": groups, "motors": motors}

    def sensors(self) -> dict[str, Any]:
        sensors = self._snapshot.sensors
        cameras = [obj for obj, sensor in sensors if isinstance(sensor, Camera)]
        if self._role == "WORKCELL" and not sensors:
            raise UserError("The workcell has no sensor that is enabled in renders. Add one.")
        if self._settings.viewpoints == "RANDOM" or not sensors:
            if len(cameras) > 1 or len(cameras) < len(sensors) or self._role == "WORKCELL":
                raise UserError("Random viewpoints are for one 3D camera over a product. Set Sensors to As Placed.")
            preset = rules(cameras[0].motorforge.sensor, SensorParameters) if cameras else {}
            return {"sensor": preset, "viewpoint": rules(self._settings.viewpoint, Viewpoint)}
        tables: dict[str, Any] = defaultdict(list)
        for obj, sensor in sensors:
            placed = {"matrix": matrix_table(self._frame_from_world @ sensor.world_from_sensor), "jitter": _jitter(obj)}
            if isinstance(sensor, Camera):
                tables["cameras"].append(placed | {"sensor": rules(obj.motorforge.sensor, SensorParameters)})
                continue
            rig = _spelt_out(LidarRig, rules(lidar_settings(obj), LidarRig))
            if obj.motorforge.part and self._cell and obj.parent == self._cell:
                tables["lidar"] = rig
            else:
                tables["lidars"].append(placed | {"lidar": {"window": 360} | lidar_table(obj, rig)})
        return dict(tables)

    def crop(self) -> dict[str, Any]:
        if (box := self._snapshot.crop) is None:
            return {"crop": {"enabled": False}}
        if self._role == "WORKCELL":  # Its box follows the room.
            return {}
        matrix = matrix_table(self._frame_from_world @ box.world_from_box)
        return {"crop_box": {"matrix": matrix, "size": (1000 * box.size).round(3).tolist()}}

    def _motor_rules(self, root: bpy.types.Object) -> dict[str, Any]:
        if self._settings.motors == "ALL":
            return {}
        if root.motorforge.culprits:
            raise UserError(f"'{root.name}' cannot be built. {root.motorforge.problem}")
        return rules(root.motorforge.motor, MotorParameters, self._settings.spread / 100)

    def _carrier(self, obj: bpy.types.Object) -> bpy.types.Object | None:
        return next((one for one in ancestry(obj) if one.motorforge.moves), None)

    def _motion(self, carrier: bpy.types.Object | None) -> dict[str, Any]:
        if carrier is None:
            return {}
        return {
            "name": carrier.name,
            "jitter": _jitter(carrier),
            "pivot": [row[3] for row in self._matrix(carrier)[:3]],
        }

    def _matrix(self, obj: bpy.types.Object) -> list[list[float]]:
        return matrix_table(self._frame_from_world @ self._snapshot.poses[obj])


def _spelt_out(group: type[Parameters], table: dict[str, Any]) -> dict[str, Any]:
    """What a placed motor's or LiDAR's table leaves out would follow the cell's rules, rather than be random."""
    return merged(nest({path: list(entry.sampled) for path, entry in declarations(group).items()}), table)


def _jitter(obj: bpy.types.Object | None) -> dict[str, list[float]]:
    if obj is None or not obj.motorforge.moves:
        return {}
    return {name: [-abs(reach), abs(reach)] for name, reach in values(obj.motorforge.jitter, Jitter) if reach}
