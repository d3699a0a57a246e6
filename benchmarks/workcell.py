"""Every figure of docs/workcells.md: accuracy on real frames, the worth of simulation, speed and distances.

    MOTORFORGE_REAL_DATA=... python benchmarks/workcell.py [--only PART ...] [--work FOLDER] [--model MODEL]

Everything runs on one thread, and times are CPU time. With --work, finished training runs are kept and used again.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from plain_dgcnn import PlainDGCNN
from scipy.spatial import KDTree

from motorforge.config import load_config, parse_config
from motorforge.poses import rotation, transform_points, translation
from motorforge.scans.classes import WORKCELL, ClassSet
from motorforge.scans.dataset import Header, write_scan
from motorforge.scans.scan import Scan
from motorforge.sensors.lidar_sweep import beam_directions
from motorforge.sensors.visibility import Geometry
from motorforge.simulation import set_up, simulate
from motorseg.detector import Detector
from motorseg.live.watcher import Watcher
from motorseg.metrics import Scores
from motorseg.networks.network import Prediction
from motorseg.recipes import RECIPES
from motorseg.training import finetune, train

COVERED = ClassSet(WORKCELL.names[:6])
NO_RETURN = (-1.0744, -1.3318, 0.5681)
STEPS = {1: 150, 5: 400, 25: 1500}
"""By the number of real frames; the same for fine-tuning and for training on them alone."""


def covered(split):
    """Every point of each frame, except the repeated one that stands for no return."""
    scans = []
    for file in sorted(Path(os.environ["MOTORFORGE_REAL_DATA"], "covered", split).glob("*.npy")):
        rows = np.load(file)
        rows = rows[np.abs(rows[:, :3] - NO_RETURN).max(axis=1) > 1e-3]
        scans.append(Scan(rows[:, :3].astype(np.float32), rows[:, 3].astype(np.int8), np.full(len(rows), -1), COVERED))
    return scans


def timed(job, *arguments):
    started = time.process_time()
    job(*arguments)
    return time.process_time() - started


def score(model, scans, moved=False):
    """Tables and assembly lines count as other. `moved` gives each frame its own turn about z and shift."""
    detector, scores, rng = Detector(model, unit="m"), Scores(COVERED), np.random.default_rng(0)
    for scan in scans:
        pose = translation(*rng.uniform(-5, 5, 3)) @ rotation(z=rng.uniform(0, 360)) if moved else np.eye(4)
        labels = detector(transform_points(pose, scan.points)).labels
        scores.add(scan, Prediction(np.where(labels > 5, 0, labels)))
    return scores


def row(name, model, scans, minutes=""):
    scores, moved = score(model, scans), score(model, scans, moved=True)
    figures = [*scores.headline().values(), *scores.iou().values(), *moved.headline().values(), moved.iou()["human"]]
    print(f"| {name} | {minutes} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


def accuracy(options):
    frames, test = covered("train"), covered("test")
    columns = ["training", "CPU min", "accuracy", "mIoU", *COVERED.names, "moved: accuracy", "mIoU", "human"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    row("synthetic only", options.model, test)
    for count in options.frames:
        data = options.work / f"real_{count}"
        for index in range(count):
            write_scan(data, index, frames[int((index + 0.5) * len(frames) / count)], Header())
        budget = {"minutes": None, "steps": STEPS[count]}
        tuning, alone = (RECIPES[name].model_copy(update=budget) for name in ("workcell-finetune", "workcell"))
        for name, job, arguments, recipe in (
            (f"fine-tuned on {count}", finetune, (options.model, data), tuning),
            (f"only {count} real", train, (data,), alone),
        ):
            out = options.work / name.replace(" ", "_")
            if not (spent := out / "cpu_minutes.txt").exists():
                spent.write_text(f"{timed(job, *arguments, out, recipe) / 60:.1f}")
            row(name, out, test, spent.read_text())


def labels(options):
    """How far the test labels agree with themselves from frame to frame."""
    frames, scores = covered("test"), Scores(COVERED)
    for number, scan in enumerate(frames):
        others = frames[:number] + frames[number + 1 :]
        known = np.concatenate([other.labels for other in others])
        nearest = KDTree(np.concatenate([other.points for other in others])).query(scan.points, 9)[1]
        votes = (known[nearest][..., None] == np.arange(3)).sum(axis=1)
        scores.add(scan, Prediction(np.where(scan.labels < 3, votes.argmax(axis=1), scan.labels)))
    print("Static points labelled as the other test frames label their place, and all that moves taken as right:")
    print("  IoU: " + ", ".join(f"{name} {iou:.3f}" for name, iou in scores.iou().items()))


def speed(options):
    frames, dgcnn = [scan.points for scan in covered("train")], PlainDGCNN(len(WORKCELL.names), k=10).eval()
    thinned = torch.from_numpy(np.random.default_rng(0).permutation(frames[0])[:11_000].T[None].copy())
    with torch.inference_mode():
        plain = min(timed(dgcnn, thinned) for _ in range(3))
    print(f"| a frame of {np.mean([len(frame) for frame in frames]):,.0f} points | median ms | worst ms | faster |")
    print(f"|---|---|---|---|\n| plain DGCNN, k = 10, on 11,000 of them, best of 3 | {1000 * plain:.0f} | | |")
    for name, job in (
        ("`Detector`: labels", Detector(options.model, unit="m")),
        ("`Watcher`: labels and distance", Watcher(options.model)),
        ("`Watcher` without reuse", Watcher(options.model, reuse=False)),
    ):
        seconds = [timed(job, frame) for frame in frames * 2][len(frames) :]
        middle = np.median(seconds)
        print(f"| {name} | {1000 * middle:.0f} | {1000 * max(seconds):.0f} | {plain / middle:.0f}x |")


def embree_seconds(setup):
    """Only the bare build and cast: the merged mesh and the rays are ready, and it returns no ranges."""
    mesh = Geometry.of(setup.scene.bodies).mesh
    vertices, poses = mesh.vertices.astype(np.float32), [lidar.world_from_sensor for lidar in setup.sensors]
    beams = beam_directions(setup.sensors[0].model).reshape(3, -1).T
    rays = np.concatenate([beams @ pose[:3, :3].T for pose in poses]).astype(np.float32)
    origins = np.repeat([pose[:3, 3] for pose in poses], len(beams), axis=0).astype(np.float32)

    def cast():
        scene = EmbreeScene()
        TriangleMesh(scene, vertices, mesh.faces)
        scene.run(origins, rays)

    return timed(cast)


def generation(options):
    config = parse_config({"scene": "workcell", "lidar": {"count": 4, "window": 360}})
    pairs = [(timed(simulate, config, 0, index), embree_seconds(set_up(config, 0, index))) for index in range(31)]
    ours, theirs = 1000 * np.mean(pairs[1:], axis=0)
    print("A cell under four OS0-128, whole turns, mean of 30:")
    print(f"  MotorForge, with layout, meshes, distance and defects: {ours:.0f} ms")
    print(f"  embreex, build and cast only: {theirs:.0f} ms ({theirs / ours:.2f}x as long)")


def distances(options):
    config = load_config(Path(__file__).parent / "configs/workcell_test.toml")
    watcher, scores, pairs = Watcher(options.model, unit="m", reuse=False), Scores(WORKCELL), []
    for index in range(config.count):
        scan = simulate(config, config.seed, index)
        seen = watcher(scan.points)
        scores.add(scan, Prediction(seen.labels))
        pairs.append((scan.attributes["human_robot_distance"], np.nan if seen.distance is None else seen.distance))
    truth, found = np.array(pairs).T
    print(f"{config.count} unseen simulated cells: " + ", ".join(f"{k} {v:.3f}" for k, v in scores.headline().items()))
    print("  IoU: " + ", ".join(f"{name} {iou:.3f}" for name, iou in scores.iou().items()))
    print(f"  A distance in {np.isfinite(found[np.isinf(truth)]).sum()} of {np.isinf(truth).sum()} that have none.\n")
    print("| true distance | cells | none reported | median error, cm | over 10 cm too far | over 10 cm too near |")
    print("|---" * 6 + "|")
    for name, own in (("up to 0.25 m", truth <= 0.25), ("more", (truth > 0.25) & np.isfinite(truth))):
        errors = 100 * (found - truth)[own]
        counts = f"{own.sum()} | {np.isnan(errors).sum()}"
        print(
            f"| {name} | {counts} | {np.nanmedian(abs(errors)):.1f} | {(errors > 10).sum()} | {(errors < -10).sum()} |"
        )


PARTS = {part.__name__: part for part in (generation, distances, speed, accuracy, labels)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--frames", nargs="*", type=int, choices=STEPS, default=list(STEPS))
    parser.add_argument("--work", type=Path)
    parser.add_argument("--model", default="workcell")
    options = parser.parse_args()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        options.work = options.work or Path(scratch)
        for name in options.only:
            if name in ("speed", "accuracy", "labels") and "MOTORFORGE_REAL_DATA" not in os.environ:
                print(f"Skipped {name}: MOTORFORGE_REAL_DATA is not set.")
            else:
                PARTS[name](options)
            print(flush=True)


if __name__ == "__main__":
    main()
