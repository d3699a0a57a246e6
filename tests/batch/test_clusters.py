import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from motorforge.batch import cluster
from motorforge.batch.generating import generate
from motorforge.errors import UserError

distributed = pytest.importorskip("distributed")
ROOT = Path(__file__).parents[2]


def unused_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def scheduler(tmp_path_factory):
    """A real `dask scheduler` with two `dask worker` processes, on loopback."""
    address, scratch = unused_address(), tmp_path_factory.mktemp("dask")
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *local]
    commands = [["scheduler", "--host", address, *local], worker, worker]
    processes = [subprocess.Popen([sys.executable, "-m", "dask", *command], cwd=scratch) for command in commands]
    try:
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_dask_writes_the_scans_of_one_process(tmp_path, scheduler, tiny, undisturbed, contents):
    assert generate(tmp_path, tiny, scheduler=scheduler).written == 12
    assert contents(tmp_path) == contents(undisturbed)


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, tiny, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with pytest.raises(UserError, match=r"No Dask scheduler answers at tcp://127\.0\.0\.1"):
        generate(tmp_path, tiny, scheduler=unused_address())


@pytest.mark.skipif(not (ROOT / ".venv/bin/motorforge").exists(), reason="the script uses the checkout's .venv")
def test_the_slurm_array_makes_its_shard(tmp_path):
    slurm = {"SLURM_ARRAY_TASK_ID": "2", "SLURM_ARRAY_TASK_COUNT": "20", "SLURM_CPUS_PER_TASK": "1"}
    subprocess.run(
        ["bash", "examples/slurm/array.sbatch", tmp_path, "23"], cwd=ROOT, env=os.environ | slurm, check=True
    )
    assert sorted(path.name[:11] for path in tmp_path.glob("*.h5")) == ["scan_000002", "scan_000022"]
