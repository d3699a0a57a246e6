"""Blender materials for our surfaces, and ours for Blender's."""

import json
import zlib
from dataclasses import asdict

import bpy
import numpy as np
from numpy.typing import ArrayLike

from motorforge.materials import MATERIALS, Material
from motorforge.scans.classes import label_colors

_MARK = "motorforge_surface"
_METALS = ("cast_metal", "aluminium", "steel", "zinc_plated", "black_oxide", "brass", "copper")
_MATT, _MIRROR = 0.62, 0.2
"""Blender's roughness at a gloss of 0 and of 1."""
_BLOTCHES_PER_METRE = 140
_NOISE_SPREAD = 0.048
"""Blender's noise is close to a logistic distribution of this scale around 0.5."""


def linear(srgb: ArrayLike) -> tuple[float, ...]:
    """Blender's RGBA for an sRGB colour."""
    srgb = np.asarray(srgb, float)
    return (*np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4).tolist(), 1.0)


def to_json(material: Material) -> str:
    return json.dumps(asdict(material))


def from_json(text: str) -> Material:
    fields = json.loads(text)
    return Material(**fields | {key: tuple(fields[key]) for key in ("color", "corrosion_color")})


def class_surface(label: int, name: str) -> Material:
    red, green, blue = (label_colors(np.array([label]))[0] / 255).tolist()
    return Material(name, (red, green, blue), 0.5, 0.15)


def is_ours(material: bpy.types.Material) -> bool:
    return _MARK in material


def blender_material(surface: Material) -> bpy.types.Material:
    """Equal surfaces share one material."""
    text = to_json(surface)
    name = f"{surface.name[:40]} {zlib.crc32(text.encode()):08x}"
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    material = bpy.data.materials.new(name)
    material[_MARK] = text
    metallic = float(surface.name in _METALS or (surface.name == "own" and surface.gloss >= 0.5))
    roughness = _MATT + (_MIRROR - _MATT) * surface.gloss
    # Solid shading shows no nodes, so it gets the mean colour, and no shape on black.
    mean = np.average([surface.color, surface.corrosion_color], 0, _shares(surface))
    material.diffuse_color = linear(mean + max(0.36 - mean.max(), 0))
    material.metallic, material.roughness = 0.4 * metallic, roughness
    shader = node_tree(material).nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = linear(surface.color)
    shader.inputs["Metallic"].default_value = metallic
    shader.inputs["Roughness"].default_value = roughness
    if surface.corrosion:
        _corrode(material.node_tree, shader, surface)
    return material


def _shares(surface: Material) -> tuple[float, float]:
    return 1 - surface.corrosion, surface.corrosion


def node_tree(owner: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    if owner.node_tree is None:  # From Blender 5 on, it is always there.
        owner.use_nodes = True
    return owner.node_tree


def _corrode(tree: bpy.types.NodeTree, sound: bpy.types.Node, surface: Material) -> None:
    """Blotches of a matt, rough crust over the given share of the surface."""
    kinds = "TexCoord", "TexNoise", "MapRange", "Bump", "BsdfDiffuse", "MixShader"
    place, noise, mask, bump, crust, mix = nodes = [tree.nodes.new(f"ShaderNode{kind}") for kind in kinds]
    for column, node in enumerate(nodes):
        node.location = 200 * column - 1000, 600
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = _BLOTCHES_PER_METRE, 5
    sound_share, corroded_share = np.maximum(_shares(surface), 1e-4)
    threshold = 0.5 + _NOISE_SPREAD * np.log(sound_share / corroded_share)
    mask.inputs["From Min"].default_value, mask.inputs["From Max"].default_value = threshold - 0.02, threshold + 0.02
    bump.inputs["Distance"].default_value = 0.0008
    crust.inputs["Color"].default_value = linear(surface.corrosion_color)
    for source, target in (
        (place.outputs["Object"], noise.inputs["Vector"]),
        (noise.outputs[0], mask.inputs["Value"]),
        (noise.outputs[0], bump.inputs["Height"]),
        (bump.outputs[0], crust.inputs["Normal"]),
        (mask.outputs[0], mix.inputs[0]),
        (sound.outputs[0], mix.inputs[1]),
        (crust.outputs[0], mix.inputs[2]),
        (mix.outputs[0], tree.nodes["Material Output"].inputs["Surface"]),
    ):
        tree.links.new(source, target)


def surface_of(material: bpy.types.Material | None) -> Material:
    """What a user's material does to a sensor's light, from its colour, roughness and metallic share."""
    if material is None:
        return MATERIALS["grey_plastic"]
    color, metallic, roughness = material.diffuse_color, material.metallic, material.roughness
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            color, metallic, roughness = (
                node.inputs[key].default_value for key in ("Base Color", "Metallic", "Roughness")
            )
    red, green, blue = (np.clip(color[:3], 0, 1) ** (1 / 2.2)).round(3).tolist()
    gloss = np.clip((_MATT - roughness) / (_MATT - _MIRROR) * (0.5 + 0.5 * metallic), 0, 1)
    return Material("own", (red, green, blue), round(0.06 + 0.29 * (red + green + blue), 3), round(float(gloss), 3))
