"""Write a cloud in the format that its file name asks for."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.atomic import whole_file
from motorforge.scans.classes import label_colors
from motorforge.scans.cloud import Cloud, finite_rows
from motorforge.scans.formats.names import AXES, CHANNELS
from motorforge.scans.formats.pcd import write_pcd
from motorforge.scans.formats.ply import write_ply
from motorforge.scans.formats.records import write_ascii
from motorforge.scans.formats.table import write_comments
from motorforge.scans.labels import find_side_file
from motorforge.scans.read_options import ReadOptions
from motorforge.scans.reading import read_cloud

WRITABLE = (".ply", ".pcd", ".npy", ".npz", ".csv", ".txt", ".xyz")
_MAIN = (*AXES, *CHANNELS, "label")
_RESERVED = (*_MAIN, "rgb", "points", "labels", "colors", "unit", "class_names", "file", "allow_pickle")


def check_output(out: Path | str, inputs: Iterable[Path | str], suffixes: Iterable[str] = WRITABLE) -> None:
    """Refuse an output that is one of the inputs, a folder or of an unknown format, before any work is done."""
    out = Path(out)
    if out.exists() and any(Path(path).exists() and out.samefile(path) for path in inputs):
        raise UserError(f"{out} is also the input. Choose another name for the output.")
    if out.is_dir() or out.suffix.lower() not in suffixes:
        raise UserError(f"Cannot write {out}: the output must be a file whose name ends in {', '.join(suffixes)}.")


def write_cloud(path: Path | str, cloud: Cloud) -> list[str]:
    """Write every row, whole or not at all. Returns a note if the format has no place for some of the cloud.

    PLY and PCD get class colours if the cloud has labels and no colours of its own.
    """
    path, suffix = Path(path), Path(path).suffix.lower()
    check_output(path, [])
    if suffix in (".ply", ".pcd"):
        own_colors = cloud.colors is not None or cloud.labels is None
        cloud = replace(cloud, points=_single_if_safe(cloud.points))
        cloud = cloud if own_colors else with_class_colors(cloud)
    columns, dropped = _columns(cloud), []
    class_names = cloud.classes.names if cloud.classes and cloud.labels is not None else ()
    if suffix in (".npy", ".xyz"):
        # These have no names, and seven columns would be read as the motor paper's labels.
        kept = (*AXES, "label") if "label" in columns else (*AXES, *CHANNELS)
        dropped = [name for name in columns if name not in kept]
        columns = {name: column for name, column in columns.items() if name in kept}

    with whole_file(path) as stream:
        if suffix in (".ply", ".pcd"):
            (write_ply if suffix == ".ply" else write_pcd)(stream, columns, write_comments(cloud.unit, class_names))
        elif suffix == ".npy":
            exact = cloud.labels is None or cloud.labels.max(initial=0) < 2**24
            dtype = np.result_type(cloud.points, np.float32 if exact else np.float64)
            np.save(stream, np.stack(list(columns.values()), axis=1, dtype=dtype))
        elif suffix == ".npz":
            arrays: dict[str, Any] = {"points": cloud.points, "labels": cloud.labels, "colors": cloud.colors}
            arrays |= {name: columns[name] for name in columns if name not in _MAIN}
            arrays |= {"unit": cloud.unit, "class_names": class_names or None}
            np.savez(stream, **{name: array for name, array in arrays.items() if array is not None})
        else:
            separator = "," if suffix == ".csv" else " "
            write_ascii(stream, [] if suffix == ".xyz" else [separator.join(columns)], columns, separator)
    return [f"{suffix} has no place for {', '.join(dropped)}; .ply, .pcd, .npz and .csv keep them."] if dropped else []


def convert(
    source: Path | str,
    out: Path | str,
    options: ReadOptions | None = None,
    *,
    index: int | None = None,
    class_colors: bool = False,
) -> list[str]:
    """Write a scan in another format, with its rows, unit and frame unchanged. Returns notes for the user."""
    source, options = Path(source), options or ReadOptions()
    check_output(out, [source, *(source.glob("*.npy") if source.is_dir() else ())])
    side_file = options.label_file and find_side_file(source, options.label_file)
    tables = [spec for spec in (options.label_map, options.label_colors) if spec and "=" not in spec]
    check_output(out, [*tables, *([side_file] if side_file else [])])
    cloud = read_cloud(source, options, index=index)
    return [*cloud.notes, *write_cloud(out, with_class_colors(cloud) if class_colors else cloud)]


def with_class_colors(cloud: Cloud) -> Cloud:
    if cloud.labels is None:
        raise UserError("The scan has no labels to take class colours from.")
    return replace(cloud, colors=label_colors(cloud.labels))


def _columns(cloud: Cloud) -> dict[str, np.ndarray]:
    columns = dict(zip(AXES, cloud.points.T, strict=True))
    if cloud.colors is not None:
        columns |= zip(CHANNELS, cloud.colors.T, strict=True)
    for name, ids in (("label", cloud.labels), ("instance", cloud.instances)):
        if ids is not None:
            columns[name] = ids.astype(np.int32 if ids.max(initial=0) < 2**31 else np.int64)
    for name, column in cloud.fields.items():
        # A name from a user's file must stay one word in a header, and must not be a formula in a spreadsheet.
        name = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:60] or "field"
        while name in columns or name in _RESERVED:
            name += "_2"
        columns[name] = column.astype(np.float32) if column.dtype == np.float16 else column
    return columns


def _single_if_safe(points: np.ndarray) -> np.ndarray:
    """PCL reads only float32 coordinates, so float64 is kept for scans that would lose detail without it."""
    if points.dtype == np.float32:
        return points
    finite = points[finite_rows(points)]
    with np.errstate(over="ignore"):
        error = np.abs(finite.astype(np.float32) - finite).max(initial=0)
    across = max((np.ptp(column) for column in finite.T if len(column)), default=0)
    return points.astype(np.float32) if error <= min(1e-3, 1e-6 * across) else points
