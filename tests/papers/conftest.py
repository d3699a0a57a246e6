from pathlib import Path

import pytest

from motorforge.batch.generating import generate
from motorforge.config import parse_config
from motorforge.simulation import simulate


@pytest.fixture(scope="session")
def motor_scan():
    """A closed motor under the default camera, with nothing in the way."""
    tables = {"motor": {"stage": "closed", "family": "A1"}, "clamp": {"tiles": {"count": 0}}}
    return simulate(parse_config(tables), 3, 0)


@pytest.fixture(scope="session")
def motor_data(tmp_path_factory):
    tables = {"count": 4, "motor": {"stage": "closed"}, "sensor": {"resolution": 0.2}}
    tables["splits"] = {"validation": 0.25, "test": 0.25}
    return generate(tmp_path_factory.mktemp("papers") / "motors", parse_config(tables), workers=1).folder


@pytest.fixture(scope="session")
def workcell_data(tmp_path_factory):
    tables = {"scene": "workcell", "count": 4, "splits": {"validation": 0.25, "test": 0.25}, "lidar": {"count": 1}}
    return generate(tmp_path_factory.mktemp("papers") / "workcells", parse_config(tables), workers=1).folder


@pytest.fixture
def benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
