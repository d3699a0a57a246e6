"""A file's points as the file has them: every row in its place, in the file's own unit and frame."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from motorforge.scans.classes import ClassSet
from motorforge.scans.scan import Scan

MIN_REPEATS = 1000
"""A point that occurs this often is a sensor's stand-in for "no return"."""


@dataclass(frozen=True)
class Cloud:
    points: np.ndarray
    """(N, 3) float32, or float64 where the file holds more digits."""
    labels: np.ndarray | None = None
    """(N,) signed ids; -1 means ignore."""
    colors: np.ndarray | None = None
    """(N, 3) uint8."""
    instances: np.ndarray | None = None
    fields: dict[str, np.ndarray] = field(default_factory=dict)
    """The file's other numeric columns, such as intensity or normals."""
    unit: str | None = None
    """Only where the file states it."""
    classes: ClassSet | None = None
    """What the labels mean, where the file or the caller says."""
    labels_were: Literal["ids", "named ids", "words"] = "ids"
    """How the file held them: as bare numbers, as numbers with a list of class names, or as a column of names."""
    parts: tuple[np.ndarray, ...] = ()
    """The rows of each scan, where the file holds several."""
    notes: tuple[str, ...] = ()
    """What was assumed while reading, for a command to pass on."""

    @cached_property
    def measured(self) -> np.ndarray:
        """(N,) bool: the rows that hold a measurement."""
        return measured_rows(self.points)


def cloud_of(scan: Scan) -> Cloud:
    """A dataset's scan, back at its place if it was imported from far away from the origin."""
    points = scan.points + scan.attributes["origin"] if "origin" in scan.attributes else scan.points
    instances = scan.instances if (scan.instances >= 0).any() else None
    return Cloud(points, scan.labels, scan.colors, instances, unit="m", classes=scan.classes)


def finite_rows(points: np.ndarray) -> np.ndarray:
    finite = np.isfinite(points)
    return finite[:, 0] & finite[:, 1] & finite[:, 2]


def measured_rows(points: np.ndarray) -> np.ndarray:
    """False where a row is not finite, is all zeros, or is one point repeated `MIN_REPEATS` times or more."""
    nonzero = points != 0
    measured = finite_rows(points) & (nonzero[:, 0] | nonzero[:, 1] | nonzero[:, 2])
    if len(points) < MIN_REPEATS:
        return measured
    # Sorting every row would cost more than reading the file. A sample holds 25 copies of such a point on average.
    sample = np.random.default_rng(0).integers(len(points), size=len(points) * 25 // MIN_REPEATS)
    sample = points[sample[measured[sample]]]
    suspects = sample[_frequent(sample, 4)]
    if len(suspects):
        rows = np.flatnonzero(np.isin(points[:, 0], np.unique(suspects[:, 0])))
        measured[rows[_frequent(points[rows], MIN_REPEATS)]] = False
    return measured


def _frequent(points: np.ndarray, times: int) -> np.ndarray:
    """Which rows occur at least that often, going by a 64-bit hash."""
    keys = np.zeros(len(points), np.uint64)
    for column in points.T:
        keys ^= column.astype(np.float64).view(np.uint64)
        keys ^= keys >> np.uint64(29)
        keys *= np.uint64(0x9E3779B97F4A7C15)
    values, counts = np.unique(keys, return_counts=True)
    return np.isin(keys, values[counts >= times])
