"""What a surface does to a sensor's light."""

from dataclasses import dataclass

Color = tuple[float, float, float]


@dataclass(frozen=True)
class Material:
    name: str
    color: Color
    """sRGB, 0 to 1."""
    reflectance: float
    """Share of the light that is scattered back: dark surfaces drop out first."""
    gloss: float
    """0 is matt, 1 a mirror: shiny surfaces warp, and drop out at an angle."""
    corrosion: float = 0.0
    """Share of the surface that is corroded."""
    corrosion_color: Color = (0.45, 0.22, 0.1)


MATERIALS = {
    material.name: material
    for material in (
        Material("black_plastic", (0.1, 0.1, 0.11), 0.15, 0.2),
        Material("grey_plastic", (0.5, 0.5, 0.52), 0.5, 0.15),
        Material("white_plastic", (0.9, 0.88, 0.8), 0.85, 0.15),
        Material("rubber", (0.07, 0.07, 0.07), 0.1, 0.05),
        Material("paint", (0.3, 0.42, 0.55), 0.55, 0.15),
        Material("cast_metal", (0.62, 0.63, 0.64), 0.55, 0.3),
        Material("aluminium", (0.78, 0.79, 0.8), 0.7, 0.25),
        Material("steel", (0.58, 0.59, 0.62), 0.45, 0.5),
        Material("zinc_plated", (0.74, 0.76, 0.8), 0.5, 0.9),
        Material("black_oxide", (0.13, 0.13, 0.14), 0.18, 0.6),
        Material("brass", (0.78, 0.64, 0.3), 0.5, 0.8),
        Material("copper", (0.72, 0.4, 0.22), 0.45, 0.7),
        Material("ferrite", (0.2, 0.2, 0.21), 0.2, 0.1),
    )
}
