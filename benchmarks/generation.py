"""The generator against its targets: python benchmarks/generation.py [--scenes 30] [--batch 300]

Needs the `benchmarks` extra, Debian's libllvm19 for Mitsuba, and a quiet machine with two cores. Frames and scenes are
in CPU time. All contenders run in turn on each new scene, in one process that is kept to one core.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import ray_casters
from batch_run import watch

from motorforge.batch.cores import WORKER_ENVIRONMENT
from motorforge.batch.folder import DatasetFolder
from motorforge.batch.job import Job
from motorforge.batch.making import make_scan
from motorforge.config import Config
from motorforge.scans.dataset import Dataset
from motorforge.sensors.visibility import Pinhole
from motorforge.simulation import set_up

WIDTH, HEIGHT = 1280, 960


def report(what: str, value: float, unit: str, least: float | None = None, most: float | None = None) -> None:
    target = f"at least {least:,g}" if least else f"at most {most:,g}" if most else ""
    met = (least or 0) <= value <= (most or value)
    print(f"{what:52}{value:12,.2f} {unit:7}{target:18}{'met' if met else 'MISSED'}" if target else
          f"{what:52}{value:12,.2f} {unit}", flush=True)  # fmt: skip


def against_peers(scenes: int, seed: int, scratch: Path) -> None:
    config, costs, agreement = Config(seed=seed), defaultdict(list), defaultdict(list)
    job = Job(str(scratch), DatasetFolder(scratch, config).header)
    casters = ray_casters.motorforge, ray_casters.mitsuba, ray_casters.open3d, ray_casters.embreex
    # Scene 0 warms every contender up, and is not counted.
    for index in range(scenes + 1):
        start = time.process_time()
        if error := make_scan(job, index).error:
            sys.exit(error)
        costs["scene"].append(time.process_time() - start)
        setup, labels = set_up(config, seed, index), {}
        sensor = setup.sensors[0].record()
        focal = sensor.intrinsics[0, 0] * WIDTH / sensor.width
        camera = Pinhole(sensor.world_from_sensor, focal, focal, (WIDTH - 1) / 2, (HEIGHT - 1) / 2, WIDTH, HEIGHT)
        for caster in casters:
            frame, start = caster(setup.scene, camera), time.process_time()
            labels[caster.__name__] = frame()[1].ravel()
            costs[caster.__name__].append(time.process_time() - start)
        for peer in ("mitsuba", "open3d"):
            agreement[peer].append(100 * (labels[peer] == labels["motorforge"]).mean())

    cost = {name: 1000 * mean(seconds[1:]) for name, seconds in costs.items()}
    for caster in casters:
        report(f"Clean {WIDTH}x{HEIGHT} frame, {caster.__name__}", cost[caster.__name__], "ms")
    for peer, least in (("mitsuba", 5), ("open3d", 10)):
        report(f"Faster than {peer}", cost[peer] / cost["motorforge"], "times", least=least)
        report(f"Labels equal to {peer}'s, worst frame", min(agreement[peer]), "%", least=99.9)
    report("Whole scene: motor, defects, file", cost["scene"], "ms")
    report("Whole scene against embreex's frame", cost["scene"] / cost["embreex"], "times", most=1)
    points = [len(scan.points) for scan in Dataset(scratch)]
    report("Points a scene, median", median(points), "", least=200_000)
    report("On disk, a point", sum(f.stat().st_size for f in scratch.glob("*.h5")) / sum(points), "bytes", most=15)


def whole_command(count: int, seed: int) -> None:
    """Wall time, from starting the command to its end, with the contact sheet."""
    seconds = {}
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as scratch:
            start = time.perf_counter()
            moments = list(watch(Path(scratch), "--count", count, "--seed", seed, "--workers", workers))
            seconds[workers] = time.perf_counter() - start
        report(f"{count} scans, {workers} worker(s)", count / seconds[workers], "a second")
        report("  first scan after", moments[0].seconds, "s", most=3)
        report("  memory of a worker", max(moment.megabytes for moment in moments), "MB", most=600)
    report("Two workers against one", seconds[1] / seconds[2], "times", least=1.8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=30, help="scenes to compare with the peers; 0 skips this")
    parser.add_argument("--batch", type=int, default=300, help="scans for each run of the command; 0 skips this")
    parser.add_argument("--seed", type=int, default=int(time.time()))
    parser.add_argument("--inner", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inner:
        with tempfile.TemporaryDirectory() as scratch:
            return against_peers(options.scenes, options.seed, Path(scratch))
    print(f"Seed {options.seed}", flush=True)
    if options.scenes:
        # One core and a worker's allocator settings for everybody: idle threads that spin would count as CPU time.
        pinned = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), sys.executable, __file__, "--inner"]
        subprocess.run(
            [*pinned, *sys.argv[1:], f"--seed={options.seed}"], env=os.environ | WORKER_ENVIRONMENT, check=True
        )
    if options.batch:
        whole_command(options.batch, options.seed)


if __name__ == "__main__":
    main()
