"""Where training scans come from: datasets on disk, or the generator itself."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from motorforge.config import Config, load_config
from motorforge.errors import UserError
from motorforge.scans.classes import IGNORE, ClassSet
from motorforge.scans.dataset import Dataset
from motorforge.scans.scan import Scan
from motorforge.simulation import simulate

_ENDLESS = 2**40
_SURVEYED = 12


class Source(Protocol):
    classes: ClassSet
    identity: str
    """Differs between sources whose scans differ."""

    @property
    def size(self) -> int:
        """The number of scans."""

    def name(self, position: int) -> str:
        """What to call a scan in a message."""

    def __getitem__(self, position: int) -> Scan: ...


class StoredScans:
    """One split of a dataset, or all of it."""

    def __init__(self, folder: Path | str, split: str | None = "train") -> None:
        self.dataset = Dataset(folder)
        self.classes, self.indices = self.dataset.classes, self.dataset.indices(split)
        self.identity = f"{self.size} scans, {self.dataset.header.identity}"

    @property
    def size(self) -> int:
        return len(self.indices)

    def name(self, position: int) -> str:
        return f"scan {self.indices[position]} of {self.dataset.folder}"

    def __getitem__(self, position: int) -> Scan:
        return self.dataset[self.indices[position]]


class FreshScans:
    """Endless new scenes, none of which is in any stored dataset."""

    def __init__(self, config: Config, seed: int = 0, split: str = "train") -> None:
        self.config, self.seed, self.split = config, seed, split
        self.classes = self[0].classes
        self.identity = hashlib.sha256(config.model_dump_json().encode()).hexdigest()

    @property
    def size(self) -> int:
        return _ENDLESS

    def name(self, position: int) -> str:
        return f"generated scan {self._index(position)} of seed {self.seed}"

    def __getitem__(self, position: int) -> Scan:
        return simulate(self.config, self.seed, self._index(position))

    def _index(self, position: int) -> int:
        # Far beyond any stored dataset's indices, and apart for each split.
        return _ENDLESS * (1 + ("train", "validation", "test").index(self.split)) + position


def open_source(path: Path | str, split: str, seed: int = 0) -> Source:
    """A dataset's folder, or a generator's TOML config."""
    if Path(path).suffix.lower() == ".toml":
        return FreshScans(load_config(path), seed, split)
    return StoredScans(path, split)


def survey(sources: Sequence[Source]) -> list[Scan]:
    """A few scans, to learn the scale and the screw kinds from."""
    scans = []
    for source in sources:
        own = [
            source[int(place)]
            for place in np.unique(np.linspace(0, min(source.size, 10**6) - 1, _SURVEYED).astype(int))
        ]
        if not any((scan.labels >= 0).any() for scan in own):
            raise UserError(f"{source.name(0)} and the others have no labels to learn from.")
        scans += [replace(scan, points=np.nan_to_num(scan.points)) for scan in own if len(scan.points)]
    return scans


def fixed_rows(scan: Scan, count: int | None) -> np.ndarray | slice:
    """A random choice of at most `count` of a scan's points that is the same each time, or all of them."""
    if count is None or count >= len(scan.points):
        return slice(None)
    return np.random.default_rng(0).choice(len(scan.points), count, replace=False)


def relabelled(scan: Scan, classes: ClassSet, ignored: Sequence[str] = ()) -> Scan:
    """The scan with its labels as ids of `classes`, matched by name. Id 0 stays 0 whatever it is called."""
    if scan.classes == classes and not ignored:
        return scan
    ids = [
        IGNORE if name in ignored else 0 if own == 0 else classes.names.index(name) if name in classes.names else None
        for own, name in enumerate(scan.classes.names)
    ]
    for label in np.flatnonzero(np.bincount(scan.labels + 1)[1:]):
        if ids[label] is None:
            raise UserError(f"The model has no class '{scan.classes.names[label]}'. It has {', '.join(classes.names)}.")
    table = np.array([IGNORE if id_ is None else id_ for id_ in ids] + [IGNORE], np.int16)
    return replace(scan, labels=table[scan.labels], classes=classes)
