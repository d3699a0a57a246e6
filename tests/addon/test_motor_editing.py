import json
import tomllib

import bmesh
import bpy
import numpy as np
import pytest
import trimesh

from motorforge.motor.parameters import MotorParameters
from motorforge.parameters import declarations

operators = bpy.ops.motorforge


def part(root, name):
    return next(child for child in root.children if child.motorforge.part == name)


def pot_length(root):
    """Measured on the mesh, in millimetres, with the usual boss taken off."""
    along = [vertex.co.y for vertex in part(root, "pole_pot").data.vertices]
    return round(1000 * (max(along) - min(along)) - 11)


def built(root):
    return json.loads(root.motorforge.built)


def test_every_declaration_has_a_property_and_a_panel(motor):
    for path, entry in declarations(MotorParameters).items():
        table, _, key = path.rpartition(".")
        owner = motor.motorforge.motor.path_resolve(table) if table else motor.motorforge.motor
        field = owner.bl_rna.properties[key]
        assert entry.description in field.description
        assert hasattr(bpy.types, "_".join(["MOTORFORGE_PT_motor", *filter(None, table.split("."))]))
        if entry.kind != "choice":
            assert (field.hard_min, field.hard_max) == pytest.approx(entry.valid)
            assert entry.unit.replace("deg", "°") in field.name


@pytest.mark.parametrize("family", ["A0", "A2", "B0", "B1"])
def test_presets(motor, family):
    operators.motor_preset(family=family)
    assert built(motor)["family"] == family
    assert ("upper_gear" in [child.motorforge.part for child in motor.children]) == family.startswith("A")


def test_mesh_follows_the_slider_and_is_watertight_once_saved(motor, tmp_path):
    motor.motorforge.motor.pole_pot.length = 90
    assert pot_length(motor) == 90
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "motor.blend"))
    shell = bmesh.new()
    shell.from_mesh(part(motor, "cover").data)
    assert all(edge.is_manifold for edge in shell.edges)
    shell.verts.ensure_lookup_table()
    reached, front = set(), {shell.verts[0]}
    while front:
        reached |= front
        front = {edge.other_vert(vertex) for vertex in front for edge in vertex.link_edges} - reached
    assert len(reached) == len(shell.verts)


def test_values_at_their_limits_are_valid(motor):
    motor.motorforge.motor.pole_pot.wall = 0
    motor.motorforge.motor.cover.dome_share = 1
    assert (built(motor)["pole_pot"]["wall"], built(motor)["cover"]["dome_share"]) == (0.8, 0.95)


def test_impossible_value_keeps_the_last_good_motor(motor, tmp_path):
    pot = motor.motorforge.motor.pole_pot
    pot.length = 70
    pot.across_flats = 60
    pot.length = 80
    assert "pole_pot.across_flats" in motor.motorforge.problem
    assert pot_length(motor) == 70
    with pytest.raises(RuntimeError, match="wider over its flats"):
        operators.export_motor(filepath=str(tmp_path))
    operators.revert_motor()
    assert (pot.across_flats, pot.length, motor.motorforge.problem) == (30, 70, "")


def test_randomise_obeys_rules_and_seed(motor):
    pot = motor.motorforge.motor.pole_pot
    pot.length, pot.diameter = 51, 42
    pot.diameter_rule, pot.diameter_tolerance = "TOLERANCE", 0.5
    pot.boss_length_rule, pot.boss_length_custom = "CUSTOM", "[25, 26]"
    drawn = []
    for seed in (1, 2, 3, 1):
        operators.randomise(seed=seed)
        drawn.append(built(motor))
    assert drawn[0] == drawn[3]
    assert {one["pole_pot"]["length"] for one in drawn} == {51}
    assert len({one["pole_pot"]["diameter"] for one in drawn}) == len({one["cover"]["bore"] for one in drawn}) == 3
    assert all(41.5 <= one["pole_pot"]["diameter"] <= 42.5 and one["pole_pot"]["boss_length"] >= 25 for one in drawn)
    pot.boss_length_custom = "25 to 26"
    with pytest.raises(RuntimeError, match=r"pole_pot\.boss_length: cannot read"):
        operators.randomise()


def test_toml_round_trip(motor, tmp_path):
    text = '[motor]\nfamily = ["B0", "B1"]\n[motor.pole_pot]\nlength = {value = 50, tolerance = 3}\nwall = 1.8\n'
    (tmp_path / "in.toml").write_text(text)
    operators.load_motor(filepath=str(tmp_path / "in.toml"))
    assert built(motor)["family"][0] == "B"
    operators.save_motor(filepath=str(tmp_path / "out.toml"))
    saved = tomllib.loads((tmp_path / "out.toml").read_text())["motor"]
    assert {key: saved[key] for key in ("family", "pole_pot")} == tomllib.loads(text)["motor"]

    operators.motor_preset(family="A2")
    operators.randomise(seed=5)
    operators.save_motor(filepath=str(tmp_path / "out.toml"))
    operators.add_motor()
    operators.load_motor(filepath=str(tmp_path / "out.toml"))
    assert built(bpy.context.object) == built(motor)


def test_bad_toml_changes_nothing(motor, tmp_path):
    before = built(motor)
    (tmp_path / "bad.toml").write_text("[motor.pole_pot]\nwall = 2\nlenght = 50\n")
    with pytest.raises(RuntimeError, match="Did you mean 'length'"):
        operators.load_motor(filepath=str(tmp_path / "bad.toml"))
    assert (built(motor), motor.motorforge.motor.pole_pot.wall) == (before, 1.5)


def test_stage_explode_colours_and_export(motor, tmp_path):
    settings = motor.motorforge
    settings.explode = 1
    assert part(motor, "cover").location.z > 0.05
    settings.motor.pole_pot.surface.corrosion = "red_rust"
    assert "TEX_NOISE" in [node.type for node in part(motor, "pole_pot").active_material.node_tree.nodes]
    settings.color_by = "CLASS"
    red, green, blue, _ = part(motor, "screw_1").active_material.diffuse_color
    assert red > 5 * max(green, blue)
    own = part(motor, "connector").active_material = bpy.data.materials.new("mine")
    settings.explode, settings.motor.stage = 0, "cover_off"
    assert part(motor, "connector").active_material == own
    assert {child["category_id"] for child in motor.children} == {2, 3, 4, 5, 6, 7, 8, 9}
    operators.export_motor(filepath=str(tmp_path / "parts"), file_format="ply")
    assert np.ptp(trimesh.load(tmp_path / "parts" / "pole_pot.ply").bounds[:, 1]) == pytest.approx(73, abs=0.1)


@pytest.mark.parametrize("linked", [False, True])
def test_duplicate_from_one_clicked_part_is_its_own_motor(motor, linked):
    bpy.ops.object.select_all(action="DESELECT")
    bpy.context.view_layer.objects.active = part(motor, "cover")
    part(motor, "cover").select_set(True)
    bpy.context.view_layer.update()
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.context.object.parent
    copy.motorforge.motor.pole_pot.length = 100
    assert (pot_length(motor), pot_length(copy), len(copy.children)) == (62, 100, len(motor.children))


def test_editable_after_undo_and_reopening(motor, tmp_path):
    bpy.ops.ed.undo_push()
    for length in (70, 80):
        motor.motorforge.motor.pole_pot.length = length
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert pot_length(bpy.data.objects["Motor"]) == bpy.data.objects["Motor"].motorforge.motor.pole_pot.length == 70
    bpy.data.objects["Motor"].motorforge.motor.pole_pot.length = 75
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "motor.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "motor.blend"))
    motor = bpy.data.objects["Motor"]
    assert pot_length(motor) == 75
    motor.motorforge.motor.pole_pot.length = 45
    assert pot_length(motor) == 45


def test_200_rebuilds_leave_datablock_counts_level(motor):
    def counts():
        kinds = (field.identifier for field in bpy.data.bl_rna.properties if field.type == "COLLECTION")
        return {kind: len(getattr(bpy.data, kind)) for kind in kinds}

    parameters = motor.motorforge.motor
    parameters.family = "B0"
    before = counts()
    for step in range(100):
        parameters.stage = ("gears_out", "closed")[step % 2]
        parameters.pole_pot.surface.tint = step % 3 / 4
    assert counts() == before
