"""Every recipe trains, and its model serves the commands."""

import json
import math

import numpy as np
import pytest
import torch
from PIL import Image

from motorforge.cli import run
from motorforge.scans.dataset import Dataset
from motorseg.ablation.study import budgeted, changed
from motorseg.cli import app
from motorseg.detector import Detector
from motorseg.model import load_model
from motorseg.networks.papers.recipes import PAPER_RECIPES
from motorseg.recipes import RECIPES
from motorseg.training import finetune, train


def small(name, steps=2):
    return changed(budgeted(RECIPES[name], steps), {"points": 128}, batch_size=2, validation_points=500, validations=1)


def command(*words):
    try:
        run(app, [str(word) for word in words])
    except SystemExit as stop:
        return stop.code or None


@pytest.mark.parametrize("name", PAPER_RECIPES)
def test_a_recipe_trains_two_steps(name, motor_data, workcell_data, tmp_path):
    recipe, seen = small(name), {}
    data = motor_data if recipe.settings["paper"] == "motor" else workcell_data
    model = train(data, tmp_path, recipe, report=lambda progress, figures: seen.update(figures))
    assert model.training["steps_done"] == 2 and f"validation/{recipe.keep}" in seen
    assert all(map(math.isfinite, seen.values()))
    assert ("loss/rotation" in seen) == recipe.settings.get("stn", False)
    assert ("loss/kernels" in seen) == recipe.settings.get("patch_attention", False)
    points = Dataset(data)[0].points[::40]
    labels = Detector(tmp_path, unit="m")(points).labels
    assert labels.shape == (len(points),) and labels.min() >= 0


def test_an_epoch_is_every_whole_sub_cloud_of_the_training_scans(motor_data, tmp_path):
    model = train(motor_data, tmp_path, changed(small("dgcnn"), steps=None, epochs=0.1, validations=0))
    scans, cuboid = Dataset(motor_data), model.config.cuboid
    inside = [
        (abs(scans[n].points - cuboid.centre) <= np.divide(cuboid.size, 2)).all(1) for n in scans.indices("train")
    ]
    assert model.training["steps_done"] == math.ceil(0.1 * sum(own.sum() // 128 for own in inside) / 2)


def test_the_workcell_papers_fine_tuning_changes_only_the_last_two_layers(workcell_data, tmp_path):
    before = train(workcell_data, tmp_path / "first", small("fusion")).network.state_dict()
    after = finetune(
        tmp_path / "first", workcell_data, tmp_path / "then", small("fusion-finetune")
    ).network.state_dict()
    moved = {name for name in before if not torch.equal(before[name], after[name])}
    assert moved == {
        "classes.weight",
        *(f"backbone.last.{own}" for own in ("linear.weight", "norm.weight", "norm.bias")),
    }


def test_a_papers_network_trains_by_the_default_recipes_and_learns_a_new_cell(motor_data, workcell_data, tmp_path):
    recipe = changed(budgeted(RECIPES["default"], 1), {"points": 128, "weighted_loss": True}, network="dgcnn")
    first = train(motor_data, tmp_path / "first", recipe)
    then = finetune(tmp_path / "first", workcell_data, tmp_path / "then", budgeted(RECIPES["finetune"], 1))
    assert "screw" in first.config.class_weights and "floor" in then.config.class_weights
    assert max(first.config.cuboid.size) < 0.5 and max(then.config.cuboid.size) > 2


def test_predict_screws_and_patches_work_with_a_papers_model(motor_data, tmp_path, capsys):
    train(motor_data, tmp_path / "model", small("dgcnn-patches"))
    scan, model = tmp_path / "scan.npy", ("--model", tmp_path / "model")
    np.save(scan, 1000 * Dataset(motor_data)[0].points[::10])
    assert command("predict", scan, tmp_path / "labels.npy", *model) is None
    np.testing.assert_array_equal(np.load(tmp_path / "labels.npy")[:, :3], np.load(scan))
    capsys.readouterr()
    assert command("screws", scan, "--json", *model) is None
    assert json.loads(capsys.readouterr().out) == {"screws": [], "unit": "mm"}
    assert command("patches", scan, tmp_path / "patches.png", *model) is None
    assert len(Image.open(tmp_path / "patches.png").getcolors(10**6)) > 20
    assert "has no patch attention" in command("patches", scan, tmp_path / "no.png", "--model", "motor")


def tables_twice(paper, data, base, folder, capsys, *more):
    """The second run must resume: print the same and write no model."""
    (folder / "tiny.toml").write_text(f'base = "{base}"\nbatch_size = 1\nsettings = {{ points = 128, k = 4 }}')
    words = "tables", paper, data, folder / "out", "--recipe", folder / "tiny.toml", "--seeds", 2, "--scenes", 10
    results = []
    for _ in range(2):
        assert command(*words, "--steps", 1, "--finetune-steps", 1, *more) is None
        written = {file: file.stat().st_mtime_ns for file in folder.glob("out/models/*/model.safetensors")}
        results.append((capsys.readouterr().out, written))
    assert results[0] == results[1]
    text = results[0][0]
    return text, [len(table.splitlines()) - 2 for table in text.split("\n\n") if table.startswith("|")]


def test_the_motor_tables(motor_data, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("motorseg.ablation.study.Study.generated", lambda *_: motor_data)
    text, rows = tables_twice("motor", motor_data, "dgcnn-stn", tmp_path, capsys, "--test-points", 300)
    assert rows[:3] == [4 + 1, 4 + 1, 7 + 1]
    assert "| true | DBSCAN |" in text and "| shipped motor model | its own votes |" in text
    assert "Other simulated cell mIoU" in text and "Reality" not in text
    config = load_model(tmp_path / "out/models/dgcnn-weighted_loss-patch_attention-finetuned").config
    assert (config.stn, config.weighted_loss, config.patch_attention, config.focused_sampling) == (1, 1, 1, 0)


def test_the_workcell_tables(workcell_data, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("motorseg.ablation.study.Study.generated", lambda *_: workcell_data)
    _, rows = tables_twice("workcell", workcell_data, "fusion", tmp_path, capsys, "--k", 4, 6)
    assert rows == [6 + 1, 6 + 1, 2]
    assert load_model(tmp_path / "out/models/fusion-k_6").config.k == 6


def test_the_tables_refuse_scans_without_a_test_split(motor_data, tmp_path):
    (tmp_path / "scans").mkdir()
    for file in motor_data.glob("*_train.h5"):
        (tmp_path / "scans" / file.name).write_bytes(file.read_bytes())
    assert "has no test split" in command("tables", "motor", tmp_path / "scans", tmp_path / "out")
