import json

import numpy as np
import pytest
import trimesh

from motorforge.cli.motor import motor
from motorforge.errors import UserError
from motorforge.motor.export import export_motor, random_motor

LOCKED = {"family": "B0", "pole_pot": {"length": 70, "boss_length": 10}, "screws": {"lower_count": 3}}


@pytest.fixture(scope="module")
def built():
    return random_motor(LOCKED, 1)


@pytest.mark.parametrize("format", ["stl", "obj", "ply", "glb"])
def test_parts_are_watertight_and_in_place(tmp_path, built, format):
    export_motor(built, tmp_path, format)
    facts = json.loads((tmp_path / "motor.json").read_text())
    assert (facts["unit"], facts["up"]) == (("m", "y") if format == "glb" else ("mm", "z"))
    millimetre, up = (0.001, 1) if format == "glb" else (1, 2)
    # Only STL cannot share vertices, so only it may be welded on loading.
    parts = {p["file"]: trimesh.load_mesh(tmp_path / p["file"], process=format == "stl") for p in facts["parts"]}
    assert all(part.is_watertight and part.volume > 0 for part in parts.values())
    assert parts[f"pole_pot.{format}"].extents.max() == pytest.approx(80 * millimetre, rel=0.03)
    whole = trimesh.load_mesh(tmp_path / f"assembly.{format}", process=False)
    assert whole.volume == pytest.approx(sum(part.volume for part in parts.values()), rel=1e-4)
    assert sorted(screw["kind"] for screw in facts["screws"]) == ["cover"] * 3 + ["side"] * 2
    for screw in facts["screws"]:
        heights = (parts[screw["file"]].vertices - screw["position"]) @ screw["axis"]
        assert heights.max() == pytest.approx(0, abs=0.01 * millimetre)
        assert screw["axis"][up] == pytest.approx(1 if screw["kind"] == "cover" else 0)


def test_a_motor_is_closed_unless_asked():
    assert {random_motor({}, seed).parameters.stage for seed in range(8)} == {"closed"}


def test_stage_explosion_and_no_overwriting(tmp_path):
    motor(tmp_path / "open", stage="cover_off", explode=1)
    for _ in range(2):
        motor(tmp_path / "shut")
    assert (tmp_path / "shut/cover.stl").exists() and not (tmp_path / "open/cover.stl").exists()
    apart, together = (trimesh.load_mesh(tmp_path / name / "assembly.stl").extents for name in ("open", "shut"))
    assert np.greater(apart[1], 1.5 * together[1])
    before = (tmp_path / "shut/assembly.stl").read_bytes()
    with pytest.raises(UserError, match="Choose a new folder"):
        motor(tmp_path / "shut", seed=9)
    assert (tmp_path / "shut/assembly.stl").read_bytes() == before
