"""What PCD and PLY share: a text header, then records in text or binary."""

import os
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.formats.names import AXES, unique_names
from motorforge.scans.formats.table import MAX_COLUMNS, MAX_POINTS, check_count, check_size, split_columns

_MAX_HEADER_LINES = 10_000


class Field(NamedTuple):
    name: str
    """Empty for padding."""
    dtype: np.dtype
    length: int = 1


def header_lines(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    """Line numbers and lines. The caller stops at the header's end; running out of lines is an error."""
    for number in range(1, _MAX_HEADER_LINES):
        if not (line := stream.readline(1 << 16)):
            break
        if line.count(b"\r") > 3 and number == 1:
            raise UserError("its lines end in a bare carriage return. Save it with Unix or Windows line ends.")
        yield number, line.decode("utf-8-sig", "replace").strip()
    raise UserError("the header never ends. The file is truncated or damaged.")


def whole_number(word: str, name: str) -> int:
    if not word.isdecimal() or len(word) > 30:
        raise UserError(f"the header gives {name} as {word[:40]!r}, which is not a count.")
    return int(word)


def bytes_left(stream: BinaryIO) -> int:
    return os.fstat(stream.fileno()).st_size - stream.tell()


def record_type(fields: Sequence[Field]) -> np.dtype:
    if not 0 < (values := sum(field.length for field in fields)) <= MAX_COLUMNS:
        raise UserError(f"the header gives each point {values:,} values; 1 to {MAX_COLUMNS:,} are possible.")
    return np.dtype([("", field.dtype, (field.length,)) for field in fields])


def named_columns(fields: Sequence[Field], values: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {}
    for name, array in zip(unique_names(field.name for field in fields), values, strict=True):
        columns |= split_columns(name, array) if name else {}
    return columns


def read_binary(stream: BinaryIO, fields: Sequence[Field], count: int, last: bool = True) -> list[np.ndarray]:
    """Each field as (count, length). `last` says that only padding may follow."""
    record = record_type(fields)
    available = bytes_left(stream) // record.itemsize
    check_count(count, min(available, count))
    check_size(count)
    records = np.fromfile(stream, record, count)
    # PCL pads its files with zeros.
    if last and available > count and stream.read(1 << 16).strip(b"\0\r\n "):
        check_count(count, available)
    return [records[name] for name in record.names or ()]


def read_ascii(
    stream: BinaryIO, fields: Sequence[Field], count: int, first_line: int, skip: int = 0, last: bool = True
) -> list[np.ndarray]:
    """As `read_binary`. Coordinates keep every digit, even where the header calls them float32."""
    from motorforge.scans.formats.rows import read_rows  # Binary files need not wait for numba.

    record_type(fields)
    width = sum(field.length for field in fields)
    check_size(min(count, bytes_left(stream) // (2 * width)))
    limit = MAX_POINTS + 1 if last else min(count, MAX_POINTS + 1)
    columns = read_rows(stream, [False] * width, skip=skip, limit=limit, first_line=first_line)
    check_count(count, len(columns[0]))
    values = []
    for field in fields:
        own, columns = columns[: field.length], columns[field.length :]
        array = own[0] if field.length == 1 else np.array(own).T.reshape(count, field.length)
        with np.errstate(invalid="ignore", over="ignore"):
            typed = array if field.name.lower() in AXES or field.dtype.kind == "f" else array.astype(field.dtype)
        values.append(typed if typed is array or np.array_equal(typed, array) else array)
    return values


def write_binary(stream: BinaryIO, header: Sequence[str], columns: dict[str, np.ndarray]) -> None:
    stream.writelines(f"{line}\n".encode() for line in header)
    record = np.dtype([(name, column.dtype.newbyteorder("<")) for name, column in columns.items()])
    records = np.empty(len(columns["x"]), record)
    for name, column in columns.items():
        records[name] = column
    stream.write(records.view(np.uint8).data)


def write_ascii(stream: BinaryIO, header: Sequence[str], columns: dict[str, np.ndarray], separator: str = " ") -> None:
    """Every number gets the digits that it needs to be read back unchanged."""
    stream.writelines(f"{line}\n".encode() for line in header)
    row = separator.join("%.9g" if column.dtype == np.float32 else "%r" for column in columns.values()) + "\n"
    for start in range(0, len(columns["x"]), 50_000):
        rows = zip(*(column[start : start + 50_000].tolist() for column in columns.values()), strict=True)
        stream.write("".join(map(row.__mod__, rows)).encode())
