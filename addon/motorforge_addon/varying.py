"""Which assemblies a batch builds anew for every scan. One that the user has altered is scanned just as it is."""

from collections import defaultdict

import bpy
import numpy as np

from .evaluated import Placed, Snapshot
from .meshes import checksum
from .objects.editing import is_clamped
from .objects.parts import CHECKSUM
from .objects.roles import ASSEMBLIES, children


def varying_assemblies(snapshot: Snapshot) -> tuple[list[bpy.types.Object], list[str]]:
    """Also a note on each that was meant to vary and cannot."""
    parts: dict[bpy.types.Object, list[Placed]] = defaultdict(list)
    for placed in snapshot.placed:
        root = placed.source.parent
        if placed.source.motorforge.role == "PART" and root and root.motorforge.role in ASSEMBLIES:
            parts[root].append(placed)
    varying, notes = [], []
    for root in sorted(parts, key=lambda root: root.name):
        if is_clamped(root) and root.parent in parts:
            continue
        # The jaws are shaped by the motor, so the two vary together or not at all.
        gripped = children(root, "MOTOR") if root.motorforge.role == "CLAMP" else []
        members = [root] if root.motorforge.clamp.jaws.empty else [root, *gripped]
        if not all(member.motorforge.varies for member in members):
            continue
        if alteration := next(filter(None, (_alteration(one, parts.get(one, []), snapshot) for one in members)), ""):
            notes.append(f"'{root.name}' is scanned as it is and does not vary, because {alteration}.")
        else:
            varying += members
    return varying, notes


def _alteration(root: bpy.types.Object, parts: list[Placed], snapshot: Snapshot) -> str:
    pose, settings = snapshot.poses[root], root.motorforge
    if settings.role != "MOTOR" and not np.allclose(pose[:3, :3].T @ pose[:3, :3], np.eye(3), atol=1e-4):
        return f"'{root.name}' is scaled"
    if settings.role != "MOTOR" and np.linalg.det(pose) < 0:
        return f"'{root.name}' is mirrored"
    if settings.role == "CLAMP" and len(children(root, "MOTOR")) != 1:
        return "it does not hold exactly one motor"
    if settings.explode:
        return f"'{root.name}' is exploded"
    if len(parts) != settings.part_count:
        return f"parts of '{root.name}' were hidden, deleted or added"
    for part in parts:
        if checksum(part.body.mesh) != part.original.data.get(CHECKSUM) or not np.allclose(part.pose, pose, atol=1e-5):
            return f"'{part.original.name}' was moved or modified"
    return ""
