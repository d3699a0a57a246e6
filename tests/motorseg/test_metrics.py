import json

import numpy as np
import pytest

from motorforge.errors import UserError
from motorforge.scans.classes import MOTOR
from motorforge.scans.dataset import Dataset
from motorforge.scans.scan import Scan, Screw
from motorseg.evaluation import evaluate
from motorseg.metrics import Scores
from motorseg.networks.network import Detection, Prediction

UP = np.array([0.0, 0.0, 1.0])


def scan_of(labels, screws=()):
    return Scan(np.zeros((len(labels), 3)), np.array(labels), np.zeros(len(labels), int), MOTOR, tuple(screws))


def test_point_figures_of_a_case_worked_out_on_paper():
    scores = Scores(MOTOR)
    scores.add(scan_of([0, 0, 0, 1, 1, -1]), Prediction(np.array([0, 0, 1, 1, 1, 5])))
    scores.add(scan_of([5, 5, 8, 1]), Prediction(np.array([5, 8, 8, -1])))
    summary = scores.summary()
    assert scores.iou() == pytest.approx({"background": 2 / 3, "cover": 2 / 4, "screw": 1 / 2, "lower_gear": 1 / 2})
    assert summary["miou"] == pytest.approx((2 / 3 + 1 / 2 + 1 / 2) / 3)
    assert summary["accuracy"] == pytest.approx(6 / 9)
    assert summary["classes"]["cover"]["accuracy"] == pytest.approx(2 / 3)
    assert summary["unlabelled_points"] == 1


def test_screw_figures_of_a_case_worked_out_on_paper():
    screws = [Screw("cover", np.array([x, 0, 0]), UP, visible=seen) for x, seen in [(0, 1), (0.1, 1), (0.2, 0.1)]]
    leaning = np.array([0, np.sin(np.radians(2)), np.cos(np.radians(2))])
    found = [
        Detection("cover", np.array([0.0004, 0, 0.0003]), leaning, 1),
        Detection("cover", np.array([0.002, 0, 0]), UP, 1),  # A second report of the first screw.
        Detection("side", np.array([0.1, 0, 0]), UP, 1),  # The wrong kind.
        Detection("cover", np.array([0.2, 0, 0]), UP, 1),  # Hardly visible: neither for nor against.
    ]
    scores = Scores(MOTOR)
    assert scores.add(scan_of([0], screws), Prediction(np.array([0]), tuple(found)))[0] == 3
    cover = scores.summary()["screws"]["cover"]
    assert (cover["recall"], cover["precision"]) == (0.5, 0.5)
    assert cover["position_error_mm"]["median"] == pytest.approx(0.5)
    assert cover["axis_error_degrees"]["median"] == pytest.approx(2)


def test_anyones_predictions_are_scored(small_dataset, tmp_path):
    scan = Dataset(small_dataset)[7]
    with pytest.raises(UserError, match="no prediction for scan 7"):
        evaluate(tmp_path, small_dataset)
    np.save(tmp_path / "000007.npy", np.where(scan.labels == 4, 0, scan.labels))
    screws = [{"kind": s.kind, "position": s.position.tolist(), "axis": s.axis.tolist()} for s in scan.screws]
    (tmp_path / "000007.json").write_text(json.dumps({"screws": screws}))
    report = evaluate(tmp_path, small_dataset, pictures=tmp_path / "worst")
    assert report["accuracy"] == pytest.approx((scan.labels != 4).mean())
    assert report["classes"]["pole_pot"]["iou"] == 0 and report["classes"]["cover"]["iou"] == 1
    assert report["screws"]["cover"]["recall"] == 1
    assert (tmp_path / "worst" / "scan_000007.png").exists()
    np.save(tmp_path / "000007.npy", scan.labels[1:])
    with pytest.raises(UserError, match="for each of the scan's"):
        evaluate(tmp_path, small_dataset)
