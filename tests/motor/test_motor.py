import itertools
import math

import numpy as np
import pytest
import trimesh
from manifold3d import Manifold, OpType

from motorforge.motor.assembly import build_motor
from motorforge.motor.gears import involute_outline
from motorforge.motor.layout import ImpossibleMotor, Teeth
from motorforge.motor.parameters import MotorParameters
from motorforge.motor.sampling import sample_motor
from motorforge.motor.screws import ScrewStandard, screw_pieces
from motorforge.parameters import declarations, nest
from motorforge.solids import fuse, to_mesh

FAMILIES = ["A0", "A1", "A2", "B0", "B1"]
WHOLE_RANGE = {path: list(entry.valid) for path, entry in declarations(MotorParameters).items()}


def motor_with(**values):
    return build_motor(MotorParameters.model_validate(nest({k.replace("__", "."): v for k, v in values.items()})))


def solids(motor):
    return {part.name: fuse(part.pieces).transform(part.motor_from_part[:3]) for part in motor.parts}


@pytest.mark.parametrize("ranges", [{}, WHOLE_RANGE], ids=["sampled", "valid"])
@pytest.mark.parametrize("seed", range(10))
def test_parts_are_watertight_and_apart(seed, ranges):
    rules = nest(ranges | {"family": FAMILIES[seed % 5], "stage": "closed", "screws.threads": False})
    motor = build_motor(sample_motor(rules, np.random.default_rng(seed)))
    parts = solids(motor)
    for part in motor.parts:
        mesh = to_mesh([parts[part.name]])
        # As an STL reader would: single precision, vertices merged by position.
        assert trimesh.Trimesh(mesh.vertices.astype(np.float32), mesh.faces).is_volume, part.name
        assert Manifold.batch_boolean(list(part.pieces), OpType.Add).volume() - parts[part.name].volume() < 5
    for (name, solid), (other_name, other) in itertools.combinations(parts.items(), 2):
        assert (solid ^ other).volume() < 1e-4, (name, other_name)


@pytest.mark.parametrize("family", FAMILIES)
def test_stages_take_the_motor_apart(family):
    def present(stage):
        parts = motor_with(family=family, stage=stage).parts
        return {part.class_name for part in parts}, sum(bool(p.screw and p.screw.kind == "cover") for p in parts)

    gears = {"lower_gear", "upper_gear"} if family[0] == "A" else {"lower_gear"}
    bare = {"pole_pot", "connector", "gear_container", "screw", "magnet", "armature"}
    screws = 4 if family[0] == "A" else 3
    assert present("closed") == (bare | gears | {"cover"}, screws)
    assert present("screws_missing") == (bare | gears | {"cover"}, screws - 2)
    assert present("cover_off") == (bare | gears, 0)
    assert present("gears_out") == (bare, 0)


@pytest.mark.parametrize(("turn", "mirrored"), [(0, False), (90, True), (270, False)])
def test_screw_poses_are_the_top_of_the_head(turn, mirrored):
    for body in motor_with(head_turn=turn, mirrored=mirrored).bodies(watertight=True):
        if body.screw:
            offsets = body.mesh.vertices - body.screw.position
            heights = offsets @ body.screw.axis
            assert heights.max() == pytest.approx(0, abs=1e-8)
            assert np.linalg.norm(offsets - np.outer(heights, body.screw.axis), axis=1).max() == pytest.approx(0.004)
            assert body.screw.axis == pytest.approx((0, 0, 1) if body.screw.kind == "cover" else (0, -1, 0))


def test_dimensions_are_those_asked_for():
    parts = solids(motor_with(pole_pot__length=71, pole_pot__boss_length=9, pole_pot__diameter=42))
    assert parts["pole_pot"].bounding_box()[1] == pytest.approx(-80)
    x0, z0, x1, z1 = parts["pole_pot"].rotate((90, 0, 0)).slice(-30).bounds()
    assert (x1 - x0, z1 - z0) == pytest.approx((30, 42), abs=0.01)


def test_teeth_are_involutes():
    teeth = Teeth(40, 1.25)
    outline = involute_outline(teeth).reshape(40, -1, 2)[0]
    base = teeth.radius * math.cos(math.radians(20))
    flank = outline[(outline[:, 1] > 0) & (np.hypot(*outline.T) >= base)]
    # Unwinding a string from the base circle: the roll angle and the polar angle differ by its arctangent.
    rolls = np.sqrt((np.hypot(*flank.T) / base) ** 2 - 1)
    assert np.ptp(np.arctan2(flank[:, 1], flank[:, 0]) + rolls - np.arctan(rolls)) < 1e-9
    assert len(flank) == 4


def test_gears_mesh():
    motor = motor_with(family="A0")
    parts, (x, y) = solids(motor), motor.layout.lower.centre
    for mate, teeth in (("upper_gear", motor.layout.pinion), ("armature", motor.layout.wheel)):
        jammed = parts["lower_gear"].translate((-x, -y, 0)).rotate((0, 0, 180 / teeth.count)).translate((x, y, 0))
        assert (jammed ^ parts[mate]).volume() > 1
        assert 0 < parts["lower_gear"].min_gap(parts[mate], 1) < 0.3


def test_threads_reach_the_major_diameter_and_drives_differ():
    standard = ScrewStandard("M4", "pan")
    x0, _, x1, _ = fuse(screw_pieces(standard, "torx", 10, True)).trim_by_plane((0, 0, -1), 1).project().bounds()
    assert x1 - x0 == pytest.approx(4, abs=0.01)
    drives = ("torx", "slot", "cross", "hex_socket")
    volumes = {drive: fuse(screw_pieces(standard, drive, 10, False)).volume() for drive in drives}
    assert len({round(volume, 1) for volume in volumes.values()}) == 4


def test_an_impossible_motor_names_its_parameters():
    with pytest.raises(ImpossibleMotor, match=r"pole_pot\.across_flats or pole_pot\.diameter"):
        motor_with(pole_pot__across_flats=45)
    with pytest.raises(ImpossibleMotor, match="upper_height"):
        sample_motor({"family": "A1", "gear_container": {"upper_height": 110}}, np.random.default_rng(0))


def test_refusals_do_not_skew_the_families():
    families = [sample_motor({}, np.random.default_rng(seed)).family for seed in range(400)]
    assert all(55 < families.count(family) < 105 for family in FAMILIES)
