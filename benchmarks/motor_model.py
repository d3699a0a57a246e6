"""A motor model's figures on synthetic test scans, its speed against DGCNN and, if they are there, on the real scans.

    python benchmarks/motor_model.py [MODEL] [--parts accuracy confidence speed endurance real]

Time it on a quiet machine.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import real_scans
import torch
from plain_dgcnn import PlainDGCNN

from motorforge.config import load_config, merged, parse_config
from motorforge.simulation import simulate
from motorseg.detector import Detector
from motorseg.metrics import Scores, match

TEST_SEED = 9001
TEST = load_config(Path(__file__).parent / "configs" / "motor_test.toml").tables()


def scans(count, seed, rules=None):
    config = parse_config(merged(TEST, rules or {}))
    return (simulate(config, seed, index) for index in range(count))


def accuracy(model, count, seed):
    detector = Detector(model, unit="m")
    sets = {
        "closed": (count, {}),
        "closed, uncropped": (count, {"crop": {"enabled": False}}),
        "opened": (count // 2, {"motor": {"stage": ["screws_missing", "cover_off", "gears_out"]}}),
    }
    for name, (size, rules) in sets.items():
        scores = Scores(detector.classes)
        for scan in scans(size, seed, rules):
            scores.add(scan, detector(scan.points))
        summary = scores.summary()
        print(f"{name}, {size} scans: mIoU {summary['miou']:.4f}, accuracy {summary['accuracy']:.4f}")
        print("  IoU:", ", ".join(f"{label} {iou:.4f}" for label, iou in scores.iou().items()))
        for kind, row in summary["screws"].items():
            position, axis = row["position_error_mm"], row["axis_error_degrees"]
            print(f"  {kind} screws: {row['found']} of {row['visible']} found, {row['wrong']} wrong", end="")
            if position:
                print(
                    f" (recall {row['recall']:.4f}, precision {row['precision']:.4f});"
                    f" position {position['median']:.3f} / {position['p99']:.3f} mm,"
                    f" axis {axis['median']:.3f} / {axis['p99']:.3f} degrees (median / 99th percentile)",
                    end="",
                )
            print(flush=True)
    empty = {"clamp": {"jaws": {"empty": True, "bolts": [4, 10]}, "surroundings": {"bolt_heads": [80, 200]}}}
    reported = sum(len(detector(scan.points).screws) for scan in scans(count // 4, seed, empty))
    print(f"empty clamps full of bolt heads, {count // 4} scans: {reported} screws reported", flush=True)


def confidence(model, count, seed):
    """Spoil the scans more and more, far past anything in training."""
    detector, rng = Detector(model, unit="m", min_confidence=0), np.random.default_rng(0)
    print("noise mm, points kept, holes | cover screws found at 0.5 | right/reported with confidence 0.5-0.9, from 0.9")
    for noise, kept, holes in [(0.5, 0.5, 0.1), (1, 0.25, 0.2), (2, 0.25, 0.3), (3, 0.1, 0.4), (5, 0.05, 0.5)]:
        outcomes = []
        for scan in scans(count // 5, seed, {"defects": {"hole_share": holes}}):
            points = scan.points[rng.random(len(scan.points)) < kept]
            outcomes += match(scan.screws, detector(points + rng.normal(0, noise / 1000, points.shape)).screws)
        visible = [o for o in outcomes if o.screw and o.kind == "cover" and o.screw.visible >= 0.3]
        found = sum(bool(o.detection and o.detection.confidence >= 0.5) for o in visible)
        bands = [
            [o for o in outcomes if o.detection and low <= o.detection.confidence < high]
            for low, high in [(0.5, 0.9), (0.9, 2)]
        ]
        right = ", ".join(f"{sum(bool(o.screw) for o in band)}/{len(band)}" for band in bands)
        print(f"  {noise:3}, {kept:4.0%}, {holes:3.0%} | {found} of {len(visible)} | {right}", flush=True)


def around_the_motor(scan, count):
    """The `count` points nearest to the motor: a tight crop at full resolution, like the real scans."""
    offsets = np.abs(scan.points - np.median(scan.points[scan.labels > 0], axis=0)) / (0.085, 0.16, 0.07)
    return scan.points[np.sort(np.argsort(offsets.max(axis=1))[:count])]


def timed(function, inputs):
    function(inputs[0])
    seconds = []
    for each in inputs:
        started = time.perf_counter()
        function(each)
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds))


def speed(model, count, seed):
    detector = Detector(model, unit="m")
    crops = [around_the_motor(scan, 200_000) for scan in scans(10, seed)]
    whole = {"crop": {"enabled": False}, "defects": {"shadows": False, "dropout": False}}
    frames = [scan.points for scan in scans(5, seed, whole)]
    ours, full = timed(detector, crops), timed(detector, frames)

    peer, size = PlainDGCNN(6, 20).eval(), 2048
    clouds = torch.from_numpy(np.resize(np.random.default_rng(0).permutation(crops[0]), (98, size, 3))).transpose(1, 2)
    with torch.inference_mode():
        # The peer gets whichever batch size suits it best.
        batch = min((1, 4), key=lambda n: timed(peer, [clouds[:n].contiguous()] * 2) / n)
        started = time.perf_counter()
        for part in clouds.split(batch):
            peer(part.contiguous()).argmax(1)
        theirs = time.perf_counter() - started
    print(f"{torch.get_num_threads()} threads; 200,000 points to screw poses: {ours:.3f} s")
    print(f"plain DGCNN over their 98 sub-clouds: {theirs:.1f} s, {theirs / ours:.0f}x ours")
    print(f"a frame of {len(frames[0]):,} points: {full:.3f} s, {full / ours:.1f}x the crop")
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder) / "frame.npy", frames[0])
        script = "import sys, re, pathlib, numpy; from motorseg.detector import Detector; "
        script += "Detector(sys.argv[1], unit='m')(numpy.load(sys.argv[2])); "
        script += r"print(re.search(r'VmHWM:\s*(\d+)', pathlib.Path('/proc/self/status').read_text())[1])"
        peak = subprocess.run([sys.executable, "-c", script, model, file], check=True, capture_output=True).stdout
    print(f"peak memory of a process that does that frame: {int(peak) / 1024:.0f} MB", flush=True)


def endurance(model, count, seed):
    detector, rng = Detector(model, unit="m"), np.random.default_rng(0)
    crops = [around_the_motor(scan, 200_000) for scan in scans(20, seed)]
    seconds, memory = [], []
    for frame in range(1000):
        points = crops[frame % len(crops)][: -rng.integers(1, 3000)] + rng.normal(0, 0.1, 3).astype(np.float32)
        started = time.perf_counter()
        detector(points)
        seconds.append(time.perf_counter() - started)
        memory.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20)
    for name, part in (("101-200", slice(100, 200)), ("901-1000", slice(900, 1000))):
        print(f"frames {name}: median {np.median(seconds[part]):.3f} s, {np.median(memory[part]):.0f} MB resident")


def real(model, count, seed):
    if "MOTORFORGE_REAL_DATA" in os.environ:
        real_scans.show(model, trials=20)
    else:
        print("The real scans are skipped: MOTORFORGE_REAL_DATA is not set.")


PARTS = {part.__name__: part for part in (accuracy, confidence, speed, endurance, real)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="motor")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--count", type=int, default=200, help="test scans")
    parser.add_argument("--seed", type=int, default=TEST_SEED, help="use another one while developing a model")
    arguments = parser.parse_args()
    for name in arguments.parts:
        PARTS[name](arguments.model, arguments.count, arguments.seed)
