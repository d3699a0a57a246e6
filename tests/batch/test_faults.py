"""After any fault, the same command gives the arrays of an undisturbed run, and no worker is left."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from motorforge.batch.generating import generate

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and limits")


@pytest.fixture
def finishes(tiny, undisturbed, contents):
    def check(folder):
        expected, survivors = contents(undisturbed), contents(folder)
        assert survivors.items() <= expected.items()
        assert generate(folder, tiny, workers=1).kept == len(survivors)
        assert contents(folder) == expected
        assert not list(folder.glob("*.partial"))

    return check


def wait_for_scans(run, count):
    """Then a random part of the next scan's time. Returns the workers."""
    for _ in range(count + 1):
        assert run.stdout.readline().startswith('{"done"'), run.stderr.read()
    workers = psutil.Process(run.pid).children()
    time.sleep(random.uniform(0, 0.06))
    return workers


def have_ended(workers):
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        try:
            if all(not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE for worker in workers):
                return True
        except psutil.NoSuchProcess:
            pass
        time.sleep(0.02)
    return False


def test_a_killed_worker_is_replaced(tmp_path, start, tiny, undisturbed, contents):
    run = start(tmp_path, "--config", tiny, "--workers", 1, "--json")
    (worker,) = wait_for_scans(run, 2)
    worker.kill()
    assert run.wait(60) == 0
    assert contents(tmp_path) == contents(undisturbed)


def test_a_killed_parent_takes_its_workers_along(tmp_path, start, tiny, finishes):
    run = start(tmp_path, "--config", tiny, "--workers", 2, "--json")
    workers = wait_for_scans(run, 3)
    run.kill()
    assert len(workers) == 2
    assert have_ended(workers)
    assert len(list(tmp_path.glob("*.h5"))) >= 3
    (tmp_path / f".{'0' * 32}.partial").write_bytes(b"\x89HDF")
    finishes(tmp_path)


@posix
def test_ctrl_c_stops_cleanly(tmp_path, start, tiny, finishes):
    # A test runner in the background ignores SIGINT, and its children would inherit that.
    options = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    run = start(tmp_path, "--config", tiny, "--workers", 1, "--json", **options)
    workers = wait_for_scans(run, 2)
    os.killpg(run.pid, signal.SIGINT)
    assert run.wait(10) == 130
    assert "Traceback" not in run.stderr.read()
    assert have_ended(workers)
    assert not list(tmp_path.glob("*.partial"))
    finishes(tmp_path)


@posix
def test_a_write_that_fails_midway_loses_nothing(tmp_path, start, tiny, undisturbed, finishes):
    """A limit on file size fails a write just as a full disk does, and needs no privileges."""
    import resource

    for path in sorted(undisturbed.glob("*.h5"))[:10]:
        shutil.copy(path, tmp_path)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))  # noqa: E731
    run = start(tmp_path, "--config", tiny, "--workers", 1, preexec_fn=limit)
    complaint = run.communicate(timeout=60)[1]
    assert run.returncode == 1
    assert "File too large" in complaint and "scan_000010" in complaint and "Traceback" not in complaint
    assert len(list(tmp_path.glob("*.h5"))) == 10
    finishes(tmp_path)


@posix
def test_a_read_only_folder_is_named(tmp_path):
    folder = tmp_path / "archive"
    folder.mkdir(0o555)
    # Root writes anywhere, until it gives that right up.
    humble = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    run = subprocess.run(
        [*humble, sys.executable, "-m", "motorforge", "generate", folder], capture_output=True, text=True
    )
    assert run.returncode == 1
    assert run.stderr.startswith("error:") and "Permission denied" in run.stderr and "archive" in run.stderr
    assert not list(folder.iterdir())


def test_two_runs_after_the_same_scans(tmp_path, start, tiny, undisturbed, contents):
    runs = [start(tmp_path, "--config", tiny, "--workers", 1) for _ in range(2)]
    assert [run.wait(60) for run in runs] == [0, 0]
    assert contents(tmp_path) == contents(undisturbed)


def test_of_two_runs_with_different_seeds_one_is_refused(tmp_path, start, tiny):
    runs = [start(tmp_path, "--config", tiny, "--count", 1, "--seed", seed) for seed in (1, 2)]
    assert sorted(run.wait(60) for run in runs) == [0, 1]


def test_truncated_files_are_replaced(tmp_path, tiny, undisturbed, contents):
    shutil.copytree(undisturbed, tmp_path, dirs_exist_ok=True)
    first, second = sorted(tmp_path.glob("*.h5"))[:2]
    os.truncate(first, 0)
    os.truncate(second, second.stat().st_size - 1)
    result = generate(tmp_path, tiny, workers=1)
    assert (result.written, result.repaired, result.kept) == (2, 2, 10)
    assert contents(tmp_path) == contents(undisturbed)
