"""NPY and NPZ files, and Pointcept's folders of NPY files. Nothing is ever unpickled."""

import math
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.formats.names import AXES, CHANNELS, canonical
from motorforge.scans.formats.table import MAX_COLUMNS, Table, check_size, split_columns, unnamed_table

POINTCEPT_POINTS = "coord.npy"
_POINT_NAMES = ("points", "xyz", "coord", "coords", "coordinates", "pos", "positions", "vertices", "cloud", "data")
_COLOR_NAMES = ("colors", "color", "colours", "colour", "rgb")


def load_array(stream: IO[bytes], size: int) -> np.ndarray:
    """An NPY stream of `size` bytes. Its header is checked before any memory is set aside."""
    version = np.lib.format.read_magic(stream)
    read_header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise UserError("it holds pickled Python objects, which are not safe to open. Save a plain array of numbers.")
    promised, found = math.prod(shape) * dtype.itemsize, size - stream.tell()
    if promised != found:
        cause = "The file is truncated, or its header is wrong." if found < promised else "Its header is wrong."
        raise UserError(f"the header promises {promised:,} bytes, shape {shape}, but there are {found:,}. {cause}")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)


def load_npy(path: Path) -> np.ndarray:
    check_size(0, path.stat().st_size)
    with path.open("rb") as stream:
        return load_array(stream, path.stat().st_size)


def read_npy(path: Path) -> Table:
    return array_table(load_npy(path))


def read_npz(path: Path) -> Table:
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        check_size(0, sum(member.file_size for member in members))
        for member in members:
            with archive.open(member) as stream:
                arrays[member.filename.removesuffix(".npy")] = load_array(stream, member.file_size)
    return arrays_table(arrays)


def read_pointcept(folder: Path) -> Table:
    return arrays_table({path.stem: load_npy(path) for path in sorted(folder.glob("[!.]*.npy"))})


def array_table(array: np.ndarray) -> Table:
    """Named fields, or one point a row. Images and batches of points are read row after row."""
    if array.dtype.names:
        return arrays_table({name: array.reshape(-1)[name] for name in array.dtype.names})
    if array.ndim == 2 and 3 <= len(array) <= 7 and array.shape[1] > 16:
        array = array.T
    if array.dtype.kind not in "fiu" or array.ndim not in (2, 3) or not 3 <= array.shape[-1] <= MAX_COLUMNS:
        raise UserError(f"it holds {array.dtype} values of shape {array.shape}, not N x 3 or more numbers.")
    return unnamed_table(array.reshape(-1, array.shape[-1]).T)


def arrays_table(arrays: Mapping[str, np.ndarray]) -> Table:
    """Points, or x, y and z, with every other array that has one entry per point."""
    by_name = {canonical(name): name for name in arrays}
    if set(AXES) <= set(by_name):
        source, table, shape = "", Table({}), arrays[by_name["x"]].shape
    else:
        tables = [name for name, array in arrays.items() if array.ndim >= 2 or array.dtype.names]
        known = [by_name[name] for name in _POINT_NAMES if name in by_name]
        if not known and len(tables) != 1:
            raise UserError(f"none of its arrays ({', '.join(arrays)}) is called points, xyz, coord or data.")
        source = (known or tables)[0]
        table, shape = array_table(arrays[source]), arrays[source].shape[:-1]
    count = len(next(iter(table.columns.values()))) if table.columns else math.prod(shape)

    columns: dict[str, np.ndarray] = {}
    for name, array in arrays.items():
        per_point = array.shape[: len(shape)] == shape or array.shape[:1] == (count,)
        if name not in (source, "unit", "class_names") and per_point and count and array.dtype.kind in "fiubU":
            values = array.reshape(count, -1)
            is_color = canonical(name) in _COLOR_NAMES and values.shape[1] in (3, 4)
            columns |= dict(zip(CHANNELS, values.T, strict=False)) if is_color else split_columns(name, values)
    if columns and not table.named:
        table = Table(dict(zip([*AXES, *list(table.columns)[3:]], table.columns.values(), strict=True)))
    return replace(
        table,
        columns=table.columns | columns,
        unit=str(arrays["unit"]) if "unit" in arrays else None,
        class_names=tuple(map(str, arrays.get("class_names", ()))),
    )
