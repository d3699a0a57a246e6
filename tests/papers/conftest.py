from dataclasses import replace
from pathlib import Path

import pytest

from motorforge.config import parse_config
from motorforge.scans.dataset import Header, write_scan
from motorforge.simulation import simulate


@pytest.fixture(scope="session")
def motor_scan():
    """A closed motor under the default camera, with nothing in the way."""
    tables = {"motor": {"stage": "closed", "family": "A1"}, "clamp": {"tiles": {"count": 0}}}
    return simulate(parse_config(tables), 3, 0)


def dataset(folder, tables):
    for index, split in enumerate(("train", "train", "validation", "test")):
        write_scan(folder, index, replace(simulate(parse_config(tables), 0, index), split=split), Header())
    return folder


@pytest.fixture(scope="session")
def motor_data(tmp_path_factory):
    return dataset(tmp_path_factory.mktemp("motors"), {"motor": {"stage": "closed"}, "sensor": {"resolution": 0.2}})


@pytest.fixture(scope="session")
def workcell_data(tmp_path_factory):
    return dataset(tmp_path_factory.mktemp("workcells"), {"scene": "workcell", "lidar": {"count": 1}})


@pytest.fixture
def benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
