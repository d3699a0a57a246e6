import subprocess
import sys
from pathlib import Path

import h5py
import pytest

from motorforge.batch.generating import generate

COUNT = 12


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A config whose scans cost little more than their motors."""
    path = tmp_path_factory.mktemp("config") / "tiny.toml"
    path.write_text(f"seed = 5\ncount = {COUNT}\n[sensor]\nresolution = 0.08\n")
    return path


@pytest.fixture(scope="session")
def contents():
    """Every array of a folder's scans as bytes, read with h5py alone."""

    def read(folder):
        found = {}
        for path in Path(folder).glob("*.h5"):
            with h5py.File(path) as file:
                for index, scan in file["scans"].items():
                    assert int(index) not in found
                    arrays = [scan[name][()].tobytes() for name in ("points", "labels", "instances")]
                    found[int(index)] = (scan.attrs["split"], *arrays, scan["screws"]["position"].tobytes())
        return found

    return read


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, tiny):
    """The folder of one worker's run, which tests must not change."""
    return generate(tmp_path_factory.mktemp("undisturbed"), tiny, workers=1).folder


@pytest.fixture
def start():
    """Start `motorforge generate` as a user would. Whatever still runs at the end of the test is killed."""
    started = []

    def run(*arguments, **options):
        command = [sys.executable, "-m", "motorforge", "generate", *map(str, arguments)]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()
