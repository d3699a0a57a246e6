"""Workers of a Dask cluster."""

import itertools
import threading
from collections.abc import Generator, Sequence

from motorforge.batch.cores import keep_solids_on_one_thread
from motorforge.batch.job import Job, Outcome
from motorforge.errors import UserError

_CONNECT_SECONDS = 15
_IN_FLIGHT = 2000
"""Enough tasks for the largest cluster, and few enough for its scheduler."""
_ONE_AT_A_TIME = threading.Lock()
"""Solids are cached and shared between motors, and manifold3d does not promise that threads may share them."""


def run_on_cluster(job: Job, indices: Sequence[int], address: str) -> Generator[Outcome, None, None]:
    """Make the scans, and yield each outcome as it comes. Closing the generator cancels what is left."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise UserError('--scheduler needs Dask. In MotorForge\'s folder, run: pip install ".[dask]"') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error

    with client:
        waiting, running, pending = iter(indices), as_completed(loop=client.loop), {}

        def submit(count: int) -> None:
            for index in itertools.islice(waiting, count):
                future = client.submit(_make_scan, job, index, pure=False)
                pending[future.key] = index
                running.add(future)

        # The first scan runs alone: it fills the kernels' cache, and shows a bad set-up before the rest is sent.
        submit(1)
        for future in running:
            index = pending.pop(future.key)
            try:
                yield future.result()
            except KilledWorker:
                yield Outcome(index, "Its workers kept dying. Memory may be short.")
            except Exception as error:
                yield Outcome(index, f"The cluster at {address} failed: {error!r}", fatal=True)
            submit(_IN_FLIGHT - len(pending))


def _make_scan(job: Job, index: int) -> Outcome:
    from motorforge.batch.making import make_scan

    with _ONE_AT_A_TIME:
        keep_solids_on_one_thread()
        return make_scan(job, index)
