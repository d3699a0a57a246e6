"""Scan a product that is not a motor, from mesh files: python examples/own_product.py [FOLDER]

The first half only stands in for a CAD program. The config is all that your own files need.
"""

import sys
from pathlib import Path

import trimesh
from manifold3d import CrossSection, Manifold, OpType

from motorforge.batch.generating import generate

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "output/junction_box")
folder.mkdir(parents=True, exist_ok=True)

corners = [(x, y, 0) for x in (-52, 52) for y in (-32, 32)]
outline = CrossSection.square((108, 68), center=True).offset(6, quality=32)
gland = Manifold.cylinder(7, 12, quality=6) + Manifold.cylinder(22, 9, 7.5, quality=32)
head = Manifold.cylinder(3, 4, 3.4, 32) - Manifold.cylinder(3, 1.8, quality=6).translate((0, 0, 1))
screw = head + Manifold.cylinder(12.5, 2, quality=16).translate((0, 0, -12))
solids = {
    "housing": outline.extrude(40),
    "lid": (outline.offset(1).extrude(4) + outline.offset(-16).extrude(8, scale_top=(0.9, 0.8))).translate((0, 0, 40)),
    "glands": Manifold.batch_boolean(
        [gland.rotate((90, 0, 0)).translate((x, -40, 20)) for x in (-30, 0, 30)], OpType.Add
    ),
    "screws": Manifold.batch_boolean([screw.translate(corner).translate((0, 0, 44)) for corner in corners], OpType.Add),
    "table": Manifold.cube((800, 800, 10), center=True).translate((0, 0, -5)),
}
for name, solid in solids.items():
    mesh = solid.to_mesh()
    trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts).export(folder / f"{name}.stl")

config = folder / "junction_box.toml"
config.write_text("""\
classes = ["background", "housing", "lid", "cable_gland", "screw"]

[[groups]]
name = "junction_box"
jitter = { shift_x = [-50, 50], shift_y = [-50, 50], turn_z = [-180, 180] }
parts = [
    { file = "housing.stl", class = "housing", material = "cast_metal" },
    { file = "lid.stl", class = "lid", material = "paint" },
    { file = "glands.stl", class = "cable_gland", material = "black_plastic" },
    { file = "screws.stl", class = "screw", screw = "lid" },
]

[[groups]]
parts = [{ file = "table.stl", class = "background", material = "aluminium" }]

[viewpoint]
tilt = [0, 45]
""")

# The same as: motorforge generate FOLDER/scans --config FOLDER/junction_box.toml --count 4
print(generate(folder / "scans", config, count=4, workers=1).preview)
