"""Each of the papers' formulas against a case worked out by hand."""

import math

import numpy as np
import pytest
import torch

from motorforge.scans.classes import ClassSet
from motorseg.ablation.tables import compared, noise
from motorseg.networks.network import Task
from motorseg.networks.papers.clouds import cube_root_weights, focused_points, normalised, one_sub_cloud, split, thinned
from motorseg.networks.papers.configs import DGCNNConfig
from motorseg.networks.papers.fusion import ResidualBlock
from motorseg.networks.papers.kernels import goal_kernels, kernel_loss
from motorseg.networks.papers.layers import Features
from motorseg.networks.papers.network import orthogonality_loss, rotation_loss
from motorseg.networks.papers.randla import AttentivePooling
from motorseg.recipes import RECIPES

QUARTER_TURN = torch.tensor([[[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_training_drops_the_remainder_and_testing_fills_it_up(rng):
    drawn, filled = [one_sub_cloud(10, 4, rng) for _ in range(20)], split(10, 4, rng)
    assert all(len(set(rows)) == len(rows) == 4 for rows in drawn) and set(np.ravel(drawn)) == set(range(10))
    assert filled.shape == (3, 4) and set(filled.flat) == set(range(10)) and len(set(filled[2])) == 4
    assert split(8, 4, rng).shape == (2, 4)
    assert sorted(set(one_sub_cloud(3, 8, rng))) == [0, 1, 2]


def test_sub_clouds_are_centred_in_the_unit_sphere():
    cloud = np.array([[10.0, 5, 1], [10, 5, 2], [10, 5, 6]])
    np.testing.assert_allclose(normalised(cloud), [[0, 0, -2 / 3], [0, 0, -1 / 3], [0, 0, 1]], atol=1e-7)


def test_focused_sampling_goes_a_third_to_a_mutual_neighbour_and_two_thirds_to_another():
    points = np.array([[0.0, 0, 0], [3, 0, 0], [3, 6, 0]])
    np.testing.assert_allclose(focused_points(points), [[1, 0, 0], [2, 0, 0], [3, 2, 0]])
    assert not len(focused_points(points[:1]))


def test_cube_root_weights():
    # Ratios are (64, 8, 1) / 73, so t = (1, 2, 4), sr = t / 7 and f = (64 + 16 + 4) / (73 * 7) = 12 / 73.
    np.testing.assert_allclose(cube_root_weights(np.array([640, 80, 10])), np.array([1, 2, 4]) / 7 * 12 / 73)


def test_thinning_keeps_a_tenth_of_static_points_and_half_of_moving_ones(rng):
    moving = np.arange(1100) < 100
    kept = thinned(moving, rng)
    assert (moving[kept].sum(), (~moving[kept]).sum(), len(set(kept))) == (50, 100, 150)


def test_rotation_loss():
    # A quarter turn differs from the identity by 1 in four entries.
    assert rotation_loss(torch.eye(3).repeat(2, 1, 1), torch.cat([QUARTER_TURN, torch.eye(3)[None]])) == 1


def test_orthogonality_loss():
    assert orthogonality_loss(QUARTER_TURN) == 0
    assert orthogonality_loss(2 * QUARTER_TURN) == 3 * (4 - 1) ** 2


def test_goal_kernels_are_the_middles_of_a_class_and_skip_small_classes(rng):
    middles = 100.0 * np.mgrid[:2, :2, :2].reshape(3, -1).T
    step = np.array([0.01, 0, 0])
    points = np.concatenate([middles, middles + step, middles - step, rng.random((7, 3))])
    goals = goal_kernels(points, np.repeat([0, 1], [24, 7]), 3, rng)
    assert sorted(goals[0]) == list(range(8))
    assert (goals[1:] == -1).all()


def test_kernel_loss_matches_within_each_class_and_masks_absent_ones():
    points = torch.tensor([[[0.0, 0, 0], [1, 0, 0], [5, 0, 0], [9, 0, 0]]])
    goals = torch.tensor([[[0, 1], [2, 3], [-1, -1]]])
    # Class 0 picks its goals in the other order: 0 and 0. Class 1 picks those of class 0, from 1 and 0 to 5 and 9.
    scores = 100.0 * torch.eye(4)[None, [1, 0, 1, 0, 3, 3]]
    assert kernel_loss(scores, points, goals) == pytest.approx((0 + 0 + 4 + 9) / 4)
    assert kernel_loss(scores, points, torch.full_like(goals, -1)) == 0
    # Even scores give each point a quarter: (0 + 1 + 5 + 9) / 4 from the first.
    assert kernel_loss(torch.zeros(1, 1, 4), points, torch.tensor([[[0]]])) == pytest.approx(3.75)


def test_the_kernel_loss_alone_moves_the_picked_points_to_their_goals(rng):
    torch.manual_seed(0)
    points = rng.uniform(-1, 1, (64, 3)).astype(np.float32)
    goals = torch.from_numpy(goal_kernels(points, np.zeros(64), 1, rng))[None]
    patches = DGCNNConfig(patch_attention=True, kernel_classes=1).build(Task(ClassSet(("a", "b")))).backbone.patches
    optimizer, cloud, hits = torch.optim.Adam(patches.parameters(), 0.003), torch.from_numpy(points)[None], []
    for _ in range(40):
        scores = patches(cloud, torch.zeros(1, 64, 192))[1]
        hits.append(len(set(scores.argmax(-1)[0].tolist()) & set(goals.flatten().tolist())))
        kernel_loss(scores, cloud, goals).backward()
        optimizer.step()
        optimizer.zero_grad()
    assert hits[0] <= 2 and hits[-1] >= 6


@pytest.mark.parametrize("factor", [1, 0.01])
def test_the_total_loss_has_the_papers_weights_and_no_common_factor(factor):
    weights = {"a": 1 * factor, "b": 3 * factor}
    network = DGCNNConfig(weighted_loss=True, class_weights=weights).build(Task(ClassSet(("a", "b"))))
    network.classes = torch.nn.Identity()
    logits = torch.tensor([[[0.5, 0.5], [0.75, 0.25], [0.9, 0.1]]]).log()
    network.backbone.forward = lambda points: Features(logits, torch.eye(3)[None], torch.zeros(1, 1, 3))
    batch = {
        "points": torch.tensor([[[0.0, 0, 0], [0, 2, 0], [0, 0, 4]]]),
        "labels": torch.tensor([[0, 1, -1]]),
        "rotation": QUARTER_TURN,
        "goals": torch.tensor([[[0]]]),
    }
    losses = {name: float(loss) for name, loss in network(batch).items()}
    expected = {"classes": (math.log(2) + 3 * math.log(4)) / 4, "rotation": 0.01 * 2, "kernels": 0.05 * 2}
    assert losses == pytest.approx(expected)


def test_a_residual_block_adds_its_input():
    block = ResidualBlock(1, 1).eval()
    with torch.no_grad():
        for layer, weight in zip([*block.layers, block.shortcut], (2, 3, 1), strict=True):
            layer.linear.weight.fill_(weight)
        assert block(torch.tensor([[1.0], [-1.0]])).flatten().tolist() == pytest.approx([7, -1], rel=1e-4)


def test_attentive_pooling_weighs_neighbours_by_a_softmax():
    pooling = AttentivePooling(1, 1).eval()
    with torch.no_grad():
        pooling.score.weight.fill_(math.log(3))
        pooling.out.linear.weight.fill_(1)
        assert float(pooling(torch.tensor([[[1.0], [2.0]]]))) == pytest.approx((3 * 1 + 9 * 2) / 12, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "optimizer", "first", "epochs"),
    [("dgcnn-stn", "sgd", 0.01, 100), ("dgcnn-finetune", "sgd", 0.001, 300), ("fusion", "adam", 0.001, 100)],
)
def test_schedules(name, optimizer, first, epochs):
    recipe = RECIPES[name]
    assert (recipe.optimizer, recipe.epochs) == (optimizer, epochs)
    assert [recipe.rate(share) for share in (0, 1 / 3, 1)] == pytest.approx([first, 0.75 * first + 0.25e-5, 1e-5])


def test_noise_is_the_prediction_interval_of_one_more_seed():
    seeds = [0.49, 0.5, 0.51]
    assert noise(seeds) == pytest.approx(4.303 * 0.01 * math.sqrt(4 / 3), rel=1e-3)
    assert [compared(value, seeds) for value in (0.54, 0.56, 0.44, None)] == ["0.540", "**0.560**", "**0.440**", "-"]
    assert compared(0.9, [0.5]) == "0.900"
