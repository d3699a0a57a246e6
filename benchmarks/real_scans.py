"""The shipped motor model on the two real scans of the motor paper's cell.

    MOTORFORGE_REAL_DATA=... python benchmarks/real_scans.py [MODEL] [--pictures FOLDER]

These are development data, and their labels are another network's predictions: the figures are agreement.
"""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from motorforge.scans.classes import MOTOR
from motorforge.scans.read_options import ReadOptions
from motorforge.scans.reading import read_cloud
from motorforge.scans.scan import Scan
from motorseg.detector import Detector
from motorseg.metrics import Scores, angle_between
from motorseg.predicting import draw, save_picture

COLORS = (
    "000080=background,006400=cover,00ff00=gear_container,ffff00=connector,ffa500=pole_pot,ff0000=screw,"
    "e0ffff=upper_gear,ffe4ff=lower_gear,ff00ff=screw"
)
# The reference screws of cover_on.pcd, in millimetres: centroids of the points that the paper's network labelled.
COVER_SCREWS = np.array(
    [(-294.7, -755.7, 189.7), (-252.5, -753.9, 186.5), (-308.9, -718.4, 190.4), (-249.9, -706.9, 185.3)]
)
SIDE_SCREW = np.array([-301.9, -784.8, 190.3])
COVER_AXIS = np.array([0.090, 0.009, 0.992]) / np.linalg.norm([0.090, 0.009, 0.992])


def load(name):
    path = Path(os.environ["MOTORFORGE_REAL_DATA"]) / "zivid" / f"{name}.pcd"
    return read_cloud(path, ReadOptions(classes="motor", label_colors=COLORS))


def is_found(screw, reference):
    offset = screw.position - reference
    along = offset @ COVER_AXIS
    across = np.linalg.norm(offset - along * COVER_AXIS)
    return screw.kind == "cover" and across <= 2.5 and -1 <= along <= 6 and angle_between(screw.axis, COVER_AXIS) <= 2


def tally(screws):
    """How many of the four cover screws are found, and how many other things are reported but the side screw."""
    found = sum(any(is_found(screw, reference) for screw in screws) for reference in COVER_SCREWS)
    side = any(screw.kind == "side" and np.linalg.norm(screw.position - SIDE_SCREW) < 8 for screw in screws)
    return found, len(screws) - found - side


def agreement(cloud, prediction):
    scores = Scores(MOTOR)
    scores.add(Scan(cloud.points, cloud.labels, np.full(len(cloud.labels), -1), MOTOR), prediction)
    return scores


def changed_screws(detector, points, change, seed):
    """The screws of a moved and otherwise changed scan, back in the file's frame."""
    rng = np.random.default_rng(seed)
    turn, shift = Rotation.random(rng=rng).as_matrix(), rng.uniform(-2000, 2000, 3)
    scale = 0.001 if change == "in metres" else 1
    if change == "thinned to a quarter":
        points = points[rng.random(len(points)) < 0.25]
    if change == "with 1 mm of noise":
        points = points + rng.normal(0, 1, points.shape)
    screws = detector(((points @ turn.T + shift) * scale).astype(np.float32)).screws
    return [replace(s, position=(s.position / scale - shift) @ turn, axis=s.axis @ turn) for s in screws]


CHANGES = ("in millimetres", "in metres", "thinned to a quarter", "with 1 mm of noise")


def figures(detector, trials):
    closed, opened = load("cover_on"), load("cover_off")
    on, off = detector(closed.points), detector(opened.points)
    on_scores, off_iou = agreement(closed, on), agreement(opened, off).iou()
    result = {
        "cover_on: cover screws found, of 4": tally(on.screws)[0],
        "cover_on: other things reported": tally(on.screws)[1],
        "cover_on: mIoU agreement": on_scores.headline()["miou"],
        **{f"  IoU {name}": iou for name, iou in on_scores.iou().items() if name in on_scores.averaged()},
        "cover_off: cover screws reported": sum(screw.kind == "cover" for screw in off.screws),
        "cover_off: IoU agreement, lower gear": off_iou["lower_gear"],
        "cover_off: IoU agreement, upper gear": off_iou["upper_gear"],
        "cover_on without the motor: screws": len(detector(closed.points[closed.labels == 0]).screws),
    }
    for number, change in enumerate(CHANGES):
        seeds = range(1000 * number, 1000 * number + trials)
        tallies = [tally(changed_screws(detector, closed.points, change, seed)) for seed in seeds]
        clear = [
            all(s.kind != "cover" for s in changed_screws(detector, opened.points, change, seed)) for seed in seeds
        ]
        result[f"moved, {change}: trials of {trials} with all 4 and nothing else"] = tallies.count((4, 0))
        result[f"moved, {change}: trials of {trials} with no cover screw on cover_off"] = sum(clear)
    return result, {"cover_on": (closed, on), "cover_off": (opened, off)}


def show(model, trials, pictures=None):
    result, predictions = figures(Detector(model), trials)
    for name, value in result.items():
        print(f"{name:78} {value:.3f}" if isinstance(value, float) else f"{name:78} {value}")
    for name, (cloud, prediction) in predictions.items():
        for screw in prediction.screws:
            print(f"{name}: {screw.kind} {screw.position.round(1)} {screw.axis.round(3)} {screw.confidence:.2f}")
        if pictures:
            save_picture(pictures / f"{name}.png", draw(cloud.points, prediction))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="motor")
    parser.add_argument("--trials", type=int, default=20, help="random rigid motions for each change")
    parser.add_argument("--pictures", type=Path)
    arguments = parser.parse_args()
    if "MOTORFORGE_REAL_DATA" not in os.environ:
        sys.exit("Set MOTORFORGE_REAL_DATA to the folder that holds zivid/cover_on.pcd and zivid/cover_off.pcd.")
    show(arguments.model, arguments.trials, arguments.pictures)
