"""The README and the contact sheet in a dataset's folder."""

import contextlib
from pathlib import Path

from PIL import Image, UnidentifiedImageError
from PIL.PngImagePlugin import PngInfo

from motorforge.errors import UserError
from motorforge.scans.atomic import whole_file
from motorforge.scans.classes import ClassSet
from motorforge.scans.dataset import Dataset

PREVIEW = "preview.png"
SCANS_SHOWN = 6
_README = """\
# Labelled 3D scans

Made by MotorForge. `preview.png` shows some of them. Each `scan_<index>_<split>.h5` holds one scan, in metres in the
world frame, and plain h5py reads it:

```python
from pathlib import Path

import h5py

for path in sorted(Path(".").glob("scan_*.h5")):
    with h5py.File(path) as file:
        for index, scan in file["scans"].items():
            points, labels = scan["points"][:], scan["labels"][:]
            print(index, scan.attrs["split"], points.shape, file.attrs["class_names"][labels.max()])
            print(scan["screws"]["position"])
```

Labels:

{classes}

To finish or extend the dataset, run this here: `motorforge generate . --config config.toml --count N`.
"""


def write_readme(folder: Path, classes: ClassSet) -> None:
    if not (folder / "README.md").exists():
        listed = "\n".join(f"    {label} {' '.join(name.split())}" for label, name in enumerate(classes.names))
        with whole_file(folder / "README.md") as stream:
            stream.write(_README.format(classes=listed).encode())


def write_contact_sheet(folder: Path) -> Path | None:
    """Draw the sheet unless it is full already. A picture of that name that we did not draw is left alone."""
    path = folder / PREVIEW
    drawn = _scans_on(path) if path.exists() else 0
    if drawn is None:
        return None
    # The folder may be empty, or hold a damaged scan that is another shard's to repair.
    with contextlib.suppress(UserError):
        if drawn < SCANS_SHOWN and drawn < len(dataset := Dataset(folder)):
            _draw(dataset, path)
    return path if path.exists() else None


def _draw(dataset: Dataset, path: Path) -> None:
    from motorforge.previews.files import dataset_picture

    shown, note = min(len(dataset), SCANS_SHOWN), PngInfo()
    note.add_text("motorforge_scans", str(shown))
    picture = dataset_picture(dataset, count=shown)
    with whole_file(path) as stream:
        picture.save(stream, "PNG", compress_level=1, pnginfo=note)


def _scans_on(sheet: Path) -> int | None:
    try:
        with Image.open(sheet) as picture:
            return int(picture.info["motorforge_scans"])
    except (KeyError, UnidentifiedImageError):
        return None
