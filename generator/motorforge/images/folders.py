"""Where a dataset keeps its images. Imports no h5py, so that any Blender can use it."""

from pathlib import Path


def scan_indices(dataset: Path) -> list[int]:
    return sorted(int(file.name.split("_")[1]) for file in dataset.glob("scan_[0-9]*_*.h5"))


def color_file(dataset: Path, sensor: int, index: int) -> Path:
    """Its BlenderProc file and the camera's COCO annotations lie beside it."""
    return dataset / "images" / f"camera_{sensor}" / f"{index}.png"
