"""Files of every released format version must open whole. Add a folder for a new version; never rewrite an old one."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
import safetensors.numpy

from motorforge.config import load_config
from motorforge.scans.dataset import Dataset
from motorseg.detector import Detector
from motorseg.model import FORMAT_VERSION

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("folder", sorted(STORED.glob("dataset_*")), ids=lambda path: path.name)
def test_a_stored_dataset_opens_whole(folder):
    (scan,) = Dataset(folder)
    with h5py.File(next(folder.glob("*.h5"))) as file:
        group = file["scans/000000"]
        for name in ("points", "labels", "instances", "colors", "sensor", "pixel"):
            np.testing.assert_array_equal(getattr(scan, name), group[name][:])
        np.testing.assert_array_equal([screw.position for screw in scan.screws], group["screws"]["position"])
        assert len(scan.sensors) == len(group["sensors"]) == 1
    assert (
        json.loads(scan.attributes["motor_parameters"])["family"] == load_config(folder / "config.toml").motor["family"]
    )


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_model_opens_whole(version):
    detector = Detector(STORED / f"model_{version}")
    weights = detector.model.network.state_dict()
    for name, stored in safetensors.numpy.load_file(STORED / f"model_{version}" / "model.safetensors").items():
        np.testing.assert_array_equal(weights[name], stored)
    points = Dataset(STORED / "dataset_1")[0].points
    assert detector(points, unit="m").labels.shape == (len(points),)
