"""Every command, and the Python function behind it, on small, usual and tenfold inputs.

    python benchmarks/commands.py [--sizes small usual tenfold] [--only WORD ...]

Inputs come from a new seed every time. A command's time runs from its start to its end. The function's is that of a
second call in one process, as a user's script would see it.
"""

import argparse
import contextlib
import functools
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from motorforge.batch.generating import generate
from motorforge.config import parse_config, save_config
from motorforge.motor.export import export_motor, random_motor
from motorforge.previews.files import write_preview
from motorforge.scans.checking import check_dataset
from motorforge.scans.exporting import export_dataset
from motorforge.scans.importing import import_scans
from motorforge.scans.info import describe
from motorforge.scans.read_options import ReadOptions
from motorforge.scans.writing import convert, write_cloud
from motorseg.calibration import calibrate
from motorseg.detector import Detector
from motorseg.evaluation import evaluate
from motorseg.live.sources import open_frames
from motorseg.live.watcher import Watcher
from motorseg.predicting import predict_file
from motorseg.recipes import RECIPES
from motorseg.training import finetune, train

SIZES = {
    "small": (2, {"sensor": {"resolution": 0.3}}),
    "usual": (10, {}),
    "tenfold": (100, {"sensor": {"resolution": 1.55}, "crop": {"enabled": False}}),
}
"""Scans of a dataset or steps of a run, and the rules of the single scan."""


def prepare(size, seed):
    """The inputs, in the current folder."""
    count, rules = SIZES[size]
    save_config(parse_config({"seed": seed, "count": count}), "motors.toml")
    save_config(parse_config({"seed": seed, "count": count, "scene": "workcell"}), "cells.toml")
    for name in ("motors", "cells"):
        generate(name, f"{name}.toml")
    generate("one", parse_config(rules | {"motor": {"stage": "closed"}}), count=1, seed=seed)
    for name in ("scan.ply", "scan.csv"):
        convert(Path("one"), Path(name), index=0)
    export_dataset("motors", "files", "ply")
    print(f"{size}: {count} scans or steps; a scan of {describe('scan.ply')['points']:,} points", file=sys.stderr)
    return count


def jobs(count):
    """Each command line, and the function that does the same given an output path."""
    detector, scan = Detector(), Path("scan.ply")

    def steps(name):
        return RECIPES[name].model_copy(update={"steps": count, "minutes": None})

    def watch(_):
        watcher = Watcher(unit="m")
        return [watcher(frame.read()) for frame in open_frames(Path("cells")).frames]

    return {
        "motorforge --help": None,
        "motorforge generate OUT --config motors.toml": lambda out: generate(out, "motors.toml"),
        "motorforge generate OUT --config cells.toml": lambda out: generate(out, "cells.toml"),
        "motorforge generate motors --config motors.toml": lambda _: generate("motors", "motors.toml"),
        "motorforge motor OUT": lambda out: export_motor(random_motor({}, 0), out, "stl"),
        "motorforge info scan.ply": lambda _: describe(scan),
        "motorforge info scan.csv": lambda _: describe("scan.csv"),
        "motorforge info motors": lambda _: describe("motors"),
        "motorforge check motors": lambda _: check_dataset("motors"),
        "motorforge preview scan.ply OUT.png": lambda out: write_preview(scan, out.with_suffix(".png")),
        "motorforge preview motors OUT.png": lambda out: write_preview(Path("motors"), out.with_suffix(".png")),
        "motorforge convert scan.ply OUT.pcd": lambda out: convert(scan, out.with_suffix(".pcd")),
        "motorforge convert scan.ply OUT.csv": lambda out: convert(scan, out.with_suffix(".csv")),
        "motorforge import OUT files": lambda out: import_scans(out, [Path("files")], ReadOptions()),
        "motorforge export motors OUT --format hdf5": lambda out: export_dataset("motors", out, "hdf5"),
        "motorforge export motors OUT --format ply": lambda out: export_dataset("motors", out, "ply"),
        "motorseg --help": None,
        "motorseg screws scan.ply": lambda _: predict_file(detector, scan),
        "motorseg screws scan.ply --dbscan": lambda _: predict_file(Detector(dbscan=True), scan),
        "motorseg predict scan.ply OUT.ply": lambda out: write_cloud(
            out.with_suffix(".ply"), predict_file(detector, scan).cloud
        ),
        "motorseg calibrate scan.ply OUT.toml": lambda out: calibrate(scan, out.with_suffix(".toml")),
        "motorseg evaluate motor motors --split all": lambda _: evaluate(detector, "motors", "all"),
        "motorseg watch cells": watch,
        "motorseg train motors OUT --steps N": lambda out: train("motors", out, steps("default")),
        "motorseg train cells OUT --steps N": lambda out: train("cells", out, steps("workcell")),
        "motorseg finetune motor motors OUT --steps N": lambda out: finetune("motor", "motors", out, steps("finetune")),
    }


def seconds(job):
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def column(size, seed, only):
    times, outs = {}, (Path(f"out_{number}") for number in itertools.count())
    count = prepare(size, seed)
    for line, function in jobs(count).items():
        if only and not any(word in line for word in only):
            continue
        words = line.replace("OUT", str(next(outs))).replace(" N", f" {count}").split()
        run = functools.partial(subprocess.run, [sys.executable, "-m", *words], check=True, capture_output=True)
        command = seconds(run)
        # What takes this long is not ruled by its first call.
        calls = [seconds(functools.partial(function, next(outs))) for _ in range(1 + (command < 6)) if function]
        times[line] = f"{command:.2f}" + (f" / {calls[-1]:.2f}" if calls else "")
        print(f"  {line}: {times[line]}", file=sys.stderr)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", nargs="+", default=[], help="the commands that hold one of these words")
    parser.add_argument("--seed", type=int, default=int(time.time()))
    options, columns = parser.parse_args(), []
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            columns.append(column(size, options.seed, options.only))
    print(f"| seconds: command / function | {' | '.join(options.sizes)} |\n{'|---' * (len(columns) + 1)}|")
    for line in columns[0]:
        print(f"| `{line}` | {' | '.join(times[line] for times in columns)} |")


if __name__ == "__main__":
    main()
