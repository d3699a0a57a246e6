"""A user's file becomes scans: metres, class ids, and measured rows only."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from motorforge.errors import UserError
from motorforge.scans import paper
from motorforge.scans.classes import IGNORE, ClassSet
from motorforge.scans.cloud import Cloud
from motorforge.scans.reading import ReadOptions, is_dataset, read_cloud
from motorforge.scans.scan import Scan
from motorforge.scans.sources import Source
from motorforge.scans.units import Unit, resolve_unit

BY_NAME = "labels_by_name"
_FAR = 128.0
"""Metres from the origin beyond which float32 is coarser than 0.01 mm."""


@dataclass
class Intake:
    options: ReadOptions
    classes: ClassSet
    unit: str | None
    unlabelled: bool
    """Whether a file may lack labels."""
    notes: Counter[str] = field(default_factory=Counter)
    """What was assumed, and how often."""

    def scans(self, source: Source) -> Iterator[Scan]:
        if is_dataset(source.path):
            raise UserError(f"{source.path} is part of a dataset already, and can be used as it is.")
        cloud = read_cloud(source.path, self.options, classes=self.classes)
        try:
            labels = self._labels(cloud)
            for rows in cloud.parts or [np.arange(len(cloud.points))]:
                rows = rows[cloud.measured[rows]]
                if not len(rows):
                    raise UserError("it holds no measured point: every row is NaN, zero or the same.")
                unit = resolve_unit(cloud.points.take(rows, axis=0), self.classes, self.unit or cloud.unit)
                self.notes.update(filter(None, [unit.note]))
                yield self._scan(cloud, rows, labels[rows], unit, source)
        except UserError as error:
            raise UserError(f"{source.path}: {error}") from error
        self.notes.update(cloud.notes)
        if not cloud.measured.all():
            self.notes["Rows with no measurement were left out."] += 1

    def _labels(self, cloud: Cloud) -> np.ndarray:
        if cloud.labels is None and not self.unlabelled:
            others = f" Its other columns are {', '.join(cloud.fields)}." if cloud.fields else ""
            raise UserError(
                f"found no labels, which must be whole numbers.{others} Say where they are with --label-field, "
                "--label-file or --label-colors, or pass --unlabelled."
            )
        return np.full(len(cloud.points), IGNORE, np.int8) if cloud.labels is None else cloud.labels

    def _scan(self, cloud: Cloud, rows: np.ndarray, labels: np.ndarray, unit: Unit, source: Source) -> Scan:
        points = np.multiply(cloud.points.take(rows, axis=0), unit.metres, dtype=np.float64)
        name = source.path.name.encode(errors="replace").decode()
        attributes: dict[str, Any] = {"source": name, "source_unit": unit.name, BY_NAME: cloud.labels_were != "ids"}
        if np.abs(centre := np.median(points[:: 1 + len(points) // 1000], axis=0)).max() > _FAR:
            attributes["origin"] = np.round(centre)
            points -= attributes["origin"]
        if paper.SIDE_SCREW_FIELD in cloud.fields:
            attributes[paper.SIDE_SCREW_ROWS] = np.flatnonzero(cloud.fields[paper.SIDE_SCREW_FIELD][rows])
        single = points.astype(np.float32)
        attributes["points_hash"] = _digest(single, attributes.get("origin", np.zeros(3)))
        attributes["labels_hash"] = _digest(labels.astype(np.int64))
        instances = np.full(len(rows), -1, np.int8) if cloud.instances is None else cloud.instances[rows]
        colors = cloud.colors.take(rows, axis=0) if cloud.colors is not None and cloud.colors.any() else None
        return Scan(single, labels, instances, self.classes, colors=colors, attributes=attributes)


def _digest(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:32]
