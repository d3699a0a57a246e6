"""The paper's post-processing beside the default network's own screw poses."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from motorforge.scans.scan import Scan
from motorseg.ablation.study import Study, Summary
from motorseg.ablation.tables import figure, markdown
from motorseg.clustering import clustered_screws
from motorseg.metrics import Scores
from motorseg.model import SHIPPED
from motorseg.networks.network import Prediction
from motorseg.networks.papers.network import PaperNetwork
from motorseg.sources import StoredScans

_LEAST_CONFIDENCE = 0.5
_QUANTILES = ("median", "p99")
_HEADS = (
    "labels", "post-processing", "found", "wrong", "position, median mm", "99th percentile",
    "axis, median degrees", "99th percentile",
)  # fmt: skip
Ways = Iterator[tuple[str, Prediction]]


def screw_table(study: Study, models: dict[str, Path], data: Path, count: int) -> str:
    """Visible cover screws in the first `count` test scans, from true labels, the shipped model's and others'."""
    scans = StoredScans(data, "test")
    count = min(count, scans.size)

    def score(ways: Callable[[Scan], Ways]) -> Summary:
        scores: dict[str, Scores] = {}
        for scan in (scans[position] for position in range(count)):
            for way, prediction in ways(scan):
                scores.setdefault(way, Scores(scan.classes)).add(scan, prediction)
        return {way: own.summary()["screws"].get("cover") for way, own in scores.items()}

    def of_model(model: Path) -> Summary:
        study.note(f"screws: {model.name}")
        detector = study.detector(model)

        def ways(scan: Scan) -> Ways:
            found = detector(scan.points)
            if isinstance(detector.model.network, PaperNetwork):
                yield "DBSCAN", found
            else:
                yield "DBSCAN", _clustered(scan, found)
                yield "its own votes", found

        return score(ways)

    def of_truth(scan: Scan) -> Ways:
        yield "DBSCAN, cluster centres", _clustered(scan, Prediction(scan.labels), to_top=False)
        yield "DBSCAN", _clustered(scan, Prediction(scan.labels))

    results = {"true": score(of_truth), "shipped motor model": of_model(SHIPPED / "motor")}
    for name, model in models.items():
        results[name] = study.kept(model, ["screws", scans.identity, count], functools.partial(of_model, model))
    rows = [[name, way, *_cells(row)] for name, ways in results.items() for way, row in ways.items() if row]
    return markdown(f"Cover screws in {count} simulated test scans", _HEADS, rows)


def _clustered(scan: Scan, prediction: Prediction, to_top: bool = True) -> Prediction:
    screws = clustered_screws(scan.points, prediction.labels, scan.classes, to_top)
    return Prediction(prediction.labels, tuple(screw for screw in screws if screw.confidence >= _LEAST_CONFIDENCE))


def _cells(row: Summary) -> list[str]:
    errors = [(row[name] or {}).get(key) for name in ("position_error_mm", "axis_error_degrees") for key in _QUANTILES]
    return [f"{row['found']} of {row['visible']}", str(row["wrong"]), *(figure(error, 2) for error in errors)]
