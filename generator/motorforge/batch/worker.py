"""A worker process. It reads a job and then scan indices from stdin, and answers each index with a line of JSON."""

import json
import os
import queue
import sys
import threading

from motorforge.batch.cores import keep_solids_on_one_thread
from motorforge.batch.job import Job
from motorforge.batch.making import make_scan
from motorforge.scans.layout import Header


def main() -> None:
    # Whatever a library prints must stay out of the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    keep_solids_on_one_thread()
    orders: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders,), daemon=True).start()
    fields = json.loads(orders.get())
    job = Job(fields["folder"], Header(**fields["header"]))
    while True:
        outcome = make_scan(job, int(orders.get()))
        try:
            answers.write(json.dumps(vars(outcome)).encode() + b"\n")
        except OSError:
            os._exit(0)


def _listen(orders: queue.SimpleQueue[str]) -> None:
    """Stdin closes when the parent ends in any way, even by kill -9, so no worker is ever left behind."""
    for line in sys.stdin:
        if line.endswith("\n"):
            orders.put(line)
    os._exit(0)


if __name__ == "__main__":
    main()
