"""Read a whole dataset and name what is damaged."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from motorforge.errors import UserError
from motorforge.scans.atomic import PARTIAL_SUFFIX
from motorforge.scans.classes import IGNORE, ClassSet
from motorforge.scans.dataset import SPLITS, Entry, dataset_files, entries_of, open_hdf5
from motorforge.scans.layout import OPTIONAL_ARRAYS, checksum, load_header, load_scan


@dataclass(frozen=True)
class Report:
    sound: int
    """The number of scans with nothing wrong."""
    problems: list[str]
    """Each names its file."""
    notes: list[str]


def check_dataset(folder: Path | str, progress: Callable[[list[str]], Iterable[str]] = iter) -> Report:
    """Read every array of every scan. Changes nothing. `progress` may wrap the list of files."""
    folder = Path(folder)
    files = dataset_files(folder)
    if not files:
        raise UserError(f"{folder} holds no scans (*.h5)." if folder.exists() else f"{folder} does not exist.")
    problems: dict[str, list[str]] = {file: [] for file in files}
    origins: dict[str, tuple[str, ClassSet]] = {}
    homes: dict[int, str] = {}
    for file in progress(files):
        try:
            entries = entries_of(file)
            for index, _ in entries:
                if homes.setdefault(index, file) != file:
                    problems[file].append(f"{file}: scan {index} is also in {homes[index]}.")
            with open_hdf5(file) as opened:
                header, classes = load_header(opened)
                origins[file] = header.identity, classes
                for index, entry in entries:
                    faults = _faults(opened[entry.group], entry, classes)
                    problems[file] += [f"{file}: scan {index} {fault}." for fault in faults]
        except (UserError, OSError) as error:
            problems[file].append(str(error))

    usual = next((origin for origin, _ in Counter(origins.values()).most_common(1)), None)
    for file, origin in origins.items():
        if origin != usual:
            problems[file].append(f"{file} belongs to another dataset: its seed, config or classes differ.")
    sound = sum(not problems[file] for file in homes.values())
    return Report(sound, [problem for found in problems.values() for problem in found], _notes(folder, homes))


def _faults(group: h5py.Group, entry: Entry, classes: ClassSet) -> Iterator[str]:
    scan = load_scan(group, classes)
    if scan.points.ndim != 2 or scan.points.shape[1] != 3:
        yield f"has points of shape {scan.points.shape}"
        return
    if not np.isfinite(scan.points).all():
        yield "has points that are not finite"
    if (stored := group["points"].attrs.get("checksum")) is not None and stored != checksum(scan.points):
        yield "has points that changed after they were written"
    for name in ("labels", "instances", *OPTIONAL_ARRAYS):
        if (values := getattr(scan, name)) is not None and len(values) != len(scan.points):
            yield f"has {len(scan.points):,} points but {len(values):,} {name}"
    outside = scan.labels[(scan.labels < IGNORE) | (scan.labels >= len(classes.names))]
    if len(outside):
        yield f"has the label {outside[0]}, but only {len(classes.names)} classes"
    if scan.split not in SPLITS or scan.split != entry.split:
        yield f"has the split '{scan.split}', which is unknown or not the one in its file's name"
    if any(not np.isclose(np.linalg.norm(screw.axis), 1, atol=1e-3) for screw in scan.screws):
        yield "has a screw whose axis is not a unit vector"


def _notes(folder: Path, indices: Iterable[int]) -> list[str]:
    notes, present = [], sorted(indices)
    gaps = [(low + 1, high - 1) for low, high in zip([-1, *present], present, strict=False) if high > low + 1]
    if gaps and folder.is_dir():
        listed = ", ".join(str(low) if low == high else f"{low}-{high}" for low, high in gaps[:10])
        notes.append(f"Missing indices: {listed}{', ...' * (len(gaps) > 10)}. A run or a shard may be unfinished.")
    if leftovers := len(list(folder.glob(f"*{PARTIAL_SUFFIX}"))):
        notes.append(f"{leftovers} unfinished *{PARTIAL_SUFFIX} files are never read. Delete them once nothing runs.")
    return notes
