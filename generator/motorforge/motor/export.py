"""A motor as mesh files."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import trimesh

from motorforge import __version__
from motorforge.errors import UserError
from motorforge.mesh import Mesh, join
from motorforge.motor.assembly import METRES_FROM_MM, Motor, build_motor
from motorforge.motor.sampling import sample_motor
from motorforge.parameters import Rules
from motorforge.poses import rotation
from motorforge.scans.atomic import whole_file
from motorforge.scans.classes import MOTOR
from motorforge.scenes.scene import Body
from motorforge.streams import Streams

MeshFormat = Literal["stl", "obj", "ply", "glb"]
DESCRIPTION = "motor.json"
_MOST_EXPLODED = 10


def random_motor(rules: Rules, seed: int) -> Motor:
    """The motor of the seed's first scan, but closed unless the rules name a stage."""
    return build_motor(sample_motor({"stage": "closed", **rules}, Streams(seed).child(0)("motor")))


def export_motor(motor: Motor, out: Path | str, format: MeshFormat = "stl", explode: float = 0.0) -> list[Path]:
    """Write each part, the assembly and motor.json into the folder `out`, and return their paths.

    STL, OBJ and PLY are in millimetres with z up. GLB follows glTF: metres with y up. `explode` runs from 0 for
    assembled to 1 for well apart.
    """
    if not 0 <= explode <= _MOST_EXPLODED:
        raise UserError(f"--explode must be 0 to {_MOST_EXPLODED}, not {explode:g}.")
    gltf = format == "glb"
    pose = rotation(x=-90).round() @ METRES_FROM_MM if gltf else np.eye(4)
    bodies = motor.bodies(watertight=True, explode=explode, pose=pose)
    contents = {f"{body.name}.{format}": _encode([body], format) for body in bodies}
    contents[f"assembly.{format}"] = _encode(bodies, format)
    facts = {"unit": "m" if gltf else "mm", "up": "y" if gltf else "z", "explode": explode}
    contents[DESCRIPTION] = json.dumps(facts | _describe(motor, bodies, format), indent=2).encode()

    out = Path(out)
    _check_free(out, contents)
    for name, content in contents.items():
        with whole_file(out / name) as stream:
            stream.write(content)
    return [out / name for name in contents]


def _describe(motor: Motor, bodies: Sequence[Body], format: str) -> dict[str, Any]:
    parts = [
        {"file": f"{body.name}.{format}", "class": MOTOR.names[body.label], "material": body.material.name}
        for body in bodies
    ]
    screws = [
        {
            "file": f"{body.name}.{format}",
            "kind": screw.kind,
            "position": screw.position.tolist(),
            "axis": screw.axis.tolist(),
            "drive": screw.drive,
        }
        for body in bodies
        if (screw := body.screw)
    ]
    return {"version": __version__, "parts": parts, "screws": screws, "parameters": motor.parameters.model_dump()}


def _check_free(out: Path, contents: dict[str, bytes]) -> None:
    """Writing over another motor would lose it, and leave its spare parts among this one's."""
    for name, content in reversed(contents.items()):
        if (out / name).exists() and (out / name).read_bytes() != content:
            raise UserError(f"{out / name} exists and is not this motor's in this format. Choose a new folder.")


def _encode(bodies: Sequence[Body], format: MeshFormat) -> bytes:
    if format in ("glb", "obj"):
        scene = trimesh.Scene()
        for body in bodies:
            shape = _coloured(body) if format == "glb" else _trimesh(body.mesh)
            scene.add_geometry(shape, node_name=body.name, geom_name=body.name)
        if format == "glb":
            return bytes(scene.export(file_type="glb"))
        return str(scene.export(file_type="obj", include_normals=False, include_texture=False, header=None)).encode()
    encoded: Any = _trimesh(join([body.mesh for body in bodies])).export(file_type=format)
    return bytes(encoded)


def _trimesh(mesh: Mesh) -> trimesh.Trimesh:
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def _coloured(body: Body) -> trimesh.Trimesh:
    mesh, material = _trimesh(body.mesh), body.material
    linear = [channel**2.2 for channel in material.color]
    look = trimesh.visual.material.PBRMaterial(
        material.name,
        baseColorFactor=[*linear, 1.0],
        metallicFactor=float(material.gloss >= 0.25),
        roughnessFactor=1 - 0.8 * material.gloss,
    )
    mesh.visual = trimesh.visual.TextureVisuals(material=look)
    return mesh
