import pytest

from motorforge.config import parse_config
from motorforge.simulation import simulate
from motorseg.model import load_model


@pytest.fixture(scope="session")
def model():
    return load_model("workcell")


@pytest.fixture(scope="session")
def cell_scan():
    """A standing person and a robot under two LiDARs, from a seed that the shipped model has not seen."""
    cell = {
        "room": {"walls": 1, "crop_height": 2.2},
        "people": {"count": 1, "posture": "stand", "encounter": "none"},
        "robots": {"count": 1, "mount": "bench"},
    }
    return simulate(parse_config({"scene": "workcell", "workcell": cell, "lidar": {"count": 2}}), 4242, 0)
