"""The Point Cloud Library's format: ASCII, binary and binary_compressed."""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.formats import records
from motorforge.scans.formats.names import CHANNELS
from motorforge.scans.formats.records import Field, whole_number
from motorforge.scans.formats.table import Table, check_size, read_comments

_TYPES = {"f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"}


def read_pcd(path: Path) -> Table:
    header: dict[str, list[str]] = {}
    comments = []
    with path.open("rb") as stream:
        for number, line in records.header_lines(stream):
            if line.startswith("#"):
                comments.append(line[1:].strip())
            elif line:
                key, *words = line.split()
                header[key.upper()] = words
            if "DATA" in header:
                first_line = number + 1
                break
        fields, count, encoding = _fields(header), _count(header), " ".join(header["DATA"]).lower()
        if encoding == "ascii":
            values = records.read_ascii(stream, fields, count, first_line)
        elif encoding == "binary":
            values = records.read_binary(stream, fields, count)
        elif encoding == "binary_compressed":
            values = _read_compressed(stream, fields, count)
        else:
            raise UserError(f"DATA is {encoding[:40]!r}, not ascii, binary or binary_compressed.")
    return Table(records.named_columns(fields, values), **read_comments(comments))


def _fields(header: dict[str, list[str]]) -> list[Field]:
    names = header.get("FIELDS") or header.get("COLUMNS")
    if not names:
        raise UserError("the header has no FIELDS line.")
    lists = {key: header.get(key, [word] * len(names)) for key, word in (("TYPE", "F"), ("SIZE", "4"), ("COUNT", "1"))}
    for key, words in lists.items():
        if len(words) != len(names):
            raise UserError(f"the header has {len(names)} FIELDS, but {len(words)} entries under {key}.")
    fields = []
    for name, kind, size, length in zip(names, *lists.values(), strict=True):
        if (code := kind.lower() + size) not in _TYPES:
            raise UserError(f"field {name!r} has TYPE {kind} and SIZE {size}, which PCD does not define.")
        fields.append(Field("" if name == "_" else name, np.dtype("<" + code), whole_number(length, "COUNT")))
    return fields


def _count(header: dict[str, list[str]]) -> int:
    given = {key: whole_number(" ".join(header[key]), key) for key in ("WIDTH", "HEIGHT", "POINTS") if key in header}
    if "WIDTH" not in given and "POINTS" not in given:
        raise UserError("the header has neither POINTS nor WIDTH.")
    grid = given["WIDTH"] * given.get("HEIGHT", 1) if "WIDTH" in given else given["POINTS"]
    if given.get("POINTS", grid) != grid:
        raise UserError(
            f"the header contradicts itself: POINTS is {given['POINTS']:,}, but WIDTH x HEIGHT is {grid:,}."
        )
    return grid


def _read_compressed(stream: BinaryIO, fields: Sequence[Field], count: int) -> list[np.ndarray]:
    from motorforge.scans.formats import lzf  # Other files need not wait for numba.

    packed, size = struct.unpack("<II", stream.read(8).ljust(8, b"\xff")) if count else (0, 0)
    if packed > records.bytes_left(stream):
        raise UserError("the compressed data ends early. The file is truncated.")
    # PCL leaves padding out of compressed data, and other writers do not.
    padded = size == count * records.record_type(fields).itemsize
    lengths = [count * field.length * field.dtype.itemsize if field.name or padded else 0 for field in fields]
    if size != sum(lengths) or size > packed * lzf.MAX_RATIO:
        raise UserError(f"the header promises {count:,} points, but the compressed data has another size.")
    check_size(count)
    data = np.empty(size, np.uint8)
    if not lzf.decompress(np.fromfile(stream, np.uint8, packed), data):
        raise UserError("the compressed data is damaged.")
    pieces = zip(fields, np.split(data, np.cumsum(lengths)[:-1]), strict=True)
    return [piece.view(field.dtype).reshape(-1, max(field.length, 1)) for field, piece in pieces]


def write_pcd(stream: BinaryIO, columns: dict[str, np.ndarray], comments: Sequence[str]) -> None:
    """With `rgb` and `label` typed as PCL's PointXYZRGBL has them."""
    # Open3D reads float64 coordinates as zeros, unless they are text.
    as_text = columns["x"].dtype == np.float64
    typed = {}
    for name, column in columns.items():
        if name == "red":
            red, green, blue = (columns[channel].astype(np.uint32) for channel in CHANNELS)
            typed["rgb"] = (red << 16 | green << 8 | blue).view(np.uint32 if as_text else np.float32)
        elif name not in CHANNELS:
            typed[name] = column.astype(np.uint32) if name == "label" and column.min(initial=0) >= -1 else column
    count = len(columns["x"])
    header = [
        "# .PCD v0.7 - Point Cloud Data file format",
        *(f"# {comment}" for comment in comments),
        "VERSION 0.7",
        "FIELDS " + " ".join(typed),
        "SIZE " + " ".join(str(column.itemsize) for column in typed.values()),
        "TYPE " + " ".join(column.dtype.kind.upper() for column in typed.values()),
        "COUNT" + " 1" * len(typed),
        f"WIDTH {count}",
        "HEIGHT 1",
        "VIEWPOINT 0 0 0 1 0 0 0",
        f"POINTS {count}",
        "DATA ascii" if as_text else "DATA binary",
    ]
    (records.write_ascii if as_text else records.write_binary)(stream, header, typed)
