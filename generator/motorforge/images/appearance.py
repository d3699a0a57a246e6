"""What a path tracer needs beyond what a scan does."""

import colorsys
from dataclasses import replace

import numpy as np
from manifold3d import Manifold, Mesh64, OpType

from motorforge.materials import Material
from motorforge.mesh import Mesh
from motorforge.solids import to_mesh


def fused(mesh: Mesh) -> Mesh:
    """The union of closed, overlapping shells. Faces that coincide would shadow each other black."""
    # Millimetres suit the solid kernel's tolerances.
    shells = Manifold(Mesh64(1000 * mesh.vertices, np.ascontiguousarray(mesh.faces, np.uint64))).decompose()
    if len(shells) < 2:
        return mesh
    union = to_mesh([Manifold.batch_boolean([shell for shell in shells if shell.volume() > 0], OpType.Add)])
    return Mesh(union.vertices / 1000, union.faces)


def varied(material: Material, rng: np.random.Generator) -> Material:
    """Another batch of the same material. Paint comes in any colour."""
    hue, saturation, value = colorsys.rgb_to_hsv(*material.color)
    hue = rng.random() if material.name == "paint" else (hue + rng.normal(0, 0.015)) % 1
    scaled = np.multiply((saturation, value, material.gloss), rng.uniform((0.7, 0.8, 0.7), (1.3, 1.15, 1.3)))
    saturation, value, gloss = scaled.clip(0, 1).tolist()
    return replace(material, color=colorsys.hsv_to_rgb(hue, saturation, value), gloss=gloss)
