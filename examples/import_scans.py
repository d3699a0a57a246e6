"""Import a labelled scan as a German spreadsheet saves it, draw it, and export it for Pointcept.

python examples/import_scans.py [FOLDER]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from motorforge.previews.files import write_preview
from motorforge.scans.exporting import export_dataset
from motorforge.scans.importing import import_scans
from motorforge.scans.info import as_text, describe
from motorforge.scans.reading import ReadOptions, read_cloud

folder = Path(sys.argv[1] if len(sys.argv) > 1 else tempfile.mkdtemp())
folder.mkdir(parents=True, exist_ok=True)

# A stand-in for your own file: a dome on a plate, in millimetres, with the ids 10 and 20.
x, y = np.mgrid[-60:60:0.5, -40:40:0.5].reshape(2, -1)
z = np.sqrt(np.maximum(25**2 - x**2 - y**2, 0))
rows = (f"{a:.2f};{b:.2f};{c:.2f};{20 if c else 10}".replace(".", ",") for a, b, c in zip(x, y, z, strict=True))
scan = folder / "dome.csv"
scan.write_text("\n".join(["X [mm];Y [mm];Z [mm];Class", *rows]), "utf-8-sig")

cloud = read_cloud(scan)
print(f"{len(cloud.points):,} rows in {cloud.unit}, the first at {cloud.points[0]}")

import_scans(folder / "dataset", [scan], ReadOptions(classes="plate,dome", label_map="10=plate,20=dome"))
print(as_text(describe(folder / "dataset")))
write_preview(folder / "dataset", folder / "dome.png")
if not (folder / "pointcept").exists():
    export_dataset(folder / "dataset", folder / "pointcept", "pointcept")
print(f"See {folder}")
