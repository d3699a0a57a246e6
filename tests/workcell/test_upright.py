import os
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn.functional import conv3d

from motorforge.config import parse_config
from motorforge.poses import rotation, transform_points, translation
from motorforge.scans.classes import WORKCELL
from motorforge.scans.dataset import Header, write_scan
from motorforge.scans.scan import Scan
from motorforge.simulation import simulate
from motorseg.detector import Detector
from motorseg.metrics import Scores
from motorseg.model import SHIPPED
from motorseg.networks.network import Prediction
from motorseg.networks.upright.floor import level_pose
from motorseg.networks.upright.pyramid import LEVELS, pyramid
from motorseg.networks.upright.sparse import Layer
from motorseg.recipes import RECIPES
from motorseg.training import finetune, train, usual_recipe


@pytest.mark.parametrize("seed", range(6))
def test_the_floor_is_found_under_a_denser_table_and_above_its_reflections(seed):
    rng = np.random.default_rng(seed)
    floor, table = (
        rng.uniform((-3, -2, -0.02), (3, 2, 0.02), (3000, 3)),
        rng.uniform((0, 0, 0.8), (3, 2, 0.81), (30000, 3)),
    )
    floor = floor[(floor[:, :2] < 0).any(axis=1)]
    reflections = rng.uniform((-3, -2, -1), (3, 2, 0), (40, 3))
    moved = translation(*rng.normal(0, 20, 3)) @ rotation(*rng.uniform(-20, 20, 2), rng.uniform(0, 360))
    points = transform_points(moved, rng.permutation(np.concatenate([floor, table, reflections])))
    assert (level_pose(points.astype(np.float32)) @ moved)[2] == pytest.approx([0, 0, 1, 0], abs=0.006)


@pytest.mark.parametrize("seed", range(4))
def test_the_sparse_convolution_and_its_gradients_equal_a_dense_one(seed):
    torch.manual_seed(seed)
    cells = np.random.default_rng(seed).permutation(np.argwhere(np.ones((14, 14, 14))))[:1200]
    inputs, owners = pyramid((cells - 6.5).astype(np.float32))
    layer, around = Layer(27 * 3, 5).double().eval(), torch.from_numpy(inputs["around_0"])
    values, at = torch.randn(len(around), 3, dtype=torch.double, requires_grad=True), tuple(cells.T)
    grid = torch.zeros(14, 14, 14, 3, dtype=torch.double).index_put(tuple(map(torch.tensor, at)), values[owners])
    dense = conv3d(grid.permute(3, 0, 1, 2), layer.weight.view(5, 3, 3, 3, 3).permute(0, 4, 1, 2, 3), padding=1)
    results = layer(values, around)[owners], layer.norm(dense.permute(1, 2, 3, 0)[at])
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(r.sin().sum(), (values, layer.weight)) for r in results))


@pytest.mark.parametrize("seed", range(4))
def test_spots_share_a_row_of_a_level_only_if_they_share_its_voxel(seed):
    spots = np.random.default_rng(seed).normal(0, 6, (900, 3)).astype(np.float32)
    inputs, rows = pyramid(spots)
    assert inputs["voxels"][:, -64:].sum() == len(np.unique(np.floor(4 * spots), axis=0))
    for level in range(LEVELS - 1):
        cells = np.floor(spots / 2**level).astype(int)
        assert len(np.unique(np.c_[cells, rows], axis=0)) == len(np.unique(cells, axis=0)) == len(np.unique(rows))
        rows, corners = np.divmod(inputs[f"places_{level}"][rows], 8)
        assert np.array_equal(corners, cells % 2 @ (4, 2, 1))


def test_tables_and_lines_count_as_other_only_where_no_label_names_them():
    def accuracy(truth):
        scores = Scores(WORKCELL)
        scores.add(Scan(np.zeros((4, 3)), np.array(truth), np.zeros(4), WORKCELL), Prediction(np.array([6, 7, 7, 4])))
        return scores.headline()["accuracy"]

    assert accuracy([0, 0, 3, 4]) == 0.75 and accuracy([0, 7, 3, 4]) == 0.5


def test_the_shipped_model_is_small_and_labels_new_cells_in_any_frame(model):
    assert sum(file.stat().st_size for file in (SHIPPED / "workcell").iterdir()) < 5e6
    scans = [simulate(parse_config({"scene": "workcell"}), 4242, index) for index in range(8)]
    for pose, scale in ((np.eye(4), 1), (translation(400, -70, 9) @ rotation(8, -5, 130), 1000)):
        scores = Scores(model.task.classes)
        for scan in scans:
            scores.add(scan, Detector(model)(transform_points(pose, scan.points) * scale))
        iou = scores.iou()
        assert min(iou["floor"], iou["wall"]) > 0.98 and iou["human"] > 0.85 and iou["robot"] > 0.7


def test_a_hall_is_read_whole(model, cell_scan):
    places = np.array([(0, 0, 0), (15.4, 0, 0), (5.1, -25.6, 0)], np.float32)
    labels = Detector(model, unit="m")(np.concatenate([cell_scan.points + place for place in places])).labels
    assert ((labels.reshape(3, -1) == cell_scan.labels).mean(axis=1) > 0.92).all()


def test_workcells_get_the_upright_network_whose_loss_falls(tmp_path):
    config = parse_config({"scene": "workcell", "lidar": {"count": 1}})
    for index in range(3):
        write_scan(tmp_path / "scans", index, simulate(config, 1, index), Header())
    tiny = {"settings": {"window": 2, "levels": ((16, 1), (24, 1))}, "batch_size": 2, "steps": 80, "validations": 0}
    recipe, losses = RECIPES[usual_recipe(tmp_path / "scans")].model_copy(update=tiny), []
    trained = train(tmp_path / "scans", tmp_path / "run", recipe, report=lambda _, f: losses.append(f["loss/total"]))
    assert trained.network_name == "upright" and np.mean(losses[-8:]) < 0.7 * np.mean(losses[:4])
    head_only = recipe.model_copy(update={"steps": 2, "head_only": True})
    tuned = finetune(tmp_path / "run", tmp_path / "scans", tmp_path / "tuned", head_only)
    before, after = trained.network.state_dict(), tuned.network.state_dict()
    assert {name.split(".")[0] for name in before if not before[name].equal(after[name])} == {"points"}


@pytest.mark.skipif("MOTORFORGE_REAL_DATA" not in os.environ, reason="MOTORFORGE_REAL_DATA is not set")
def test_the_shipped_model_finds_the_person_in_real_frames(model):
    for file in sorted(Path(os.environ["MOTORFORGE_REAL_DATA"], "covered/train").glob("*.npy"))[4:20:5]:
        frame = np.load(file)
        labels = Detector(model)(frame[:, :3]).labels
        assert (labels == -1).mean() > 0.2 and (labels[frame[:, 3] == 4] == 4).mean() > 0.95
