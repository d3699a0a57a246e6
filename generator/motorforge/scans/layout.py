"""How a scan and its dataset's header lie in an HDF5 file. docs/file-formats.md describes every field."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np

from motorforge import __version__
from motorforge.errors import UserError
from motorforge.poses import Box
from motorforge.scans.classes import ClassSet
from motorforge.scans.drafts import Draft
from motorforge.scans.labels import smallest_signed
from motorforge.scans.scan import Scan, Screw, SensorRecord

FORMAT_VERSION = 1
OPTIONAL_ARRAYS = ("colors", "sensor", "pixel")
_SCREW_FIELDS = {"instance": "i4", "kind": str, "position": "3f8", "axis": "3f8", "drive": str, "visible": "f8"}
_SENSOR_FIELDS = {"model": str, "width": "i4", "height": "i4", "intrinsics": "(3,3)f8", "world_from_sensor": "(4,4)f8"}


@dataclass(frozen=True)
class Header:
    """Where a dataset's scans came from. Every file of the dataset repeats it."""

    identity: str = ""
    """Equal in two files only if their scans belong in one dataset."""
    seed: int = 0
    config: str = ""
    """TOML text."""
    generator_version: str = __version__


def text_of(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def checksum(points: np.ndarray) -> int:
    """Points are stored raw, so nothing else would notice a damaged block."""
    return int(np.ascontiguousarray(points, "<f4").view("<u4").sum(dtype=np.uint32))


def store_header(file: h5py.File, header: Header, classes: ClassSet) -> None:
    file.attrs.update(format_version=FORMAT_VERSION, class_names=list(classes.names), unit="m", **vars(header))


def load_header(file: h5py.File) -> tuple[Header, ClassSet]:
    attributes = file.attrs
    if "scans" not in file or "class_names" not in attributes:
        raise UserError(
            f"{file.filename} is not part of a dataset: it has no /scans group or no class_names. "
            "`motorforge import` makes a dataset from other files."
        )
    if float(attributes.get("format_version", FORMAT_VERSION)) >= FORMAT_VERSION + 1:
        raise UserError(f"{file.filename} has format version {attributes['format_version']}. Update MotorForge.")
    if (unit := text_of(attributes.get("unit", "m"))) not in ("m", "metre", "metres", "meter", "meters"):
        raise UserError(f"{file.filename} has the unit '{unit}', but datasets are in metres.")
    identity, config, version = (
        text_of(attributes.get(key, "")) for key in ("identity", "config", "generator_version")
    )
    classes = ClassSet(tuple(text_of(name) for name in attributes["class_names"]))
    return Header(identity, int(attributes.get("seed", 0)), config, version), classes


def store_scan(draft: Draft, index: int, scan: Scan) -> None:
    group = draft.file.create_group(f"scans/{index:06d}")
    for name, value in scan.attributes.items():
        group.attrs[name] = json.dumps(value) if isinstance(value, Mapping) else value
    group.attrs["split"] = scan.split
    if scan.crop is not None:
        group.attrs.update(world_from_crop=scan.crop.world_from_box, crop_size=scan.crop.size)
    for name in ("labels", "instances", *OPTIONAL_ARRAYS):
        if (values := getattr(scan, name)) is not None:
            _store_compressed(group, name, values.astype(np.uint8) if name == "colors" else smallest_signed(values))
    group["screws"] = _table(scan.screws, _SCREW_FIELDS)
    group["sensors"] = _table(scan.sensors, _SENSOR_FIELDS)
    points = np.asarray(scan.points, np.float32)
    draft.add_raw(group, "points", points).attrs["checksum"] = checksum(points)


def load_scan(group: h5py.Group, classes: ClassSet) -> Scan:
    attributes = {name: _plain(value) for name, value in group.attrs.items()}
    points = group["points"][()].astype(np.float32, copy=False)
    crop = Box(attributes.pop("world_from_crop"), attributes.pop("crop_size")) if "crop_size" in attributes else None
    return Scan(
        points=points,
        labels=group["labels"][()],
        instances=group["instances"][()] if "instances" in group else np.full(len(points), -1, np.int8),
        classes=classes,
        screws=tuple(Screw(**row) for row in _rows(group.get("screws"), _SCREW_FIELDS)),
        sensors=tuple(SensorRecord(**row) for row in _rows(group.get("sensors"), _SENSOR_FIELDS, complete=True)),
        crop=crop,
        split=attributes.pop("split", "train"),
        attributes=attributes,
        **{name: group[name][()] for name in OPTIONAL_ARRAYS if name in group},
    )


def _store_compressed(group: h5py.Group, name: str, values: np.ndarray) -> None:
    if not len(values):
        group[name] = values
        return
    chunks = (min(len(values), 1 << 20), *values.shape[1:])
    shuffle = values.itemsize > 1
    group.create_dataset(name, data=values, chunks=chunks, compression="gzip", compression_opts=1, shuffle=shuffle)


def _table(records: Sequence[Any], fields: Mapping[str, Any]) -> np.ndarray:
    dtype = [(name, h5py.string_dtype() if kind is str else kind) for name, kind in fields.items()]
    return np.array([tuple(getattr(record, name) for name in fields) for record in records], dtype)


def _rows(table: Any, fields: Mapping[str, Any], complete: bool = False) -> list[dict[str, Any]]:
    """Rows of a compound dataset or of a group with one array per column. `complete` skips a table that lacks one."""
    if table is None:
        return []
    table, present = (table, list(table)) if isinstance(table, h5py.Group) else (table[()], table.dtype.names or ())
    columns = {name: table[name][()] for name in fields if name in present}
    if complete and len(columns) < len(fields):
        return []
    return [dict(zip(columns, map(_plain, row), strict=True)) for row in zip(*columns.values(), strict=True)]


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode()
    return value.item() if isinstance(value, np.generic) else value
