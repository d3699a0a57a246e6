"""Read one scan in several formats with MotorForge and with Open3D, and compare CPU time and memory.

python benchmarks/read_speed.py [--points N] [--repeats R]

Open3D writes the files, and the faster of its two readers counts. Our time includes finding the measured rows.
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import open3d

from motorforge.scans.reading import read_cloud

# File name, Open3D's options for writing it, and the speed-up that we aim for.
FILES = [
    ("binary.pcd", {}, 1),
    ("compressed.pcd", {"compressed": True}, 1),
    ("binary.ply", {}, 1),
    ("ascii.pcd", {"write_ascii": True}, 2),
    ("ascii.ply", {"write_ascii": True}, 2),
    ("table.xyz", {}, 2),
    ("table.pts", {}, 2),
]


def make_scan(count: int) -> Any:
    """A noisy, coloured height field in millimetres."""
    rng = np.random.default_rng(0)
    y, x = np.divmod(np.arange(count), 1920)
    points = np.stack([0.3 * x - 290, 0.3 * y - 160, 800 + 30 * np.sin(x / 90) * np.cos(y / 70)], axis=1)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points + rng.normal(0, 0.06, points.shape)))
    cloud.colors = open3d.utility.Vector3dVector(rng.integers(90, 110, points.shape) / 255)
    return cloud


def read(path: Path) -> list[np.ndarray]:
    cloud = read_cloud(path)
    return [
        array for array in (cloud.points, cloud.measured, cloud.colors, *cloud.fields.values()) if array is not None
    ]


def cpu_time(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--points", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
    scan = make_scan(arguments.points)
    print("| file | MotorForge, ms | Open3D, ms | speed-up | target | peak memory / result |")
    print("|---|---|---|---|---|---|")
    for name, options, target in FILES:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / name
            open3d.io.write_point_cloud(str(path), scan, **options)
            np.testing.assert_allclose(read(path)[0][::101], np.asarray(scan.points)[::101], atol=1e-2)
            ours = cpu_time(partial(read, path), arguments.repeats)
            readers = (open3d.io.read_point_cloud, open3d.t.io.read_point_cloud)
            theirs = min(cpu_time(partial(reader, str(path)), arguments.repeats) for reader in readers)
            tracemalloc.start()
            result = sum(array.nbytes for array in read(path))
            memory = tracemalloc.get_traced_memory()[1] / result
            tracemalloc.stop()
        print(f"| {name} | {ours * 1e3:.0f} | {theirs * 1e3:.0f} | {theirs / ours:.1f}x | {target}x | {memory:.1f}x |")


if __name__ == "__main__":
    main()
