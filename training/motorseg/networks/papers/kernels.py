"""What the patch module's kernel points should be, and the loss that takes them there."""

import warnings

import numpy as np
import torch
from scipy.cluster.vq import kmeans2, vq
from scipy.optimize import linear_sum_assignment

KERNELS_PER_CLASS = 8


def goal_kernels(points: np.ndarray, labels: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    """(classes, 8) rows: each class's points nearest to its k-means centres, or -1 if it has fewer than 8 points."""
    goals = np.full((classes, KERNELS_PER_CLASS), -1)
    for label in range(classes):
        rows = np.flatnonzero(labels == label)
        if len(rows) >= KERNELS_PER_CLASS:
            with warnings.catch_warnings(action="ignore"):  # An empty cluster keeps its centre, which serves as well.
                centres = kmeans2(points[rows], KERNELS_PER_CLASS, minit="++", seed=rng)[0]
            goals[label] = rows[vq(centres, points[rows])[0]]
    return goals


def kernel_loss(scores: torch.Tensor, points: torch.Tensor, goals: torch.Tensor) -> torch.Tensor:
    """The mean distance from kernels to their goals, matched one to one within each class.

    An argmax passes no gradient. So a kernel is taken to be drawn by the softmax of its (B, kernels, N) scores, and
    the distance is the expected one, which is least when the highest score is on the goal.
    """
    present = goals[..., 0] >= 0
    targets = points.take_along_dim(goals.clamp(min=0).flatten(1)[..., None], dim=1)
    distances = torch.cdist(targets, points, compute_mode="donot_use_mm_for_euclid_dist")
    chances = scores.float().softmax(-1).unflatten(1, goals.shape[1:])
    costs = (chances @ distances.unflatten(1, goals.shape[1:]).mT)[present]
    if not len(costs):
        return costs.sum()
    partners = np.array([linear_sum_assignment(cost)[1] for cost in costs.detach().nan_to_num().cpu().numpy()])
    return costs.take_along_dim(torch.as_tensor(partners, device=costs.device)[..., None], dim=2).mean()
