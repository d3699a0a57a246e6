"""Frames from a scan file, a folder, a dataset or a ROS bag."""

import functools
import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from motorforge.errors import UserError, suggest
from motorforge.scans.dataset import Dataset, dataset_files
from motorforge.scans.read_options import ReadOptions
from motorforge.scans.reading import SUFFIXES, is_dataset, read_cloud
from motorseg.hand_eye import checked_pose
from motorseg.live.frames import Frame, Recording, Sweep, grouped

_POLL_SECONDS = 0.02
_BAG_SUFFIXES = (".bag", ".mcap", ".db3")


def open_frames(source: Path | str, sensors: Sequence[str] = (), follow: bool = False) -> Recording:
    """`sensors` picks among a bag's topics or a folder's sub-folders. With `follow`, new files are waited for."""
    source = Path(source)
    if not source.exists():
        raise UserError(f"{source} does not exist.")
    is_bag = source.suffix.lower() in _BAG_SUFFIXES or (source / "metadata.yaml").is_file()
    if follow and (is_bag or not source.is_dir()):
        raise UserError(f"Only a folder of scan files can be followed, and {source} is none.")
    if is_bag:
        from motorseg.live.bags import open_bag

        return open_bag(source, lambda topics: _chosen(topics, sensors, source))
    if not follow and any(is_dataset(Path(file)) for file in dataset_files(source)[:1]):
        return Recording(_dataset_frames(Dataset(source)), (source.name,), unit="m")
    folders = _sensor_folders(source, sensors)
    files = _listing(folders)
    if not files and not follow:
        raise UserError(f"{source} holds no scan files ({', '.join(SUFFIXES)}).")
    # Sensors that share file names are matched by them. Others, named by their time stamps, are matched in order.
    by_name = len({file.stem for _, file in files}) < len(files)
    arriving = _arriving(folders) if follow else iter(files)
    sweeps = (Sweep(sensor, file.stem, None, functools.partial(_points, file)) for sensor, file in arriving)
    return Recording(grouped(sweeps, folders, by_name and not follow), tuple(folders))


def _chosen(available: Sequence[str], wanted: Sequence[str], source: Path) -> list[str]:
    for name in wanted:
        if name not in available:
            raise UserError(f"{source} has no sensor '{name}'. {suggest(name, available)}")
    return [name for name in available if name in wanted or not wanted]


def read_poses(path: Path) -> dict[str, np.ndarray]:
    """A JSON object of 4x4 `world_from_sensor` matrices by sensor name."""
    try:
        matrices = {name: np.array(rows, float) for name, rows in json.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise UserError(f'{path} must be JSON such as {{"left": [[1, 0, 0, 0], ...]}}: {error}') from error
    return {name: checked_pose(matrix, f"{path}: the pose of '{name}'") for name, matrix in matrices.items()}


def _dataset_frames(dataset: Dataset) -> Iterator[Frame]:
    for index in dataset.indices():
        with dataset.group(index) as group:
            moment = float(group.attrs["time"]) if "time" in group.attrs else None
        read = functools.partial(lambda own: dataset[own].points, index)
        yield Frame({dataset.folder.name: Sweep(dataset.folder.name, f"{index:06d}", moment, read)})


def _points(file: Path) -> np.ndarray:
    cloud = read_cloud(file, ReadOptions(label_field="none"))
    if len(cloud.parts) > 1:
        raise UserError(f"{file} holds several scans. Split them with `motorforge import`, and watch the dataset.")
    return cloud.points


def _scan_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [file for file in path.iterdir() if file.suffix.lower() in SUFFIXES and not file.name.startswith(".")]


def _sensor_folders(source: Path, wanted: Sequence[str]) -> dict[str, Path]:
    """The folder itself, or else one sub-folder for each sensor."""
    inner = [] if _scan_files(source) else sorted(p for p in source.iterdir() if p.is_dir() and p.name[0] != ".")
    folders = {folder.resolve().name: folder for folder in inner or [source]}
    return {name: folders[name] for name in _chosen(list(folders), wanted, source)}


def _listing(folders: Mapping[str, Path]) -> list[tuple[str, Path]]:
    """In the order of the numbers in their names, so that 9 comes before 10."""
    files = [(sensor, file) for sensor, folder in folders.items() for file in _scan_files(folder)]
    return sorted(files, key=lambda entry: re.sub(r"(?<![\d.])\d+", lambda n: n[0].zfill(30), entry[1].stem))


def _arriving(folders: Mapping[str, Path]) -> Iterator[tuple[str, Path]]:
    """New or rewritten files, once they have stopped growing."""
    before: dict[tuple[str, Path], tuple[int, int]] = {}
    delivered: dict[tuple[str, Path], tuple[int, int]] = {}
    while True:
        now = {}
        for entry in _listing(folders):
            try:
                status = entry[1].stat()
            except FileNotFoundError:  # The writer clears old frames away.
                continue
            now[entry] = status.st_mtime_ns, status.st_size
        settled = {entry: state for entry, state in now.items() if state == before.get(entry) and state[1]}
        yield from sorted((e for e in settled if settled[e] != delivered.get(e)), key=lambda e: settled[e][0])
        before, delivered = now, settled
        time.sleep(_POLL_SECONDS)
