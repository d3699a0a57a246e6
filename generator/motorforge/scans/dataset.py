"""A dataset is a folder of HDF5 files. Ours hold one scan each, and their names give its index and split."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, get_args

import h5py

from motorforge.errors import UserError, suggest
from motorforge.scans.drafts import new_hdf5
from motorforge.scans.layout import Header, load_header, load_scan, store_header, store_scan, text_of
from motorforge.scans.scan import Scan, Split

__all__ = ["SPLITS", "Dataset", "Entry", "Header", "list_scans", "write_scan"]

SPLITS: tuple[Split, ...] = get_args(Split)
_OWN_NAME = re.compile(rf"scan_(\d{{6,}})_({'|'.join(SPLITS)})\.h5")


class Entry(NamedTuple):
    """Where a scan is stored."""

    file: str
    group: str
    split: str


def write_scan(folder: Path | str, index: int, scan: Scan, header: Header) -> Path:
    """Write scan `index` of a dataset, whole or not at all."""
    path = Path(folder) / f"scan_{index:06d}_{scan.split}.h5"
    with new_hdf5(path) as draft:
        store_header(draft.file, header, scan.classes)
        store_scan(draft, index, scan)
    return path


@contextmanager
def open_hdf5(path: Path | str) -> Iterator[h5py.File]:
    """Open for reading. Damage that shows while the file is open becomes a message that names the file."""
    try:
        # Files never change once they have their name, and many cluster file systems cannot lock.
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (UserError, PermissionError, FileNotFoundError):
        raise
    except (OSError, KeyError, ValueError, RuntimeError, TypeError) as error:
        raise UserError(f"{path} is damaged or incomplete: {error}") from error


def dataset_files(path: Path) -> list[str]:
    """The *.h5 files of a folder, or the one file given. Hidden files, such as macOS's `._` copies, are no data."""
    if not path.is_dir():
        return [str(path)] if path.exists() else []
    with os.scandir(path) as found:
        return sorted(file.path for file in found if file.name.endswith(".h5") and not file.name.startswith("."))


def entries_of(file: str) -> list[tuple[int, Entry]]:
    """The scans in one file. Only a file that we did not name is opened."""
    if match := _OWN_NAME.fullmatch(file.rpartition(os.sep)[2]):
        return [(int(match[1]), Entry(file, f"scans/{match[1]}", match[2]))]
    with open_hdf5(file) as opened:
        load_header(opened)
        return [
            (int(name), Entry(file, f"scans/{name}", text_of(group.attrs.get("split", "train"))))
            for name, group in opened["scans"].items()
        ]


def list_scans(folder: Path | str) -> dict[int, Entry]:
    """Every scan by its index, in order. Empty if the folder is empty or missing."""
    entries: dict[int, Entry] = {}
    for file in dataset_files(Path(folder)):
        for index, entry in entries_of(file):
            if entries.setdefault(index, entry) is not entry:
                raise UserError(f"Scan {index} is in both {entries[index].file} and {file}. Move one of them away.")
    return dict(sorted(entries.items()))


class Dataset:
    """Scans by their index, which may have gaps. Holds no open file, so it can be sent to worker processes."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self.entries = list_scans(folder)
        if not self.entries:
            cause = "holds no scans (*.h5)" if self.folder.exists() else "does not exist"
            raise UserError(f"{folder} {cause}. `motorforge generate` and `motorforge import` make datasets.")
        with open_hdf5(next(iter(self.entries.values())).file) as file:
            self.header, self.classes = load_header(file)

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Scan]:
        return (self[index] for index in self.entries)

    def __getitem__(self, index: int) -> Scan:
        with self.group(index) as group:
            return load_scan(group, self.classes)

    def indices(self, split: str | None = None) -> list[int]:
        if split is not None and split not in SPLITS:
            raise UserError(f"Unknown split '{split}'. {suggest(split, SPLITS)}")
        return [index for index, entry in self.entries.items() if split in (None, entry.split)]

    def spread(self, count: int) -> list[int]:
        """At most `count` indices, evenly spaced."""
        indices, count = self.indices(), min(count, len(self))
        return [indices[place * len(indices) // count] for place in range(count)]

    @contextmanager
    def group(self, index: int) -> Iterator[h5py.Group]:
        """The scan's HDF5 group, for reading only a part of it."""
        if index not in self.entries:
            first, last = min(self.entries), max(self.entries)
            raise UserError(f"{self.folder} has no scan {index}. Its indices run from {first} to {last}.")
        entry = self.entries[index]
        with open_hdf5(entry.file) as file:
            if tuple(map(text_of, file.attrs["class_names"])) != self.classes.names:
                raise UserError(f"{entry.file} has other classes than the rest of {self.folder}.")
            yield file[entry.group]
