"""New HDF5 files are laid out in memory and written by Python.

HDF5 cannot recover from a write that fails or is interrupted, as on a full disk or at Ctrl-C, but Python can.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np

from motorforge.scans.atomic import whole_file


@dataclass
class Draft:
    file: h5py.File
    raw: dict[int, np.ndarray] = field(default_factory=dict)
    """Arrays by their offset in the file."""

    def add_raw(self, group: h5py.Group, name: str, values: np.ndarray) -> h5py.Dataset:
        """Reserve room for an array that goes straight to disk. It saves a copy if nothing is added after it."""
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        properties.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
        properties.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
        properties.set_obj_track_times(False)
        kind, space = h5py.h5t.py_create(values.dtype), h5py.h5s.create_simple(values.shape)
        dataset = h5py.h5d.create(group.id, name.encode(), kind, space, properties)
        if values.size:
            self.raw[dataset.get_offset()] = np.ascontiguousarray(values)
        return h5py.Dataset(dataset)


@contextmanager
def new_hdf5(path: Path) -> Iterator[Draft]:
    """The file appears whole or not at all."""
    image = io.BytesIO()
    with h5py.File(image, "w", libver=("v108", "v108")) as file:
        yield (draft := Draft(file))
    with whole_file(path) as stream:
        stream.write(image.getbuffer())
        for offset, values in draft.raw.items():
            stream.seek(offset)
            stream.write(values.data)
