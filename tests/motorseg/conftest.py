from dataclasses import replace

import pytest

from motorforge.config import Config
from motorforge.scans.dataset import Header, write_scan
from motorforge.simulation import simulate
from motorseg.detector import Detector
from motorseg.recipes import Recipe


@pytest.fixture(scope="session")
def small_dataset(tmp_path_factory):
    """Eight coarse scans: six to train, one to validate, one to test."""
    folder = tmp_path_factory.mktemp("small") / "scans"
    config = Config(sensor={"resolution": 0.25}, motor={"stage": "closed"})
    for index, split in enumerate(["train"] * 6 + ["validation", "test"]):
        write_scan(folder, index, replace(simulate(config, 21, index), split=split), Header())
    return folder


@pytest.fixture(scope="session")
def tiny_recipe():
    settings = {"pitch": 0.002, "window": (96, 64), "widths": (16, 24, 32)}
    return Recipe(settings=settings, batch_size=2, minutes=None, steps=4, validations=1)


@pytest.fixture(scope="session")
def motor_scan():
    """A closed motor under the default camera, from a seed that the shipped model has not seen."""
    return simulate(Config(motor={"stage": "closed", "family": "A1"}, clamp={"tiles": {"count": 0}}), 4242, 0)


@pytest.fixture(scope="session")
def detector():
    return Detector()
