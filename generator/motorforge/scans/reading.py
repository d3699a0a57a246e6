"""The one way in for users' scans, whatever their format."""

import importlib
import re
import struct
import tokenize
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from motorforge.errors import UserError
from motorforge.scans import columns as column_roles
from motorforge.scans import labels as label_sources
from motorforge.scans import paper
from motorforge.scans.classes import MOTOR, ClassSet, parse_classes
from motorforge.scans.cloud import Cloud, cloud_of
from motorforge.scans.formats.arrays import POINTCEPT_POINTS, read_pointcept
from motorforge.scans.formats.names import LABEL_NAMES, canonical
from motorforge.scans.formats.table import Table, check_size
from motorforge.scans.manifest import read_manifest
from motorforge.scans.read_options import ReadOptions

__all__ = ["SUFFIXES", "Cloud", "ReadOptions", "is_dataset", "read_cloud"]


class _Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    signature: bytes | None
    """A pattern for how such a file starts."""
    module: str
    """Imported on use: h5py, laspy and numba each take longer to load than most files."""
    reader: str


_TEXT = _Format(
    "a text table",
    (".xyz", ".csv", ".txt", ".pts", ".asc", ".tsv", ".xyzrgb", ".xyzn", ".numpy"),
    None,
    "text",
    "read_text",
)
_FORMATS = (
    _Format("PLY", (".ply",), rb"(?i)(\xef\xbb\xbf)?\s*ply\s*[\r\n]", "ply", "read_ply"),
    _Format("NPY", (".npy",), rb"\x93NUMPY", "arrays", "read_npy"),
    _Format("NPZ", (".npz",), rb"PK(\x03\x04|\x05\x06)", "arrays", "read_npz"),
    _Format("HDF5", (".h5", ".hdf5"), rb"(?s)(.{512})?\x89HDF", "hdf5", "read_hdf5"),
    _Format("LAS", (".las", ".laz"), rb"LASF", "las", "read_las"),
    _Format("PCD", (".pcd",), rb"(?ims)# \.PCD|.*^\W*(FIELDS|COLUMNS)\s.*^\s*(POINTS|WIDTH|DATA)\s", "pcd", "read_pcd"),
    _TEXT,
)
SUFFIXES = tuple(suffix for kind in _FORMATS for suffix in kind.suffixes)
_DAMAGE = (
    ValueError, IndexError, EOFError, SyntaxError, RuntimeError, OSError,
    struct.error, tokenize.TokenError, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


def read_cloud(
    path: Path | str, options: ReadOptions | None = None, *, index: int | None = None, classes: ClassSet | None = None
) -> Cloud:
    """Read a scan file, a Pointcept folder, or scan `index` of a dataset. Every row keeps its place.

    `classes` does what `options.classes` does. Raises `UserError`, naming the file and the cause, for whatever
    cannot be read without guessing.
    """
    path, options = Path(path), options or ReadOptions()
    classes = classes or (parse_classes(options.classes) if options.classes else None)
    if is_dataset(path):
        return _mapped(_dataset_cloud(path, index), options, classes)
    try:
        if index is not None:
            raise UserError("only a dataset has numbered scans, and this is none.")
        return _mapped(_interpret(_with_manifest(_read_table(path), path), path, options, classes), options, classes)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    except (PermissionError, FileNotFoundError):
        raise
    except _DAMAGE as error:
        raise UserError(f"{path}: the file is truncated or damaged ({error}).") from error


def is_dataset(path: Path) -> bool:
    """Whether `path` is a dataset's folder or one of its files, rather than a scan from elsewhere."""
    if path.is_dir():
        return not (path / POINTCEPT_POINTS).exists()
    if path.suffix.lower() != ".h5" or not path.is_file():
        return False
    from motorforge.scans.formats.hdf5 import is_dataset_file

    return is_dataset_file(path)


def _dataset_cloud(path: Path, index: int | None) -> Cloud:
    from motorforge.scans.dataset import Dataset

    dataset = Dataset(path)
    if index is None and len(dataset) > 1:
        raise UserError(f"{path} is a dataset of {len(dataset):,} scans. Name one of its files, or pick one by index.")
    return cloud_of(dataset[dataset.indices()[0] if index is None else index])


def _read_table(path: Path) -> Table:
    if path.is_dir():
        return read_pointcept(path)
    if not path.is_file():
        raise UserError("there is no such file.")
    suffix = path.suffix.lower()
    expected = next((kind for kind in _FORMATS if suffix in kind.suffixes), None)
    with path.open("rb") as stream:
        start = stream.read(4096)
    if not start:
        raise UserError("the file is empty.")
    found = next((kind for kind in _FORMATS if kind.signature and re.match(kind.signature, start)), _TEXT)
    if found is not expected and found is not _TEXT:
        if start.startswith(b"PK") and b".npy" not in start:
            raise UserError("this is a zip archive or a workbook. Unpack it, or save the sheet as CSV.")
        raise UserError(f"its content is {found.name}, so the extension is wrong. Rename it to {found.suffixes[0]}.")
    if expected is None:
        raise UserError(f"'{suffix}' is not a scan format that can be read. Save it as one of {' '.join(SUFFIXES)}.")
    if found is not expected:
        raise UserError(f"it does not start as {expected.name} does. The extension is wrong, or the file is damaged.")
    check_size(0, path.stat().st_size)
    table: Table = getattr(importlib.import_module(f"motorforge.scans.formats.{found.module}"), found.reader)(path)
    return table


def _with_manifest(table: Table, path: Path) -> Table:
    unit, class_names = read_manifest(path)
    return replace(table, unit=table.unit or unit, class_names=table.class_names or class_names)


def _interpret(table: Table, path: Path, options: ReadOptions, classes: ClassSet | None) -> Cloud:
    if sum(source is not None for source in (options.label_field, options.label_file, options.label_colors)) > 1:
        raise UserError("give only one of --label-field, --label-file and --label-colors.")
    check_size(len(next(iter(table.columns.values()), ())))
    suffix = path.suffix.lower()
    columns, notes = column_roles.name_columns(table, suffix, options.columns)
    table.columns.clear()  # Each column is freed as soon as it has been used.
    is_paper = suffix == ".npy" and not table.named and len(columns) == 7 and options.columns is None

    wanted = options.label_field != "none" and options.label_colors is None
    name = column_roles.find_label_column(columns, options.label_field) if wanted else None
    values = columns.pop(name) if name else None
    if name and canonical(name) != "label" and options.label_field is None:
        notes.append(f"Labels come from its field '{name}'; --label-field changes that.")
    points, colors = column_roles.take_points(columns), column_roles.take_colors(columns)
    instances = column_roles.take(columns, "instance")
    own = ClassSet(table.class_names) if table.class_names and name and canonical(name) in LABEL_NAMES else None
    may_have_side_file = wanted and (options.label_file is not None or values is None)
    if may_have_side_file and (side := label_sources.find_side_file(path, options.label_file)):
        values, own, is_paper = label_sources.read_side_file(side, len(points)), None, False
        notes.append(f"Labels come from {options.label_file or f'the {side.suffix} file beside the scan'}.")
    elif options.label_file is not None:
        raise UserError(f"its label file {options.label_file.replace('{stem}', path.stem)} does not exist.")

    labels = None
    labels_were: Literal["ids", "named ids", "words"] = "named ids" if own else "ids"
    if values is not None and values.dtype.kind in "OU":
        (labels, own), labels_were = label_sources.named_ids(values), "words"
    elif values is not None:
        labels = label_sources.whole_ids(values)
    fields = {
        key: column for key, column in columns.items() if column.dtype.kind in "fiu" and canonical(key) != "label"
    }
    for_motors = options.label_map is None and (own or classes or MOTOR).is_start_of(MOTOR)
    if is_paper and for_motors and labels is not None and paper.could_be_paper_labels(labels):
        fields[paper.SIDE_SCREW_FIELD] = (labels == paper.SIDE_SCREW).astype(np.uint8)
        labels = paper.from_paper_labels(labels)
        notes.append("As in the motor paper's files, labels 5 and 6 were both read as screw (5).")
    numbered = instances and instances[0].dtype.kind in "fiu"
    ids = label_sources.whole_ids(instances[0], "instance") if instances and numbered else None
    return Cloud(points, labels, colors, ids, fields, table.unit, own, labels_were, table.parts, tuple(notes))


def _mapped(cloud: Cloud, options: ReadOptions, classes: ClassSet | None) -> Cloud:
    """Apply the colour table, the label map and the class set."""
    if not (classes or options.label_colors or options.label_map):
        return cloud
    if options.label_colors:
        if cloud.colors is None:
            raise UserError("it has no colours for --label-colors to read.")
        labels = label_sources.labels_from_colors(cloud.colors, cloud.measured, options.label_colors, classes or MOTOR)
        cloud = replace(cloud, labels=labels, classes=None)
    if cloud.labels is None:
        return cloud
    labels = label_sources.map_labels(cloud.labels, cloud.classes, classes or MOTOR, options.label_map)
    return replace(cloud, labels=labels, classes=classes)
