"""The scan files that a user names, and the splits that their folders are named after."""

import glob
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from motorforge.errors import UserError
from motorforge.scans.formats.arrays import POINTCEPT_POINTS
from motorforge.scans.labels import find_side_file
from motorforge.scans.reading import SUFFIXES
from motorforge.scans.scan import Split

_SPLIT_NAMES: dict[str, Split] = {"train": "train", "val": "validation", "validation": "validation", "test": "test"}
_NOT_SCANS = re.compile(r"(readme|licen[cs]e|.*_files)\.txt", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    path: Path
    split: Split | None


def find_sources(paths: Iterable[Path | str], label_file: str | None = None) -> list[Source]:
    """Files as given, and the scan files below folders and patterns in natural order, less their label files."""
    files = list(dict.fromkeys(file for path in paths for file in _expand(Path(path))))
    if label_file is not None:
        side_files = {side.resolve() for file in files if (side := find_side_file(file, label_file))}
        files = [file for file in files if file.resolve() not in side_files]
    if not files:
        raise UserError("Name the dataset's folder, then at least one scan file or a folder of them.")
    return [Source(file, _split_of(file)) for file in files]


def natural_order(path: Path) -> list[str]:
    """Sorts frame_2 before frame_10."""
    return [word.zfill(40) if word.isdecimal() else word for word in re.split(r"(\d+)", str(path))]


def _expand(path: Path) -> list[Path]:
    if path.is_dir():
        if not (found := list(_below(path))):
            raise UserError(f"{path} holds no scan files ({' '.join(SUFFIXES)}).")
        return found
    # Windows shells leave patterns to the program.
    matches = [] if path.exists() else sorted(map(Path, glob.glob(str(path))), key=natural_order)  # noqa: PTH207
    return matches or [path]


def _below(folder: Path) -> Iterator[Path]:
    if (folder / POINTCEPT_POINTS).exists():
        yield folder
        return
    for path in sorted(folder.glob("[!.]*"), key=natural_order):
        if path.is_dir():
            yield from _below(path)
        elif path.suffix.lower() in SUFFIXES and not _NOT_SCANS.fullmatch(path.name):
            yield path


def _split_of(path: Path) -> Split | None:
    """From the folder's name, or for HDF5 from the file's, as in ply_data_train0.h5."""
    words = re.findall("[a-z]+", path.stem.lower()) if path.suffix.lower() in (".h5", ".hdf5") else []
    words.append(path.absolute().parent.name.lower())
    return next((_SPLIT_NAMES[word] for word in words if word in _SPLIT_NAMES), None)
