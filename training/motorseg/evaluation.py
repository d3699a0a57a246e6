"""Scoring a model, or anyone's predictions, on a dataset."""

import heapq
import json
import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from motorforge.errors import UserError
from motorforge.previews.sheet import contact_sheet
from motorforge.scans.classes import ClassSet
from motorforge.scans.dataset import Dataset
from motorforge.scans.reading import SUFFIXES, read_cloud
from motorforge.scans.scan import Scan
from motorseg.detector import Detector
from motorseg.metrics import Scores
from motorseg.model import is_model
from motorseg.networks.network import Detection, Prediction
from motorseg.predicting import draw, save_picture
from motorseg.sources import relabelled

Predictor = Callable[[int, Scan], Prediction]
"""From a scan's index and the scan."""


def evaluate(
    model: Detector | Path | str,
    dataset: Path | str,
    split: str | None = None,
    *,
    pictures: Path | str | None = None,
    worst: int = 5,
    track: Callable[[Sequence[int]], Iterable[int]] = iter,
) -> dict[str, Any]:
    """Score every point of a split: `all`, or by default `test`, or all scans of a dataset that has no test split.

    `model` may also be a folder of predictions (see `StoredPredictions`). The `worst` scans are drawn into `pictures`.
    """
    scans = Dataset(dataset)
    split = split or ("test" if scans.indices("test") else "all")
    indices = scans.indices(None if split == "all" else split)
    if not indices:
        raise UserError(f"{dataset} has no scan in its {split} split.")
    predict: Predictor
    if isinstance(model, Detector) or is_model(model) or not Path(model).is_dir():
        detector = model if isinstance(model, Detector) else Detector(model)
        predict, classes = (lambda _, scan: detector(scan.points, unit="m")), detector.classes
    else:
        predict, classes = StoredPredictions(model), scans.classes

    def scored(index: int) -> tuple[Scan, Prediction, float]:
        scan = relabelled(scans[index], classes)
        started = time.perf_counter()
        prediction = predict(index, scan)
        return scan, as_labelled(prediction, classes, scans.classes), time.perf_counter() - started

    scores, seconds, ranking = Scores(classes), [], []
    for index in track(indices):
        scan, prediction, spent = scored(index)
        seconds.append(spent)
        ranking.append((*scores.add(scan, prediction), index))
    if not scores.confusion.any():
        raise UserError(f"The {split} scans of {dataset} have no labels to score against.")
    ranking = heapq.nlargest(worst, ranking)
    for mistakes, share, index in ranking if pictures else ():
        scan, prediction, _ = scored(index)
        _draw_mistakes(Path(pictures or "") / f"scan_{index:06d}.png", scan, prediction, mistakes, share)
    report = {"split": split, "scans": len(indices), **scores.summary()}
    report["worst"] = [{"scan": index, "wrong_screws": int(m), "wrong_share": float(s)} for m, s, index in ranking]
    timed = not isinstance(predict, StoredPredictions)
    return report | {"seconds_per_scan": float(np.median(seconds)) if timed else None}


def as_labelled(prediction: Prediction, predicted: ClassSet, labelled: ClassSet) -> Prediction:
    """A class that the dataset does not know counts as its class 0, as its labeller would have had it."""
    table = [label if name in labelled.names else 0 for label, name in enumerate(predicted.names)]
    return (
        prediction if predicted == labelled else replace(prediction, labels=np.array([*table, -1])[prediction.labels])
    )


class StoredPredictions:
    """A folder with a file for each scan, whose name ends in the scan's index, such as `000012.npy`.

    A file holds one label per point in the scan's order: a one-dimensional .npy, or any scan file with labels. Screws,
    if any, are in a .json of the same name, in metres, as `motorseg screws --json` prints them.
    """

    def __init__(self, folder: Path | str) -> None:
        self.folder, self.files = Path(folder), dict[int, Path]()
        for file in sorted(self.folder.iterdir()):
            number = re.search(r"(\d+)\D*$", file.stem)
            if number and file.suffix.lower() in SUFFIXES and self.files.setdefault(int(number[1]), file) != file:
                raise UserError(f"{file} and {self.files[int(number[1])]} are both for scan {int(number[1])}.")

    def __call__(self, index: int, scan: Scan) -> Prediction:
        if index not in self.files:
            raise UserError(
                f"{self.folder} is no model, and has no prediction for scan {index}, such as {index:06d}.npy."
            )
        file = self.files[index]
        try:
            bare = np.load(file, allow_pickle=False).squeeze() if file.suffix.lower() == ".npy" else None
            labels = bare if bare is not None and bare.ndim == 1 else read_cloud(file).labels
            if labels is None or len(labels) != len(scan.points) or (labels % 1).any():
                raise ValueError(
                    f"it must hold a whole-number label for each of the scan's {len(scan.points):,} points"
                )
            stored = json.loads(file.with_suffix(".json").read_bytes()) if file.with_suffix(".json").exists() else {}
            screws = [
                Detection(s["kind"], np.reshape(s["position"], 3), np.reshape(s["axis"], 3), s.get("confidence", 1))
                for s in stored.get("screws", ())
            ]
        except (ValueError, KeyError, TypeError, EOFError, AttributeError) as error:
            raise UserError(f"The prediction {file} cannot be scored: {error}.") from error
        return Prediction(labels.astype(np.int64), tuple(screws))


def _draw_mistakes(path: Path, scan: Scan, prediction: Prediction, mistakes: int, share: float) -> None:
    truth = [Detection(s.kind, s.position, s.axis, 1) for s in scan.screws if s.visible > 0]
    pictures = [draw(scan.points, each, (800, 600)) for each in (Prediction(scan.labels, tuple(truth)), prediction)]
    captions = ["labels", f"prediction: {share:.2%} of points and {mistakes} screws wrong"]
    save_picture(path, contact_sheet(pictures, captions, legend=dict(enumerate(scan.classes.names)), columns=2))


def as_text(report: dict[str, Any]) -> str:
    def figure(value: float | None) -> str:
        return "-" if value is None else f"{value:.4f}"

    lines = [f"{report['scans']:,} scans ({report['split']}), {report['points']:,} points"]
    lines += [f"{name}: {figure(report.get(key))}" for name, key in _HEADLINE.items()]
    if report["seconds_per_scan"] is not None:
        lines.append(f"median time: {report['seconds_per_scan']:.3f} s a scan")
    width = max(map(len, report["classes"]))
    lines += ["", f"   {'class':{width}}  accuracy     IoU  | points of this class that were predicted as 0, 1, ..."]
    for label, ((name, row), counts) in enumerate(zip(report["classes"].items(), report["confusion"], strict=True)):
        cells = " ".join(f"{count:>9}" for count in counts)
        lines.append(f"{label:>2} {name:{width}}  {figure(row['accuracy']):>8}  {figure(row['iou']):>6}  |{cells}")
    for kind, row in report["screws"].items():
        lines += ["", f"{kind} screws: {row['found']} of {row['visible']} visible ones found, {row['wrong']} wrong"]
        lines.append(f"  recall {figure(row['recall'])}, precision {figure(row['precision'])}")
        for name, key in (("position error, mm", "position_error_mm"), ("axis error, degrees", "axis_error_degrees")):
            if row[key]:
                lines.append(f"  {name}: median {row[key]['median']:.3f}, 99th percentile {row[key]['p99']:.3f}")
    return "\n".join([*lines, "", f"worst scans: {', '.join(str(entry['scan']) for entry in report['worst'])}"])


_HEADLINE = {"accuracy": "accuracy", "mean class accuracy": "mean_class_accuracy", "mIoU": "miou"}
