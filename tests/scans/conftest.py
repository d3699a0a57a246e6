import os
from pathlib import Path

import numpy as np
import pytest

from motorforge.poses import Box, translation
from motorforge.scans.classes import MOTOR
from motorforge.scans.dataset import Header, write_scan
from motorforge.scans.scan import Scan, Screw, SensorRecord


@pytest.fixture
def real_data():
    if "MOTORFORGE_REAL_DATA" not in os.environ:
        pytest.skip("MOTORFORGE_REAL_DATA does not name the folder of real scans")
    return Path(os.environ["MOTORFORGE_REAL_DATA"])


@pytest.fixture
def make_scan():
    """A bumpy plate, 0.2 m long, in ten stripes of one class each. The screw stripe is half side, half cover screw."""

    def make(seed=0, split="train", side=60):
        rng = np.random.default_rng(seed)
        y, x = np.divmod(np.arange(side * side), side)
        points = np.stack([0.2 * x / side, 0.1 * y / side, 0.01 * np.sin(x / side * 9)], axis=1)
        labels = y * 10 // side
        instances = np.where((labels == 5) & (x < side / 2), 10, labels)
        labels[:3] = -1
        up = np.array([0.0, 0.0, 1.0])
        return Scan(
            (points + rng.normal(0, 1e-4, points.shape)).astype(np.float32),
            labels,
            instances,
            MOTOR,
            screws=(Screw("cover", np.array([0.15, 0.055, 0]), up, "torx", 5, 0.75), Screw("side", up, up, "slot", 10)),
            sensors=(SensorRecord("camera", side, side, np.eye(3), translation(z=0.8) @ np.diag([1, -1, -1, 1])),),
            crop=Box(translation(1, 2, 3), np.array([0.3, 0.2, 0.1])),
            split=split,
            attributes={"family": "A1", "world_from_motor": np.eye(4)},
        )

    return make


@pytest.fixture
def dataset_folder(tmp_path, make_scan):
    folder = tmp_path / "données 1"
    for index, split in enumerate(["train", "train", "validation", "test"]):
        write_scan(folder, index, make_scan(index, split), Header("abc", 7, "count = 4"))
    return folder


@pytest.fixture
def saved(tmp_path):
    """Save text, bytes or an array under a name, and return the path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            np.save(path, content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
