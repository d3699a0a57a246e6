"""One core to a worker. Scans run side by side, so threads inside one only take time from the others."""

import functools
import math
import os
from pathlib import Path

WORKER_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    # glibc gives large freed arrays back to the system, and the next scan would fault every page in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
}
_CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """Within what Slurm, `taskset` or a container allows."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota, period = _CONTAINER_QUOTA.read_text().split() if _CONTAINER_QUOTA.exists() else ("max", "1")
    return cores if quota == "max" else min(cores, math.ceil(int(quota) / int(period)))


@functools.cache
def keep_solids_on_one_thread() -> None:
    """Call before the first motor is built in this process.

    manifold3d has no setting for its threads, but their pool sizes itself once, by the cores that the process may use
    at that moment. Where there is no affinity to narrow, as on macOS and Windows, it keeps its threads.
    """
    if not hasattr(os, "sched_setaffinity"):
        return
    from manifold3d import Manifold

    process = os.getpid()
    allowed = os.sched_getaffinity(process)
    os.sched_setaffinity(process, {min(allowed)})
    try:
        ball = Manifold.sphere(1, 128)
        (ball - ball.translate((1, 0, 0))).num_tri()
    finally:
        os.sched_setaffinity(process, allowed)
