"""HDF5 files of `data` and `label` arrays, as DGCNN and PointNet scripts use them."""

from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from motorforge.scans.dataset import open_hdf5
from motorforge.scans.formats.arrays import arrays_table
from motorforge.scans.formats.table import Table, check_size

_PER_POINT_LABELS = ("pid", "label_seg")
"""Used where `label` holds one class per block."""


def is_dataset_file(path: Path) -> bool:
    if not h5py.is_hdf5(path):
        return False
    with open_hdf5(path) as file:
        return "scans" in file


def read_hdf5(path: Path) -> Table:
    with h5py.File(path, "r", locking=False) as file:
        own = [name for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink)]
        stored = {name: file[name] for name in own if isinstance(file[name], h5py.Dataset)}
        check_size(0, sum(array.nbytes for array in stored.values()))
        arrays = {name: np.asarray(array) for name, array in stored.items()}
    for name in _PER_POINT_LABELS:
        if name in arrays:
            arrays["label"] = arrays.pop(name)
    table = arrays_table(arrays)
    if "data" not in arrays or arrays["data"].ndim != 3:
        return table
    blocks, length = arrays["data"].shape[:2]
    # Our exports say which scan a block is from, and how many of its rows are not padding.
    scans, counts = arrays.get("scan", np.arange(blocks)), arrays.get("count", np.full(blocks, length))
    parts: dict[int, list[np.ndarray]] = {}
    for block, (scan, count) in enumerate(zip(scans, counts, strict=True)):
        parts.setdefault(int(scan), []).append(block * length + np.arange(min(count, length)))
    return replace(table, parts=tuple(np.concatenate(rows) for rows in parts.values()))
