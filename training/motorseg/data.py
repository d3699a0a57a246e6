"""Torch datasets. An item depends only on the seed and its index, so any number of workers gives the same samples."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import Dataset

from motorforge.errors import UserError
from motorforge.scans.classes import ClassSet
from motorforge.scans.scan import Scan
from motorseg.networks.network import Sample, Sampler
from motorseg.sources import Source, open_source, relabelled

_SHUFFLED_UP_TO = 10_000_000
_EPOCH_OF_FRESH_SCANS = 1000
_KEPT_SCANS, _KEPT_POINTS = 100, 30_000_000
"""Small datasets stay in memory, up to about 500 MB a process: reading a scan can cost as much as learning from it."""


class Samples(Dataset[Sample]):
    """An endless stream of a network's samples. The sources take turns, and each is shuffled anew every pass."""

    def __init__(
        self, sources: Sequence[Source], sampler: Sampler, classes: ClassSet, ignored: Sequence[str] = (), seed: int = 0
    ) -> None:
        self.sources, self.sampler, self.classes, self.ignored, self.seed = sources, sampler, classes, ignored, seed
        self._kept: dict[tuple[Source, int], Scan] = {}
        self._room = _KEPT_POINTS

    def __getitem__(self, index: int) -> Sample:
        return self.sampler(self._scan(*self._locate(index)), np.random.default_rng([self.seed, index]))

    @property
    def scans(self) -> int:
        """In an epoch."""
        return sum(_EPOCH_OF_FRESH_SCANS if own.size > _SHUFFLED_UP_TO else own.size for own in self.sources)

    def name(self, index: int) -> str:
        source, position = self._locate(index)
        return source.name(position)

    def _scan(self, source: Source, position: int) -> Scan:
        if (source, position) in self._kept:
            return self._kept[source, position]
        scan = relabelled(source[position], self.classes, self.ignored)
        if not len(scan.points) or not np.isfinite(scan.points.sum(dtype=np.float32)):
            raise UserError(f"{source.name(position)} is empty or has points that are not finite.")
        if source.size <= _KEPT_SCANS and len(scan.points) <= self._room:
            self._kept[source, position], self._room = scan, self._room - len(scan.points)
        return scan

    def _locate(self, index: int) -> tuple[Source, int]:
        turn, which = divmod(index, len(self.sources))
        source = self.sources[which]
        if source.size > _SHUFFLED_UP_TO:
            return source, index
        epoch, place = divmod(turn, source.size)
        return source, int(_order(self.seed, which, epoch, source.size)[place])


@functools.lru_cache(maxsize=16)
def _order(seed: int, which: int, epoch: int, size: int) -> np.ndarray:
    return np.random.default_rng([seed, which, epoch]).permutation(size)


@dataclass
class PointDataset(Dataset[dict[str, torch.Tensor]]):
    """For your own training script: `points` (N, 3) in metres, `labels` and `instances` of each scan in a split.

    `path` is a dataset's folder, or a generator's TOML config for 1,000 fresh scenes an epoch. With `points`, every
    item is a random choice of that many. Set `epoch` before each pass to get other choices and scenes.
    """

    path: Path | str
    split: str = "train"
    points: int | None = None
    seed: int = 0
    epoch: int = 0

    def __post_init__(self) -> None:
        self.source = open_source(self.path, self.split, self.seed)
        self.classes, self.endless = self.source.classes, self.source.size > _SHUFFLED_UP_TO

    def __len__(self) -> int:
        return _EPOCH_OF_FRESH_SCANS if self.endless else self.source.size

    def __getitem__(self, index: int) -> dict[str, torch.Tensor]:
        index = range(len(self))[index]
        scan: Scan = self.source[index + self.endless * self.epoch * len(self)]
        count, rng = len(scan.points), np.random.default_rng([self.seed, self.epoch, index])
        rows = slice(None) if self.points is None else rng.choice(count, self.points, replace=self.points > count)
        return {
            "points": torch.from_numpy(scan.points[rows]),
            "labels": torch.from_numpy(scan.labels[rows].astype(np.int64)),
            "instances": torch.from_numpy(scan.instances[rows].astype(np.int64)),
        }
