import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

from motorforge.errors import UserError
from motorforge.scans.classes import MOTOR, ClassSet
from motorforge.scans.dataset import Dataset, Header, write_scan
from motorforge.scans.scan import Scan
from motorseg import trainer
from motorseg.data import PointDataset
from motorseg.evaluation import evaluate
from motorseg.model import load_model
from motorseg.recipes import RECIPES, load_recipe
from motorseg.training import finetune, train


def changed(recipe, **fields):
    return recipe.model_copy(update=fields)


def same_weights(one, other):
    return all(torch.equal(a, b) for a, b in zip(one.state_dict().values(), other.state_dict().values(), strict=True))


def test_the_loss_really_falls(small_dataset, tiny_recipe, tmp_path):
    losses = []

    def report(_, figures):
        losses.extend(value for name, value in figures.items() if name == "loss/classes")

    train(small_dataset, tmp_path, changed(tiny_recipe, steps=60, learning_rate=0.01), report=report)
    assert np.mean(losses[-10:]) < 0.5 * np.mean(losses[:3])
    assert list((tmp_path / "logs").glob("events.out.tfevents.*"))
    assert json.loads((tmp_path / "model.json").read_text())["classes"] == list(MOTOR.names)


def test_a_killed_run_resumes_to_the_same_weights(small_dataset, tiny_recipe, tmp_path, monkeypatch):
    whole = train(small_dataset, tmp_path / "whole", tiny_recipe)
    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)

    def kill(progress, _):
        if progress.step == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(small_dataset, tmp_path / "cut", tiny_recipe, report=kill)
    with pytest.raises(UserError, match="another seed"):
        train(small_dataset, tmp_path / "cut", tiny_recipe, seed=1)
    checkpoint = tmp_path / "cut" / "checkpoint.safetensors"
    intact = checkpoint.read_bytes()
    checkpoint.write_bytes(intact[: len(intact) // 2])
    with pytest.raises(UserError, match="is damaged"):
        train(small_dataset, tmp_path / "cut", tiny_recipe)
    checkpoint.write_bytes(intact)
    steps = set()
    resumed = train(small_dataset, tmp_path / "cut", tiny_recipe, report=lambda progress, _: steps.add(progress.step))
    assert steps == {3, 4}
    assert same_weights(whole.network, resumed.network)
    with pytest.raises(UserError, match="another recipe"):
        train(small_dataset, tmp_path / "whole", changed(tiny_recipe, steps=5))


def test_a_time_budget_and_fresh_scenes(tiny_recipe, tmp_path):
    (tmp_path / "cell.toml").write_text("[sensor]\nresolution = 0.15\n")
    model = train(
        tmp_path / "cell.toml", tmp_path / "run", changed(tiny_recipe, steps=None, minutes=0.01, validations=0)
    )
    assert model.training["steps_done"] >= 1 and model.training["minutes_spent"] >= 0.01
    assert model.task.screw_kinds == ("cover", "side")


def test_a_loss_that_is_not_finite_names_the_sample(small_dataset, tiny_recipe, tmp_path):
    for index, scan in enumerate(list(Dataset(small_dataset))[:2]):
        screws = [replace(screw, axis=screw.axis * (np.nan if index else 1)) for screw in scan.screws]
        write_scan(tmp_path / "scans", index, replace(scan, screws=tuple(screws)), Header())
    with pytest.raises(UserError, match=r"not finite at step \d, on scan 1 of \S+\.$"):
        train(tmp_path / "scans", tmp_path / "run", tiny_recipe)
    assert not (tmp_path / "run" / "model.json").exists()


def test_finetuning_the_head_with_absent_ignored_and_new_classes(motor_scan, tmp_path):
    classes = ClassSet(("table", "sticker", "screw", "cover", "connector"))
    labels = np.array([0, 3, 1, 4, 0, 2, 0, 0, 0, 0])[motor_scan.labels]
    write_scan(tmp_path / "real", 0, Scan(motor_scan.points, labels, np.full(len(labels), -1), classes), Header())
    recipe = changed(RECIPES["finetune"], minutes=None, steps=2, batch_size=2, head_only=True)
    before, after = (
        load_model("motor"),
        finetune("motor", tmp_path / "real", tmp_path / "run", recipe, ignore=["connector"]),
    )
    assert after.task.classes.names == (*MOTOR.names, "sticker")
    assert same_weights(before.network.unet, after.network.unet)
    moved = (after.network.points.classes.weight[:10] - before.network.points.classes.weight).abs().max()
    assert 0 < moved < 0.01
    with pytest.raises(UserError, match="Did you mean 'connector'"):
        finetune("motor", tmp_path / "real", tmp_path / "other", recipe, ignore=["conector"])


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_give_the_same_samples(small_dataset, method):
    dataset = PointDataset(small_dataset, points=256, seed=3)
    alone = list(DataLoader(dataset, batch_size=2))
    shared = list(DataLoader(dataset, batch_size=2, num_workers=2, multiprocessing_context=method))
    assert len(alone) == 3 and alone[0]["points"].shape == (2, 256, 3)
    torch.testing.assert_close(alone, shared, rtol=0, atol=0)


def test_two_processes_under_torchrun_sum_their_metrics(small_dataset, tmp_path):
    for index, scan in enumerate(list(Dataset(small_dataset))[:5]):
        write_scan(tmp_path / "scans", index, replace(scan, split="train" if index < 2 else "validation"), Header())
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--master-addr", "127.0.0.1"]
    command += ["--master-port", "29641", "-m", "motorseg", "finetune", "motor", tmp_path / "scans", tmp_path / "run"]
    done = subprocess.run([*command, "--steps", "1", "--batch-size", "1"], capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    alone = evaluate(tmp_path / "run", tmp_path / "scans", "validation")
    summed = float(done.stderr.split("validation/miou ")[1][:6])
    assert summed == pytest.approx(alone["miou"], abs=0.003)


def test_recipe_files(tmp_path):
    (tmp_path / "mine.toml").write_text('\ufeffbase = "finetune"\r\nbatch_size = 2\r\n', "utf-8")
    assert load_recipe(tmp_path / "mine.toml") == changed(RECIPES["finetune"], batch_size=2)
    (tmp_path / "mine.toml").write_text("learning_rat = 0.1")
    with pytest.raises(UserError, match="Did you mean 'learning_rate'"):
        load_recipe(tmp_path / "mine.toml")


def test_damaged_and_pickled_models_are_refused(tmp_path):
    load_model("motor").save(tmp_path)
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(UserError, match="damaged"):
        load_model(tmp_path)
    torch.save({}, tmp_path / "best.pth")
    with pytest.raises(UserError, match="never opened"):
        load_model(tmp_path / "best.pth")
