"""A detector applied to users' files."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from motorforge.errors import UserError
from motorforge.poses import transform_points
from motorforge.previews.render import render_points
from motorforge.previews.sheet import contact_sheet
from motorforge.scans.atomic import whole_file
from motorforge.scans.classes import label_colors
from motorforge.scans.cloud import Cloud
from motorforge.scans.dataset import Dataset, dataset_files
from motorforge.scans.read_options import ReadOptions
from motorforge.scans.reading import is_dataset, read_cloud
from motorforge.scans.scan import Screw
from motorforge.scans.sources import find_sources
from motorseg.detector import Detector
from motorseg.networks.network import Prediction

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")


@dataclass(frozen=True)
class ScanFile:
    path: Path
    index: int | None = None
    """Of a dataset's scan."""

    @property
    def stem(self) -> str:
        return self.path.stem if self.index is None else f"{self.index:06d}"

    def __str__(self) -> str:
        return str(self.path) if self.index is None else f"scan {self.index} of {self.path}"


@dataclass(frozen=True)
class Answer:
    cloud: Cloud
    """Every row of the file with its predicted label, in the file's unit, and in the robot's frame if one was given."""
    prediction: Prediction
    notes: tuple[str, ...]

    def screws_as_json(self) -> dict[str, Any]:
        screws = [
            {"kind": s.kind, "position": s.position.tolist(), "axis": s.axis.tolist(), "confidence": s.confidence}
            for s in self.prediction.screws
        ]
        return {"screws": screws, "unit": self.cloud.unit}


def scan_files(path: Path | str, index: int | None = None) -> list[ScanFile]:
    """A file, the scan files in a folder, or a dataset's scans."""
    path = Path(path)
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if index is not None:
        return [ScanFile(path, index)]
    first = next(iter(dataset_files(path)), None)
    if first and is_dataset(Path(first)):
        return [ScanFile(path, own) for own in Dataset(path).indices()]
    return [ScanFile(source.path) for source in find_sources([path])]


def predict_file(detector: Detector, file: ScanFile | Path | str, columns: str | None = None) -> Answer:
    """`columns` names the columns of a table that is not plain x y z."""
    file = file if isinstance(file, ScanFile) else ScanFile(Path(file))
    cloud = read_cloud(file.path, ReadOptions(columns=columns, label_field="none"), index=file.index)
    try:
        if len(cloud.parts) > 1:
            raise UserError("It holds several scans. Split them with `motorforge import`, and give the dataset.")
        if cloud.unit and detector.unit and cloud.unit != detector.unit:
            raise UserError(f"The file says that it is in {cloud.unit}, not {detector.unit}.")
        unit = detector.unit_of(cloud.points, detector.unit or cloud.unit)
        prediction = detector(cloud.points, unit=unit.name)
    except UserError as error:
        raise UserError(f"{file}: {error}") from error
    points, fields = cloud.points, cloud.fields
    if detector.hand_eye is not None:
        points = np.where(cloud.measured[:, None], transform_points(detector.hand_eye, points), points)
        fields = {}  # Normals and the like would be left in the old frame.
    labelled = Cloud(points, prediction.labels, fields=fields, unit=unit.name, classes=detector.classes)
    labelled = replace(labelled, colors=label_colors(prediction.labels))
    return Answer(labelled, prediction, (*cloud.notes, *filter(None, [unit.note])))


def draw(points: np.ndarray, prediction: Prediction, size: tuple[int, int] = (1200, 800)) -> Image.Image:
    """The product and what is near it, seen down its screws."""
    labels, shown = prediction.labels, prediction.labels >= 0
    if (labels > 0).sum() > 100:
        product = points[labels > 0]
        low, high = np.quantile(product[:: len(product) // 5000 + 1], [0.002, 0.998], axis=0)
        with np.errstate(invalid="ignore"):
            shown &= np.linalg.norm(points - (low + high) / 2, axis=1) < 0.68 * np.linalg.norm(high - low)
    screws = [Screw(screw.kind, screw.position, screw.axis) for screw in prediction.screws]
    covers = [screw.axis for screw in screws if screw.kind == "cover"]
    # A little off the axis, so that the axes show as lines.
    view: Any = covers[0] + 0.15 * np.roll(covers[0], 1) if covers else "auto"
    return render_points(points[shown], labels[shown], screws=screws, view=view, size=size)


def write_picture(path: Path | str, answer: Answer) -> None:
    cloud = answer.cloud
    assert cloud.classes and cloud.labels is not None
    legend = {int(label): cloud.classes.names[label] for label in np.unique(cloud.labels) if label >= 0}
    save_picture(path, contact_sheet([draw(cloud.points, answer.prediction)], legend=legend))


def save_picture(path: Path | str, picture: Image.Image) -> None:
    with whole_file(Path(path)) as stream:
        picture.save(stream, Image.registered_extensions()[Path(path).suffix.lower()])


def outputs_for(files: list[ScanFile], out: Path, suffix: str) -> list[Path]:
    """A file in the folder `out` for each scan. Scans that share a name keep their subfolder and extension."""
    stems = Counter(file.stem.casefold() for file in files)
    root = os.path.commonpath([file.path.parent for file in files])
    names = [file.path.relative_to(root) if stems[file.stem.casefold()] > 1 else file.stem for file in files]
    outputs = [out / f"{name}{suffix}" for name in names]
    if clashes := {path.resolve() for path in outputs} & {file.path.resolve() for file in files}:
        raise UserError(f"{min(clashes)} is also an input. Choose another folder for the output.")
    return outputs
