"""A cloud made ready for a 3D viewport.

`python -m motorforge.display PATH OUT.npz POSITION UNIT` does it for a scan file or a dataset, on behalf of a program
that cannot import h5py itself, such as a Linux distribution's Blender.
"""

import json
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from motorforge.errors import UserError
from motorforge.scans.classes import MOTOR, WORKCELL, ClassSet, label_colors
from motorforge.scans.cloud import Cloud
from motorforge.scans.labels import count_labels
from motorforge.scans.reading import is_dataset, read_cloud
from motorforge.scans.units import Unit, metres_per, resolve_unit

_FAR_METRES = 1000
"""Further out, a viewport's float32 can no longer hold a tenth of a millimetre."""


@dataclass(frozen=True, eq=False)
class Display:
    points: np.ndarray
    """(N, 3) float32 in metres."""
    colors: np.ndarray
    """(N, 4) uint8."""
    labels: np.ndarray
    """-1 where there is none."""
    names: tuple[str, ...]
    """Of the classes, as far as they are known."""
    caption: str
    scans: int = 1
    """How many scans its source holds."""

    @classmethod
    def of(cls, points: np.ndarray, labels: np.ndarray, classes: ClassSet, caption: str) -> "Display":
        # One gather of whole pixels is several times quicker than one of rows.
        table = _opaque(label_colors(np.append(np.arange(len(classes.names)), -1))).view(np.uint32).ravel()
        return cls(points, table.take(labels).view(np.uint8).reshape(-1, 4), labels, classes.names, caption)

    @cached_property
    def bounds(self) -> np.ndarray:
        """The lowest and the highest corner, without strays."""
        return np.quantile(self.points[:: 1 + len(self.points) // 2000], [0.005, 0.995], axis=0)

    @cached_property
    def legend(self) -> list[tuple[int, str, int]]:
        """Label, name and count of each class that occurs."""
        counts = count_labels(self.labels).items()
        return [(n, self.names[n] if n < len(self.names) else f"label {n}", count) for n, count in counts if n >= 0]

    def save(self, file: Path) -> None:
        facts = json.dumps([self.names, self.caption, self.scans])
        np.savez(file, points=self.points, colors=self.colors, labels=self.labels, facts=facts)

    @classmethod
    def load(cls, file: Path) -> "Display":
        with np.load(file) as arrays:
            names, caption, scans = json.loads(str(arrays["facts"]))
            return cls(arrays["points"], arrays["colors"], arrays["labels"], tuple(names), caption, scans)


def display_file(path: Path, position: int = 0, unit: str | None = None) -> Display:
    """A scan file, or the scan at that position in a dataset's folder."""
    index, scans, title = None, 1, path.name
    if is_dataset(path):
        from motorforge.scans.dataset import Dataset

        indices = Dataset(path).indices()
        index, scans = indices[position % len(indices)], len(indices)
        title = f"{path.name}, scan {index}"
    cloud = read_cloud(path, index=index)
    points, kept = cloud.points[cloud.measured], cloud.measured
    if not len(points):
        raise UserError(f"{path} holds no measured point: every row is NaN, zero or the same.")
    taken = _unit_of(cloud, cloud.unit or unit)
    points, notes = points * taken.metres, [f"{title}: {len(points):,} points.", taken.note]
    if np.abs(middle := np.median(points[::100], axis=0).round()).max() > _FAR_METRES:
        points = points - middle
        notes.append("Moved from {:.0f}, {:.0f}, {:.0f} m to the origin.".format(*middle))
    labels = np.full(len(points), -1, np.int16) if cloud.labels is None else cloud.labels[kept]
    own_colors = np.full((len(points), 3), 190, np.uint8) if cloud.colors is None else cloud.colors[kept]
    colors = _opaque(label_colors(labels) if (labels >= 0).any() else own_colors)
    names, caption = cloud.classes.names if cloud.classes else (), " ".join(filter(None, notes))
    return Display(np.ascontiguousarray(points, np.float32), colors, labels, names, caption, scans)


def _opaque(colors: np.ndarray) -> np.ndarray:
    return np.pad(colors, ((0, 0), (0, 1)), constant_values=255)


def _unit_of(cloud: Cloud, unit: str | None) -> Unit:
    if unit:
        return Unit(unit, metres_per(unit))
    for classes in (MOTOR, WORKCELL):
        try:
            return resolve_unit(cloud.points, classes)
        except UserError:
            continue
    raise UserError("The scan's size fits neither a motor nor a room, so its unit is unclear. Choose the unit.")


if __name__ == "__main__":
    source, out, place, given_unit = sys.argv[1:]
    try:
        display_file(Path(source), int(place), given_unit or None).save(Path(out))
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
