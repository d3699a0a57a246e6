"""The vertices of a PLY file: ASCII, and binary in either byte order."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.formats import records
from motorforge.scans.formats.records import Field
from motorforge.scans.formats.table import Table, read_comments

_NAMES = {
    "i1": "char", "u1": "uchar", "i2": "short", "u2": "ushort", "i4": "int", "u4": "uint", "f4": "float", "f8": "double"
}  # fmt: skip
_CODES = {name: code for code, name in _NAMES.items()} | {np.dtype(code).name: code for code in (*_NAMES, "i8", "u8")}
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}


class _Element(NamedTuple):
    name: str
    rows: int
    properties: list[tuple[str, list[str]]]
    """Each has a name and one type, or for a list the types of its length and of its items."""


def read_ply(path: Path) -> Table:
    with path.open("rb") as stream:
        encoding, elements, comments, first_line = _read_header(stream)
        place = next((place for place, element in enumerate(elements) if element.name == "vertex"), None)
        if place is None:
            raise UserError("the header has no vertex element.")
        before, vertices, last = elements[:place], elements[place], not any(e.rows for e in elements[place + 1 :])
        if encoding == "ascii":
            skip = sum(element.rows for element in before)
            fields = _fields(stream, vertices, encoding)
            values = records.read_ascii(stream, fields, vertices.rows, first_line, min(skip, 2**62), last)
        else:
            for element in before:
                _read_binary(stream, element, encoding, last=False)
            fields, values = _read_binary(stream, vertices, encoding, last)
    return Table(records.named_columns(fields, values), **read_comments(comments))


def _read_header(stream: BinaryIO) -> tuple[str, list[_Element], list[str], int]:
    encoding, comments = "", []
    elements: list[_Element] = []
    for number, line in records.header_lines(stream):
        match line.split():
            case ["end_header"] if encoding:
                break
            case ["format", name, *_] if name in _BYTE_ORDERS:
                encoding = name
            case ["comment", *_]:
                comments.append(line.removeprefix("comment").strip())
            case ["element", name, rows]:
                elements.append(_Element(name.lower(), records.whole_number(rows, f"the {name} count"), []))
            case ["property", "list", length, item, name] if elements and {length, item} <= set(_CODES):
                elements[-1].properties.append((name, [length, item]))
            case ["property", kind, *words] if elements and words and kind in _CODES:
                elements[-1].properties.append(("_".join(words), [kind]))
            case ["format" | "element" | "property" | "end_header", *_]:
                raise UserError(f"line {number} of the header is not valid here: {line[:80]!r}.")
    return encoding, elements, comments, number + 1


def _fields(stream: BinaryIO, element: _Element, encoding: str) -> list[Field]:
    """A list becomes two nameless fields, its length and its items, as long as it is in the first record."""
    start = stream.tell()
    ahead = stream.read(1 << 16)
    stream.seek(start)
    fields: list[Field] = []
    for name, kinds in element.properties:
        types = [np.dtype(_BYTE_ORDERS[encoding] + _CODES[kind]) for kind in kinds]
        if len(types) == 1:
            fields.append(Field(name, types[0]))
        elif element.rows:
            if encoding == "ascii":
                length = int(ahead.split()[sum(field.length for field in fields)])
            else:
                length = int(np.frombuffer(ahead, types[0], 1, sum(f.length * f.dtype.itemsize for f in fields))[0])
            fields += [Field("", types[0]), Field("", types[1], length)]
    return fields


def _read_binary(
    stream: BinaryIO, element: _Element, encoding: str, last: bool
) -> tuple[list[Field], list[np.ndarray]]:
    fields = _fields(stream, element, encoding)
    values = records.read_binary(stream, fields, element.rows, last) if fields else []
    for lengths in [array for field, array in zip(fields, values, strict=True) if not field.name][::2]:
        if (lengths != lengths[0]).any():
            raise UserError(f"its {element.name} element has lists of varying length. Save it with points only.")
    return fields, values


def write_ply(stream: BinaryIO, columns: dict[str, np.ndarray], comments: Sequence[str]) -> None:
    """Binary. Labels are written twice: as `label`, and as `scalar_label`, which CloudCompare loads unasked."""
    typed = {
        name: column if column.dtype.str[1:] in _NAMES else column.astype(float) for name, column in columns.items()
    }
    if "label" in columns:
        typed["scalar_label"] = columns["label"].astype(np.float32)
    header = [
        "ply",
        "format binary_little_endian 1.0",
        *(f"comment {comment}" for comment in comments),
        f"element vertex {len(columns['x'])}",
        *(f"property {_NAMES[column.dtype.str[1:]]} {name}" for name, column in typed.items()),
        "end_header",
    ]
    records.write_binary(stream, header, typed)
