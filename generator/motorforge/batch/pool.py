"""Worker processes on this machine.

They are plain child processes. multiprocessing would import the caller's script again, which fails inside Blender,
cannot give its children an environment of their own, and leaves them running when the parent is killed.
"""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from dataclasses import asdict

from motorforge.batch.cores import WORKER_ENVIRONMENT
from motorforge.batch.job import Job, Outcome

_ATTEMPTS = 3
"""How many workers may die over one scan."""


def run_locally(job: Job, indices: Sequence[int], workers: int) -> Generator[Outcome, None, None]:
    """Make the scans, and yield each outcome as it comes. Closing the generator ends the workers."""
    waiting, taking = iter(indices), threading.Lock()
    outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()
    # The first scan compiles the kernels if need be. The other workers wait, then find them in the cache.
    compiled = threading.Event()

    def serve(worker: _Worker, first: bool) -> None:
        if not first:
            compiled.wait()
        while not worker.stopped:
            with taking:
                index = next(waiting, None)
            if index is None:
                return
            try:
                outcomes.put(worker.make(index))
            except (OSError, ValueError) as error:
                outcomes.put(Outcome(index, f"A worker could not be started or understood: {error}", fatal=True))
            compiled.set()

    with contextlib.ExitStack() as cleanup:
        cleanup.callback(compiled.set)
        for number in range(min(workers, len(indices))):
            worker = _Worker(job)
            cleanup.callback(worker.stop)
            threading.Thread(target=serve, args=(worker, number == 0), daemon=True).start()
        for _ in indices:
            yield _next(outcomes)


def _next(outcomes: queue.SimpleQueue[Outcome]) -> Outcome:
    """Windows delivers Ctrl-C only between waits."""
    while True:
        with contextlib.suppress(queue.Empty):
            return outcomes.get(timeout=0.25)


class _Worker:
    """One process, which is replaced if it dies."""

    def __init__(self, job: Job) -> None:
        self.stopped, self._job, self._changing = False, job, threading.Lock()
        self._start()

    def make(self, index: int) -> Outcome:
        for _ in range(_ATTEMPTS):
            if answer := self._ask(f"{index}\n"):
                return Outcome(**json.loads(answer))
            with self._changing:
                status = self._end()
                if self.stopped:
                    break
                self._start()
        cause = "Memory may be short." if status < 0 else "Its own message is above."
        return Outcome(index, f"Its worker died {_ATTEMPTS} times, last with status {status}. {cause}")

    def stop(self) -> None:
        with self._changing:
            self.stopped = True
            self._end()

    def _start(self) -> None:
        paths = os.pathsep.join(os.path.abspath(path) for path in sys.path)  # noqa: PTH100
        # In a session of its own, so that Ctrl-C reaches only the parent.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "motorforge.batch.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": paths},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._unsent = json.dumps(asdict(self._job)) + "\n"

    def _ask(self, order: str) -> bytes:
        """The worker's answer; empty if it has died."""
        orders, answers = self._process.stdin, self._process.stdout
        assert orders and answers
        try:
            orders.write((self._unsent + order).encode())
            orders.flush()
            self._unsent = ""
            return answers.readline()
        except (OSError, ValueError):
            return b""

    def _end(self) -> int:
        self._process.kill()
        with contextlib.suppress(OSError), self._process:
            pass
        return self._process.wait()
