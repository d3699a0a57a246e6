"""Scores over many scans: one confusion matrix for all points, and screws matched one to one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from motorforge.scans.classes import FURNISHINGS, MOTOR, WORKCELL, ClassSet
from motorforge.scans.scan import Scan, Screw
from motorseg.networks.network import Detection, Prediction

VISIBLE = 0.3
"""The share of its head from which a screw must be found."""
MATCH_DISTANCE = 0.003
"""Metres within which a detection of the right kind is that screw."""


@dataclass(frozen=True)
class Outcome:
    """A screw, a detection, or the two matched."""

    screw: Screw | None
    detection: Detection | None

    @property
    def kind(self) -> str:
        either = self.screw or self.detection
        assert either
        return either.kind


def match(screws: Sequence[Screw], detections: Sequence[Detection]) -> list[Outcome]:
    costs = np.ones((len(screws), len(detections)))
    for (i, j), _ in np.ndenumerate(costs):
        distance = np.linalg.norm(screws[i].position - detections[j].position)
        if screws[i].kind == detections[j].kind and distance <= MATCH_DISTANCE:
            costs[i, j] = distance
    pairs = {int(i): int(j) for i, j in zip(*linear_sum_assignment(costs), strict=True) if costs[i, j] < 1}
    outcomes = [Outcome(screw, detections[pairs[i]] if i in pairs else None) for i, screw in enumerate(screws)]
    return outcomes + [Outcome(None, found) for j, found in enumerate(detections) if j not in pairs.values()]


def angle_between(one: np.ndarray, other: np.ndarray) -> float:
    """In degrees."""
    return float(np.degrees(np.arctan2(np.linalg.norm(np.cross(one, other)), one @ other)))


class Scores:
    def __init__(self, classes: ClassSet) -> None:
        self.classes = classes
        self.counts = np.zeros((len(classes.names), len(classes.names) + 1), np.int64)
        """Rows are true classes. The last column counts points that got no label, or an unknown one."""
        self.outcomes: list[Outcome] = []

    def add(self, scan: Scan, prediction: Prediction) -> tuple[int, float]:
        """Returns the scan's number of missed or wrong screws, and its share of wrong points."""
        count, known = len(self.classes.names), scan.labels >= 0
        predicted = np.where((prediction.labels < 0) | (prediction.labels >= count), count, prediction.labels)
        pairs = scan.labels[known].astype(np.int64) * (count + 1) + predicted[known]
        confusion = np.bincount(pairs, minlength=self.counts.size).reshape(self.counts.shape)
        self.counts += confusion
        # An imported scan has labels but no poses, which does not make every detection wrong.
        outcomes = match(scan.screws, prediction.screws) if scan.screws or scan.sensors else []
        self.outcomes += outcomes
        mistakes = sum(not o.screw or (not o.detection and o.screw.visible >= VISIBLE) for o in outcomes)
        return mistakes, 1 - np.trace(self._folded(confusion)) / max(confusion.sum(), 1)

    @property
    def confusion(self) -> np.ndarray:
        return self._folded(self.counts)

    def _folded(self, counts: np.ndarray) -> np.ndarray:
        """Where no label so far names a table or an assembly line, its labeller called them `other`."""
        kinds = [WORKCELL.id_of(name) for name in FURNISHINGS]
        if not WORKCELL.is_start_of(self.classes) or self.counts[kinds].any():
            return counts
        folded = counts.copy()
        folded[:, 0], folded[:, kinds] = counts[:, [0, *kinds]].sum(axis=1), 0
        return folded

    def iou(self) -> dict[str, float]:
        """Of each class that occurs in the labels or in the predictions."""
        hits = np.diag(self.confusion)
        unions = self.confusion.sum(axis=1) + self.confusion.sum(axis=0)[:-1] - hits
        return {
            name: float(hit / union) for name, hit, union in zip(self.classes.names, hits, unions, strict=True) if union
        }

    def averaged(self) -> list[str]:
        """The classes in the mIoU: those that occur in the labels, and of motors the paper's six."""
        names = MOTOR.names[:6] if self.classes.is_start_of(MOTOR) else self.classes.names
        return [name for name, count in zip(names, self.confusion.sum(axis=1), strict=False) if count]

    def headline(self) -> dict[str, float]:
        iou = self.iou()
        if not self.averaged():
            return {}
        figures = {
            "accuracy": float(np.trace(self.confusion) / self.confusion.sum()),
            "miou": float(np.mean([iou[name] for name in self.averaged()])),
        }
        return figures | ({"screw_iou": iou["screw"]} if "screw" in iou else {})

    def summary(self) -> dict[str, Any]:
        iou, totals = self.iou(), self.confusion.sum(axis=1)
        classes = {
            name: {"points": int(total), "accuracy": float(hit / total) if total else None, "iou": iou.get(name)}
            for name, hit, total in zip(self.classes.names, np.diag(self.confusion), totals, strict=True)
        }
        accuracies = [classes[name]["accuracy"] for name in self.averaged()]
        return {
            "points": int(totals.sum()),
            **self.headline(),
            "mean_class_accuracy": float(np.mean(accuracies)) if accuracies else None,  # type: ignore[arg-type]
            "miou_classes": self.averaged(),
            "classes": classes,
            "confusion": self.confusion[:, :-1].tolist(),
            "unlabelled_points": int(self.confusion[:, -1].sum()),
            "screws": {kind: self._screws(kind) for kind in sorted({outcome.kind for outcome in self.outcomes})},
        }

    def _screws(self, kind: str) -> dict[str, Any]:
        """Finding a screw that is hardly visible counts neither for nor against."""
        own = [outcome for outcome in self.outcomes if outcome.kind == kind]
        visible = [outcome for outcome in own if outcome.screw and outcome.screw.visible >= VISIBLE]
        found = [(o.screw, o.detection) for o in visible if o.screw and o.detection]
        wrong = sum(outcome.screw is None for outcome in own)
        return {
            "visible": len(visible),
            "found": len(found),
            "wrong": wrong,
            "recall": len(found) / len(visible) if visible else None,
            "precision": len(found) / (len(found) + wrong) if found or wrong else None,
            "position_error_mm": _spread([1000 * float(np.linalg.norm(s.position - d.position)) for s, d in found]),
            "axis_error_degrees": _spread([angle_between(s.axis, d.axis) for s, d in found]),
        }


def _spread(errors: list[float]) -> dict[str, float] | None:
    if not errors:
        return None
    return dict(zip(("median", "p99", "max"), np.quantile(errors, [0.5, 0.99, 1]).tolist(), strict=True))
