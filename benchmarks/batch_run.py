"""Watch `motorforge generate` from outside, for benchmarks/generation.py and soak.py."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Moment:
    done: int
    seconds: float
    """Since the command was started."""
    cpu_seconds: float
    """Of all workers together."""
    megabytes: float
    """Resident, of the largest worker."""


def watch(out: Path, *options: object) -> Iterator[Moment]:
    """A moment after each scan but the last, when the workers are gone. Exits if the command fails."""
    command = [sys.executable, "-m", "motorforge", "generate", str(out), "--json", *map(str, options)]
    start, workers = time.perf_counter(), list[psutil.Process]()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        for line in run.stdout or ():
            progress, seconds = json.loads(line), time.perf_counter() - start
            if 0 < progress.get("done", 0) < progress.get("total", 0):
                workers = workers or psutil.Process(run.pid).children()
                try:
                    cpu = sum(sum(worker.cpu_times()[:2]) for worker in workers)
                    yield Moment(progress["done"], seconds, cpu, max(w.memory_info().rss for w in workers) / 1e6)
                except psutil.NoSuchProcess:
                    continue
    if run.returncode:
        sys.exit(run.returncode)
